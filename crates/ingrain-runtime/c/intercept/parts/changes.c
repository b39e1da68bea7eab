/* ---- Calls that change a file ----------------------------------------------------------------
 *
 * What is packed refuses them, as on a read-only file system. Any other name is the disk's.
 */

/* Returns whether to call the kernel, and otherwise sets errno. */
static int may_change(int at, const char *path, place *where) {
    if (!is_ours(resolve(at, path, where))) return 1;
    return fail(where->kind == UNREACHABLE ? where->error : EROFS) == 0;
}

/* The same for a name that is about to be made, whose folder may be needed on the disk first. */
static int may_create(int at, const char *path, place *where, int if_packed) {
    const int cause = errno;
    if (is_ours(resolve(at, path, where))) return fail(where->kind == UNREACHABLE ? where->error : if_packed) == 0;
    if (may_lack_folder(where) && !make_folders_above(where)) return 0;
    errno = cause;
    return 1;
}

#define WRAP_CHANGE(name, parameters, arguments)                                                                       \
    WRAP_IF(int, name, parameters, arguments, may_be_ours(AT_FDCWD, path)) {                                           \
        place where;                                                                                                   \
        if (!may_change(AT_FDCWD, path, &where)) return -1;                                                            \
        path = where.disk_path;                                                                                        \
        return REAL(name) arguments;                                                                                   \
    }

#define WRAP_CHANGE_AT(name, parameters, arguments)                                                                    \
    WRAP_IF(int, name, parameters, arguments, may_be_ours(at, path)) {                                                 \
        place where;                                                                                                   \
        if (!may_change(at, path, &where)) return -1;                                                                  \
        at = where.at;                                                                                                 \
        path = where.disk_path;                                                                                        \
        return REAL(name) arguments;                                                                                   \
    }

WRAP_CHANGE(unlink, (const char *path), (path))
WRAP_CHANGE(rmdir, (const char *path), (path))
WRAP_CHANGE(remove, (const char *path), (path))
WRAP_CHANGE(truncate, (const char *path, off_t size), (path, size))
WRAP_CHANGE(chmod, (const char *path, mode_t mode), (path, mode))
WRAP_CHANGE(chown, (const char *path, uid_t user, gid_t group), (path, user, group))
WRAP_CHANGE(lchown, (const char *path, uid_t user, gid_t group), (path, user, group))
WRAP_CHANGE(utime, (const char *path, const struct utimbuf *times), (path, times))
WRAP_CHANGE(utimes, (const char *path, const struct timeval *times), (path, times))
WRAP_CHANGE_AT(unlinkat, (int at, const char *path, int flags), (at, path, flags))
WRAP_CHANGE_AT(fchmodat, (int at, const char *path, mode_t mode, int flags), (at, path, mode, flags))
WRAP_CHANGE_AT(fchownat, (int at, const char *path, uid_t user, gid_t group, int flags), (at, path, user, group, flags))
WRAP_CHANGE_AT(utimensat, (int at, const char *path, const struct timespec *times, int flags), (at, path, times, flags))

WRAP_IF(int, mkdirat, (int at, const char *path, mode_t mode), (at, path, mode), may_be_made_in_ours(at, path)) {
    place where;
    const int may_go_on = may_create(at, path, &where, EEXIST);
    if (where.kind != PACKED_FOLDER && where.kind != PARENT_FOLDER)
        return may_go_on ? REAL(mkdirat)(where.at, where.disk_path, mode) : -1;
    /* The program may be about to write there with a call that is not wrapped, such as mkstemp. */
    put_folder_on_disk(&where, mode);
    return fail(EEXIST);
}

WRAP_IF(int, mkdir, (const char *path, mode_t mode), (path, mode), may_be_made_in_ours(AT_FDCWD, path)) {
    return slow_mkdirat(AT_FDCWD, path, mode);
}

WRAP_IF(int, symlinkat, (const char *target, int at, const char *path), (target, at, path),
        may_be_made_in_ours(at, path)) {
    place where;
    return may_create(at, path, &where, EEXIST) ? REAL(symlinkat)(target, where.at, where.disk_path) : -1;
}

WRAP_IF(int, symlink, (const char *target, const char *path), (target, path), may_be_made_in_ours(AT_FDCWD, path)) {
    return slow_symlinkat(target, AT_FDCWD, path);
}

#define TWO_PATHS int old_at, const char *old_path, int new_at, const char *new_path
#define EITHER_MAY_BE_OURS(old_at, new_at) (may_be_ours(old_at, old_path) || may_be_made_in_ours(new_at, new_path))

WRAP_IF(int, linkat, (TWO_PATHS, int flags), (old_at, old_path, new_at, new_path, flags),
        EITHER_MAY_BE_OURS(old_at, new_at)) {
    place from, to;
    if (!may_change(old_at, old_path, &from)) return errno == EROFS ? fail(EXDEV) : -1;
    if (!may_create(new_at, new_path, &to, EEXIST)) return -1;
    return REAL(linkat)(from.at, from.disk_path, to.at, to.disk_path, flags);
}

WRAP_IF(int, link, (const char *old_path, const char *new_path), (old_path, new_path),
        EITHER_MAY_BE_OURS(AT_FDCWD, AT_FDCWD)) {
    return slow_linkat(AT_FDCWD, old_path, AT_FDCWD, new_path, 0);
}

/* Not every C library has renameat2. */
static int real_rename_with(TWO_PATHS, unsigned flags) {
    if (flags == 0) return REAL(renameat)(old_at, old_path, new_at, new_path);
    return (int)syscall(SYS_renameat2, old_at, old_path, new_at, new_path, flags);
}

SLOW_PATH int resolve_and_rename(TWO_PATHS, unsigned flags) {
    place from, to;
    if (!may_change(old_at, old_path, &from) || !may_create(new_at, new_path, &to, EROFS)) return -1;
    return real_rename_with(from.at, from.disk_path, to.at, to.disk_path, flags);
}

WRAP(int, renameat2, (TWO_PATHS, unsigned flags)) {
    if (EITHER_MAY_BE_OURS(old_at, new_at)) return resolve_and_rename(old_at, old_path, new_at, new_path, flags);
    return real_rename_with(old_at, old_path, new_at, new_path, flags);
}

WRAP(int, renameat, (TWO_PATHS)) { return wrap_renameat2(old_at, old_path, new_at, new_path, 0); }

WRAP_IF(int, rename, (const char *old_path, const char *new_path), (old_path, new_path),
        EITHER_MAY_BE_OURS(AT_FDCWD, AT_FDCWD)) {
    return resolve_and_rename(AT_FDCWD, old_path, AT_FDCWD, new_path, 0);
}

#ifdef __GLIBC__
WRAP(int, truncate64, (const char *path, off_t size)) { return wrap_truncate(path, size); }
#endif
