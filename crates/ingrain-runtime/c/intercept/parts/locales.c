/* ---- Locales, and iconv's converters --------------------------------------------------------- */

/* Whether the packed converters and locales are those of a launcher's other C library. */
static int runs_hosts_libc(void) {
#ifdef INGRAIN_PRELOADED
    return is_programs_call() && !tree.setup.is_libc_packed;
#else
    return 0;
#endif
}

#ifdef __GLIBC__

#define CONVERTER_FOLDERS MULTIARCH_FOLDER "/gconv:/usr/lib64/gconv:/usr/lib/gconv"

static int choose_converter_list(const char *name, const void *context, char *part) {
    return after("gconv-modules", name) && choose_all(name, context, part);
}

enum { CONVERTERS_UNSEEN, CONVERTERS_LISTED, CONVERTERS_UNPACKED, CONVERTERS_NOT_PACKED };

static int converters_state;

/* glibc reads the list of converters once, at the first use of any, and loads each one when it is needed. */
static void prepare_converters(int wanted_state) {
    const int cause = errno;
    const char *assignment;
    if (!is_programs_call() || runs_hosts_libc() || LOAD(converters_state) >= wanted_state) return;
    assignment = assign_copies("GCONV_PATH", CONVERTER_FOLDERS,
                               wanted_state == CONVERTERS_LISTED ? choose_converter_list : choose_all, NULL);
    if (assignment) {
        const char *const lent = lend_variable(assignment);
        const iconv_t built_in = REAL(iconv_open)("UTF-8", "WCHAR_T");
        take_back(lent);
        if (built_in != (iconv_t)-1) iconv_close(built_in);
    }
    /* The program may yet set GCONV_PATH. */
    if (assignment || wanted_state == CONVERTERS_UNPACKED)
        STORE(converters_state, assignment ? wanted_state : (int)CONVERTERS_NOT_PACKED);
    errno = cause;
}

static int needs_no_converter(const char *encoding) {
    static const char *const built_in[] = {"UTF-8", "UTF8",  "WCHAR_T",   "UCS-4",
                                           "UCS-2", "ASCII", "ANSI_X3.4", "US-ASCII"};
    if (!*encoding) encoding = nl_langinfo(CODESET);
    for (size_t at = 0; at < sizeof built_in / sizeof *built_in; at++)
        if (strncasecmp(encoding, built_in[at], strlen(built_in[at])) == 0) return 1;
    return 0;
}

static void prepare_converters_for(const char *encoding) {
    prepare_converters(needs_no_converter(encoding) ? CONVERTERS_LISTED : CONVERTERS_UNPACKED);
}

#define LOCALE_VARIABLE "LOCPATH"
#define LOCALE_FOLDERS "/usr/lib/locale"

#else

/* musl has its converters built in. */
static void prepare_converters_for(UNUSED const char *encoding) {}

#define LOCALE_VARIABLE "MUSL_LOCPATH"
#define LOCALE_FOLDERS NULL

#endif

WRAP(iconv_t, iconv_open, (const char *to, const char *from)) {
    prepare_converters_for(to);
    prepare_converters_for(from);
#ifdef __GLIBC__
    if (tree.setup.is_libc_packed && LOAD(converters_state) != CONVERTERS_UNPACKED &&
        !(needs_no_converter(to) && needs_no_converter(from)))
        return (iconv_t)(intptr_t)fail(EINVAL);
#endif
    return REAL(iconv_open)(to, from);
}

/* Whether `text` names a locale that starts with the first `size` bytes of `name`. */
static int names_locale(const char *text, const char *name, size_t size) {
    while (*text) {
        if (strncmp(text, name, size) == 0 && strchr("_.@;", text[size])) return 1;
        text += strcspn(text, "=");
        text += *text == '=';
    }
    return 0;
}

/* `wanted` is what the program asked for. An empty name leaves the choice to the environment. */
static int wants_locale(const char *wanted, const char *name, size_t size) {
    int is_wanted = names_locale(wanted, name, size);
    for (size_t number = 0; !*wanted && !is_wanted && environ && environ[number]; number++)
        if (after("LANG=", environ[number]) || after("LC_", environ[number]))
            is_wanted = names_locale(environ[number], name, size);
    return is_wanted;
}

