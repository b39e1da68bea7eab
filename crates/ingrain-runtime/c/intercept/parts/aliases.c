/* ---- Other names for the same functions ------------------------------------------------------ */

#define WRAP_ALIAS(type, name, parameters, call)                                                                       \
    WRAP(type, name, parameters) { return call; }

/* clang-format off */
WRAP_ALIAS(int, eaccess, (const char *path, int mode), wrap_euidaccess(path, mode))

#ifdef __GLIBC__

WRAP_ALIAS(char *, canonicalize_file_name, (const char *path), wrap_realpath(path, NULL))
WRAP_ALIAS(char *, getwd, (char *out), wrap_getcwd(out, PATH_MAX))
WRAP_ALIAS(time_t, timelocal, (struct tm *parts), wrap_mktime(parts))
WRAP_ALIAS(WEAK int, posix_spawn_file_actions_addchdir, (spawn_actions *actions, const char *path),
           wrap_posix_spawn_file_actions_addchdir_np(actions, path))
WRAP_ALIAS(WEAK int, posix_spawn_file_actions_addfchdir, (spawn_actions *actions, int descriptor),
           wrap_posix_spawn_file_actions_addfchdir_np(actions, descriptor))

/* libstdc++ calls these. */
WRAP_ALIAS(locale_t, __newlocale, (int categories, const char *name, locale_t base),
           wrap_newlocale(categories, name, base))

/* In a static program, --wrap would catch glibc's own uses of these. */
#ifndef INGRAIN_WRAP
WRAP(int, __open, (const char *path, int flags, ...)) { OPEN_WITH_MODE(AT_FDCWD); }
WRAP(int, __open64, (const char *path, int flags, ...)) { OPEN_WITH_MODE(AT_FDCWD); }
WRAP_ALIAS(FILE *, _IO_fopen, (const char *path, const char *mode), wrap_fopen(path, mode))
WRAP_ALIAS(FILE *, _IO_popen, (const char *command, const char *mode), wrap_popen(command, mode))
WRAP_ALIAS(FILE *, __setmntent, (const char *path, const char *mode), wrap_setmntent(path, mode))
WRAP_ALIAS(int, __statfs, (const char *path, struct statfs *out), wrap_statfs(path, out))
WRAP_ALIAS(char *, __dgettext, (const char *domain, const char *text), wrap_dgettext(domain, text))
WRAP_ALIAS(char *, __dcgettext, (const char *domain, const char *text, int category),
           wrap_dcgettext(domain, text, category))
#endif

#undef BINDING
#define BINDING

#define SCAN_PARAMETERS const char *path, struct dirent ***out, entry_filter is_wanted, entry_order order

WRAP_ALIAS(int, scandirat, (int at, SCAN_PARAMETERS), scan_dir_at(at, path, out, is_wanted, order))

/* The forms for large files. */
WRAP(int, open64, (const char *path, int flags, ...)) { OPEN_WITH_MODE(AT_FDCWD); }
WRAP(int, openat64, (int at, const char *path, int flags, ...)) { OPEN_WITH_MODE(at); }
WRAP_ALIAS(int, creat64, (const char *path, mode_t mode), wrap_creat(path, mode))
WRAP_ALIAS(FILE *, fopen64, (const char *path, const char *mode), wrap_fopen(path, mode))
WRAP_ALIAS(FILE *, freopen64, (const char *path, const char *mode, FILE *old), wrap_freopen(path, mode, old))
WRAP_ALIAS(int, stat64, (const char *path, struct stat *found), wrap_stat(path, found))
WRAP_ALIAS(int, lstat64, (const char *path, struct stat *found), wrap_lstat(path, found))
WRAP_ALIAS(int, fstat64, (int descriptor, struct stat *found), wrap_fstat(descriptor, found))
WRAP_ALIAS(int, fstatat64, (int at, const char *path, struct stat *found, int flags),
           wrap_fstatat(at, path, found, flags))
WRAP_ALIAS(int, statfs64, (const char *path, struct statfs *out), wrap_statfs(path, out))
WRAP_ALIAS(int, statvfs64, (const char *path, struct statvfs *out), wrap_statvfs(path, out))
WRAP_ALIAS(int, truncate64, (const char *path, off_t size), wrap_truncate(path, size))
WRAP_ALIAS(int, mkstemp64, (char *pattern), wrap_mkstemp(pattern))
WRAP_ALIAS(int, mkstemps64, (char *pattern, int suffix_size), wrap_mkstemps(pattern, suffix_size))
WRAP_ALIAS(int, mkostemp64, (char *pattern, int flags), wrap_mkostemp(pattern, flags))
WRAP_ALIAS(int, mkostemps64, (char *pattern, int suffix_size, int flags), wrap_mkostemps(pattern, suffix_size, flags))
WRAP_ALIAS(struct dirent *, readdir64, (DIR *dir), wrap_readdir(dir))
WRAP_ALIAS(int, readdir64_r, (DIR *dir, struct dirent *entry, struct dirent **result),
           wrap_readdir_r(dir, entry, result))
