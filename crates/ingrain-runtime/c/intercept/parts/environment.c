/* ---- Lending the C library a variable --------------------------------------------------------
 *
 * For the length of one call, `environ` is another list, with the variable first. The program's other threads and its
 * children must not see that list, and must not lose what they set meanwhile.
 */

static process_lock environment_lock;
static char **programs_environment, **lent_environment;
/* Counts each start and each end of a loan, so it is odd during one. */
static unsigned loan_count;

static void end_loan(void) {
    char **lent = lent_environment;
    if (loan_count % 2 == 0) return;
    SWAP_IF(environ, lent, programs_environment);
    STORE(loan_count, loan_count + 1);
}

/* In a child of fork, the loan of a thread that was left behind ends here. */
static void lock_environment(void) {
    take_lock(&environment_lock);
    own_call_depth++;
    end_loan();
}

static void unlock_environment(void) {
    end_loan();
    own_call_depth--;
    release_lock(&environment_lock);
}

/* `assignment` is "NAME=value", and lasts; or NULL for no change. It is returned, for take_back. */
static const char *lend_variable(const char *assignment) {
    static size_t capacity;
    size_t count = 0;
    if (!assignment) return NULL;
    lock_environment();
    while (environ && environ[count]) count++;
    if (count + 2 > capacity) {
        /* Another thread may still be reading the previous list, so a list is never freed. */
        char **larger = (char **)lasting_memory(2 * (count + 2) * sizeof *larger);
        if (!larger) return assignment;
        STORE(lent_environment, larger);
        capacity = 2 * (count + 2);
    }
    /* getenv takes the first of a name. */
    lent_environment[0] = (char *)(uintptr_t)assignment;
    for (size_t at = 0; at <= count; at++) lent_environment[at + 1] = at < count ? environ[at] : NULL;
    STORE(programs_environment, environ);
    STORE(loan_count, loan_count + 1);
    STORE(environ, lent_environment);
    return assignment;
}

static void take_back(const char *lent) {
    if (lent) unlock_environment();
}

#define RETURN_WITH_VARIABLE(type, assignment, call)                                                                   \
    const char *const lent = lend_variable(assignment);                                                                \
    type result = call;                                                                                                \
    take_back(lent);                                                                                                   \
    return result

/* It takes no lock, since a child of vfork or a signal handler may call it. */
WRAP(WEAK char *, getenv, (const char *name)) {
    const unsigned before = LOAD(loan_count);
    char *const value = REAL(getenv)(name);
    if ((before % 2 == 0 && LOAD(loan_count) == before) || own_call_depth) return value;
    for (char **entry = LOAD(programs_environment); entry && *entry; entry++) {
        const char *rest = after(name, *entry);
        if (rest && *rest == '=') return (char *)(uintptr_t)(rest + 1);
    }
    return NULL;
}

#define WRAP_SETTING(name, parameters, arguments)                                                                      \
    WRAP(WEAK int, name, parameters) {                                                                                 \
        int result;                                                                                                    \
        if (own_call_depth) return REAL(name) arguments;                                                               \
        lock_environment();                                                                                            \
        result = REAL(name) arguments;                                                                                 \
        unlock_environment();                                                                                          \
        return result;                                                                                                 \
    }

WRAP_SETTING(setenv, (const char *name, const char *value, int replaces), (name, value, replaces))
WRAP_SETTING(unsetenv, (const char *name), (name))
WRAP_SETTING(putenv, (char *assignment), (assignment))
WRAP_SETTING(clearenv, (void), ())
