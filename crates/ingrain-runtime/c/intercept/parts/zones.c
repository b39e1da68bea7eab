/* ---- Time zones ------------------------------------------------------------------------------ */

#ifdef __GLIBC__
#define ZONE_FOLDER (trusted_variable("TZDIR") ? trusted_variable("TZDIR") : "/usr/share/zoneinfo")
#else
#define ZONE_FOLDER "/usr/share/zoneinfo"
#endif

/* The memfd of the zone that was last used. */
static struct {
    ino_t inode;
    kept_descriptor memfd;
    const char *assignment;
} zone_copy;

static const char *assign_zone_copy(const tree_node *file) {
    char assignment[160];
    const char *path, *lasting;
    lock_environment();
    if (zone_copy.inode != inode_of(file) || number_of(zone_copy.memfd) < 0) {
        let_go(zone_copy.memfd);
        zone_copy.inode = inode_of(file);
        zone_copy.memfd = keep(copy_to_memfd(file, MEMFD_CLOEXEC));
        path = zone_copy.memfd ? unique_link_to(number_of(zone_copy.memfd)) : NULL;
        snprintf(assignment, sizeof assignment, "TZ=:%s", path ? path : "");
        zone_copy.assignment = path ? lasting_text(assignment) : NULL;
    }
    lasting = zone_copy.assignment;
    unlock_environment();
    return lasting;
}

/* Programs ask for the time often, so each thread remembers what its last zone's path led to. */
PER_THREAD const char *last_zone_path;
PER_THREAD tree_node last_zone;

SLOW_PATH void find_zone(const char *path) {
    place where;
    last_zone.mount = NULL;
    if (resolve(AT_FDCWD, path, FOLLOW, &where) == PACKED_FILE) last_zone = where.node;
    last_zone_path = *path == '/' ? lasting_text(path) : NULL;
}

/* Writes PATH_MAX bytes, and returns whether there is a path. The lock is for gmtime_r and localtime_r, which by
 * themselves read no variable, and so may run beside another thread's setenv. */
static int read_zone_path(char *path) {
    const char *name, *folder;
    int has_path;
    lock_environment();
    name = getenv("TZ");
    if (!name) name = "/etc/localtime";
    name += *name == ':';
    folder = *name == '/' ? "" : ZONE_FOLDER;
    has_path = *name && join(path, folder, strlen(folder), name);
    unlock_environment();
    return has_path;
}

/* The assignment to TZ that leads to the zone's copy, or NULL if the zone is not packed. */
static const char *assign_zone(void) {
    const int cause = errno;
    const char *assignment;
    char path[PATH_MAX];
    if (!is_programs_call() || !read_zone_path(path)) return NULL;
    if (!last_zone_path || strcmp(last_zone_path, path) != 0) find_zone(path);
    assignment = last_zone.mount ? assign_zone_copy(&last_zone) : NULL;
    errno = cause;
    return assignment;
}

/* Each of these may load the zone. So may gmtime in glibc, for its leap seconds. */
#define WRAP_TIME(type, name, parameters, arguments)                                                                   \
    WRAP(type, name, parameters) { RETURN_WITH_VARIABLE(type, assign_zone(), REAL(name) arguments); }

/* clang-format off */
WRAP_TIME(struct tm *, localtime, (const time_t *when), (when))
WRAP_TIME(struct tm *, localtime_r, (const time_t *when, struct tm *out), (when, out))
WRAP_TIME(struct tm *, gmtime, (const time_t *when), (when))
WRAP_TIME(struct tm *, gmtime_r, (const time_t *when, struct tm *out), (when, out))
WRAP_TIME(time_t, mktime, (struct tm *parts), (parts))
WRAP_TIME(time_t, timegm, (struct tm *parts), (parts))
WRAP_TIME(char *, ctime, (const time_t *when), (when))
WRAP_TIME(char *, ctime_r, (const time_t *when, char *out), (when, out))
WRAP_TIME(char *, strptime, (const char *text, const char *form, struct tm *out), (text, form, out))
WRAP_TIME(struct tm *, getdate, (const char *text), (text))
IF_GLIBC(WRAP_TIME(int, getdate_r, (const char *text, struct tm *out), (text, out)))
WRAP_TIME(size_t, strftime, (char *out, size_t size, const char *form, const struct tm *parts),
          (out, size, form, parts))
WRAP_TIME(size_t, strftime_l, (char *out, size_t size, const char *form, const struct tm *parts, locale_t locale),
          (out, size, form, parts, locale))
WRAP_TIME(size_t, wcsftime, (wchar_t *out, size_t size, const wchar_t *form, const struct tm *parts),
          (out, size, form, parts))
WRAP_TIME(size_t, wcsftime_l,
          (wchar_t *out, size_t size, const wchar_t *form, const struct tm *parts, locale_t locale),
          (out, size, form, parts, locale))
/* clang-format on */

WRAP(void, tzset, (void)) {
    const char *const lent = lend_variable(assign_zone());
    REAL(tzset)();
    take_back(lent);
}

/* syslog calls localtime_r, which loads a zone only the first time. So syslog, which may block, needs no lock. */
static void load_zone_once(void) {
    const int cause = errno;
    const time_t any = 0;
    struct tm parts;
    wrap_localtime_r(&any, &parts);
    errno = cause;
}

#define WRAP_SYSLOG(name, list_name, first_parameters, ...)                                                            \
    WRAP(void, list_name, (first_parameters, const char *form, va_list rest)) {                                        \
        load_zone_once();                                                                                              \
        REAL(list_name)(__VA_ARGS__, form, rest);                                                                      \
    }                                                                                                                  \
    WRAP(void, name, (first_parameters, const char *form, ...)) {                                                      \
        va_list rest;                                                                                                  \
        va_start(rest, form);                                                                                          \
        wrap_##list_name(__VA_ARGS__, form, rest);                                                                     \
        va_end(rest);                                                                                                  \
    }

#define FORTIFIED_SYSLOG_PARAMETERS int priority, int level

WRAP_SYSLOG(syslog, vsyslog, int priority, priority)
#ifdef __GLIBC__
WRAP_SYSLOG(__syslog_chk, __vsyslog_chk, FORTIFIED_SYSLOG_PARAMETERS, priority, level)
#endif