WRAP_ALIAS(int, scandir64, (SCAN_PARAMETERS), wrap_scandir(path, out, is_wanted, order))
WRAP_ALIAS(int, scandirat64, (int at, SCAN_PARAMETERS), scan_dir_at(at, path, out, is_wanted, order))
WRAP_ALIAS(int, glob64, (const char *pattern, int flags, glob_error_handler on_error, glob_t *found),
           wrap_glob(pattern, flags, on_error, found))
WRAP_ALIAS(int, ftw64, (const char *path, plain_visitor visit, int limit), wrap_ftw(path, visit, limit))
WRAP_ALIAS(int, nftw64, (const char *path, walk_visitor visit, int limit, int flags),
           wrap_nftw(path, visit, limit, flags))
WRAP_ALIAS(FTS *, fts64_open, (char *const *roots, int options, fts_order order), wrap_fts_open(roots, options, order))
WRAP_ALIAS(FTSENT *, fts64_read, (FTS *walk), wrap_fts_read(walk))
WRAP_ALIAS(FTSENT *, fts64_children, (FTS *walk, int instruction), wrap_fts_children(walk, instruction))
WRAP_ALIAS(int, fts64_close, (FTS *walk), wrap_fts_close(walk))

/* Code that was built before glibc 2.33 calls these, with the version of the struct first. There is only one. */
#define LAYOUT_VERSION UNUSED int version
WRAP_ALIAS(int, __xstat, (LAYOUT_VERSION, const char *path, struct stat *found), wrap_stat(path, found))
WRAP_ALIAS(int, __xstat64, (LAYOUT_VERSION, const char *path, struct stat *found), wrap_stat(path, found))
WRAP_ALIAS(int, __lxstat, (LAYOUT_VERSION, const char *path, struct stat *found), wrap_lstat(path, found))
WRAP_ALIAS(int, __lxstat64, (LAYOUT_VERSION, const char *path, struct stat *found), wrap_lstat(path, found))
WRAP_ALIAS(int, __fxstat, (LAYOUT_VERSION, int descriptor, struct stat *found), wrap_fstat(descriptor, found))
WRAP_ALIAS(int, __fxstat64, (LAYOUT_VERSION, int descriptor, struct stat *found), wrap_fstat(descriptor, found))
WRAP_ALIAS(int, __fxstatat, (LAYOUT_VERSION, int at, const char *path, struct stat *found, int flags),
           wrap_fstatat(at, path, found, flags))
WRAP_ALIAS(int, __fxstatat64, (LAYOUT_VERSION, int at, const char *path, struct stat *found, int flags),
           wrap_fstatat(at, path, found, flags))
WRAP_ALIAS(int, __xmknod, (LAYOUT_VERSION, const char *path, mode_t mode, dev_t *device), wrap_mknod(path, mode, *device))
WRAP_ALIAS(int, __xmknodat, (LAYOUT_VERSION, int at, const char *path, mode_t mode, dev_t *device),
           wrap_mknodat(at, path, mode, *device))
#undef LAYOUT_VERSION

/* Fortified code calls these. */
INGRAIN_EXTERN_C_ __attribute__((__noreturn__)) void __chk_fail(void);

#define WRAP_CHECKED(type, name, parameters, condition, call)                                                          \
    WRAP(type, name, parameters) {                                                                                     \
        if (!(condition)) __chk_fail();                                                                                \
        return call;                                                                                                   \
    }

WRAP_CHECKED(int, __open_2, (const char *path, int flags), !takes_mode(flags), open_at(AT_FDCWD, path, flags, 0))
WRAP_CHECKED(int, __openat_2, (int at, const char *path, int flags), !takes_mode(flags), open_at(at, path, flags, 0))
WRAP_ALIAS(int, __open64_2, (const char *path, int flags), wrap___open_2(path, flags))
WRAP_ALIAS(int, __openat64_2, (int at, const char *path, int flags), wrap___openat_2(at, path, flags))
WRAP_CHECKED(char *, __realpath_chk, (const char *path, char *out, size_t room), room >= PATH_MAX,
             wrap_realpath(path, out))
WRAP_CHECKED(ssize_t, __readlink_chk, (const char *path, char *out, size_t capacity, size_t room), room >= capacity,
             wrap_readlink(path, out, capacity))
WRAP_CHECKED(ssize_t, __readlinkat_chk, (int at, const char *path, char *out, size_t capacity, size_t room),
             room >= capacity, wrap_readlinkat(at, path, out, capacity))
WRAP_CHECKED(char *, __getcwd_chk, (char *out, size_t capacity, size_t room), room >= capacity,
             wrap_getcwd(out, capacity))
WRAP_ALIAS(char *, __getwd_chk, (char *out, size_t room), wrap_getcwd(out, room))
/* clang-format on */

#endif
