/* ---- Lending the C library a variable --------------------------------------------------------
 *
 * For the length of one call, `environ` is another list, with the variable first. The program's other threads and its
 * children must not see that list, and must not lose what they set meanwhile.
 */

static process_lock environment_lock;
static char **programs_environment, **lent_environment;
/* Counts each start and each end of a loan, so it is odd during one. */
static unsigned loan_count;

static size_t count_texts(char *const *texts) {
    size_t count = 0;
    while (texts && texts[count]) count++;
    return count;
}

static void end_loan(void) {
    char **lent = lent_environment;
    if (loan_count % 2 == 0) return;
    SWAP_IF(environ, lent, programs_environment);
    STORE(loan_count, loan_count + 1);
}

/* musl's putenv calls unsetenv, and a signal handler may ask for the time. */
PER_THREAD int environment_lock_depth;

static void lock_environment(void) {
    if (environment_lock_depth == 0) take_lock(&environment_lock);
    /* In a child of fork, the thread that had a loan was left behind. */
    if (environment_lock_depth++ == 0) end_loan();
}

static void unlock_environment(void) {
    if (--environment_lock_depth == 0) release_lock(&environment_lock);
}

/* `assignment` is "NAME=value", and lasts; or NULL for no change. It is returned, for take_back. */
static const char *lend_variable(const char *assignment) {
    static size_t capacity;
    size_t count;
    if (!assignment) return NULL;
    lock_environment();
    own_call_depth++;
    count = count_texts(environ);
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
    if (!lent) return;
    end_loan();
    own_call_depth--;
    unlock_environment();
}

#define RETURN_WITH_VARIABLE(type, assignment, call)                                                                   \
    const char *const lent = lend_variable(assignment);                                                                \
    type result = call;                                                                                                \
    take_back(lent);                                                                                                   \
    return result

static char *find_programs_variable(const char *name) {
    char **entry = LOAD(environ);
    if (entry == LOAD(lent_environment)) entry = LOAD(programs_environment);
    for (; entry && *entry; entry++) {
        const char *rest = after(name, *entry);
        if (rest && *rest == '=') return (char *)(uintptr_t)(rest + 1);
    }
    return NULL;
}

/* A library's IFUNC resolver may call getenv before the loader has relocated this file. There are no variables then. */
UNCHECKED static int has_environment(void) {
    static const volatile void *volatile own_address = &own_address;
    static char ***volatile list = &environ;
    return own_address == &own_address && list && *list;
}

/* It takes no lock, since a child of vfork or a signal handler may call it. */
WRAP(WEAK UNCHECKED char *, getenv, (const char *name)) {
    const unsigned before = LOAD(loan_count);
    char *const value = has_environment() ? REAL(getenv)(name) : NULL;
    const int has_met_loan = before % 2 != 0 || LOAD(loan_count) != before;
    return has_met_loan && !own_call_depth ? find_programs_variable(name) : value;
}

#define WRAP_SETTING(name, parameters, arguments)                                                                      \
    WRAP(WEAK int, name, parameters) {                                                                                 \
        int result;                                                                                                    \
        lock_environment();                                                                                            \
        result = REAL(name) arguments;                                                                                 \
        unlock_environment();                                                                                          \
        return result;                                                                                                 \
    }

WRAP_SETTING(setenv, (const char *name, const char *value, int replaces), (name, value, replaces))
WRAP_SETTING(unsetenv, (const char *name), (name))
WRAP_SETTING(putenv, (char *assignment), (assignment))
WRAP_SETTING(clearenv, (void), ())