/* Among folders, the library tries several spellings of all that follows the language. */
static int choose_locale(const char *name, const void *wanted, char *part) {
    return wants_locale((const char *)wanted, name, strcspn(name, "_.@")) && join(part, "", 0, name);
}

/* In an archive, it tries only other spellings of the encoding. */
UNUSED static int choose_archived_locale(const char *name, const char *wanted) {
    return wants_locale(wanted, name, strcspn(name, ".@"));
}

/* An empty name leaves the choice of an encoding to the environment. */
static const char *chosen_locale(const char *name) {
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t at = 0; !*name && at < sizeof variables / sizeof *variables; at++)
        if (getenv(variables[at])) name = getenv(variables[at]);
    return name;
}

static int wants_utf8(const char *name) {
    return strcasestr(chosen_locale(name), ".utf-8") || strcasestr(chosen_locale(name), ".utf8");
}

static int is_built_in_locale(const char *name) {
    return !name || strcmp(name, "C") == 0 || strcmp(name, "POSIX") == 0;
}

/* Whether a launcher has given the C library C.utf8 without the cache. */
static int has_utf8_locale(const char *name) {
    return !is_built_in_locale(name) && is_programs_call() && tree.setup.load_utf8_locale &&
           tree.setup.load_utf8_locale();
}

/* The ways to load a locale. With LOCPATH set, glibc does not look in the host's archive, so they cannot be one. */
enum { HOSTS_LOCALE_FIRST, ARCHIVED_LOCALE, PACKED_LOCALE, HOSTS_LOCALE, PLAIN_UTF8_LOCALE, LOCALE_ATTEMPTS };

/* Returns whether to make the attempt, with `*assignment` lent, for the locale `*name`. */
static int plan_locale(int attempt, const char **name, const char **assignment) {
    *assignment = NULL;
    if (attempt == HOSTS_LOCALE_FIRST || attempt == HOSTS_LOCALE)
        return runs_hosts_libc() == (attempt == HOSTS_LOCALE_FIRST);
    if (is_built_in_locale(*name)) return 0;
    if (attempt == ARCHIVED_LOCALE)
        return (*assignment = assign_archived_locales(choose_archived_locale, *name)) != NULL;
    /* A launcher's host may have no locales that the packed C library can read. Text must still be UTF-8. */
    if (attempt == PLAIN_UTF8_LOCALE && !(tree.setup.is_libc_packed && wants_utf8(*name))) return 0;
    if (attempt == PLAIN_UTF8_LOCALE) *name = "C.utf8";
    if (has_utf8_locale(*name) && after("C.", chosen_locale(*name))) return 1;
    *assignment = assign_copies(LOCALE_VARIABLE, LOCALE_FOLDERS, choose_locale, *name);
    return *assignment || attempt == PLAIN_UTF8_LOCALE;
}

/* Loading a locale makes glibc read its list of converters. */
#define LOAD_LOCALE(result, call)                                                                                      \
    if (name) prepare_converters_for("UTF-8");                                                                         \
    for (int attempt = 0; !result && attempt < LOCALE_ATTEMPTS; attempt++) {                                           \
        const char *assignment;                                                                                        \
        if (plan_locale(attempt, &name, &assignment)) {                                                                \
            const char *const lent = lend_variable(assignment);                                                        \
            result = call;                                                                                             \
            take_back(lent);                                                                                           \
        }                                                                                                              \
    }

WRAP(char *, setlocale, (int category, const char *name)) {
    char *result = NULL;
    LOAD_LOCALE(result, REAL(setlocale)(category, name))
    if (result && name) prepare_converters_for(nl_langinfo(CODESET));
    return result;
}

WRAP(locale_t, newlocale, (int categories, const char *name, locale_t base)) {
    locale_t result = (locale_t)0;
    LOAD_LOCALE(result, REAL(newlocale)(categories, name, base))
    if (result) prepare_converters_for(nl_langinfo_l(CODESET, result));
    return result;
}
