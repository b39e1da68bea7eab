/* ---- Calls that change a file ----------------------------------------------------------------
 *
 * What is packed refuses them, as on a read-only file system. In a relative mount it is first put on the disk.
 * Each `may_` function returns whether to call the kernel, and otherwise sets errno.
 */

static int refuse(int cause) { return fail(cause) == 0; }

static int may_change(int at, const char *path, int how, place *where) {
    struct stat found;
    int is_packed;
    resolve(at, path, how | TO_WRITE, where);
    is_packed = is_only_packed(where, &found, 0);
    if (is_packed <= 0) return is_packed == 0;
    if (where->kind == PARENT_FOLDER || !where->node.mount->disk_wins) return refuse(EROFS);
    if (where->kind == PACKED_FILE) return copy_to_disk(where);
    if (where->kind == PACKED_FOLDER) put_folder_on_disk(where, 0777);
    return where->kind == PACKED_FOLDER || refuse(EROFS);
}

/* Nothing can take a name out of a bundle. */
static int may_remove(int at, const char *path, UNUSED int how, place *where) {
    struct stat found;
    int is_packed;
    resolve(at, path, NO_FOLLOW | TO_WRITE, where);
    is_packed = is_only_packed(where, &found, AT_SYMLINK_NOFOLLOW);
    return is_packed >= 0 && ((!is_packed && where->kind != PACKED_FOLDER) || refuse(EROFS));
}

/* For a name that is about to be made, whose folder may be needed on the disk first. */
static int may_create(int at, const char *path, place *where) {
    if (resolve(at, path, NO_FOLLOW | TO_WRITE, where) == ON_DISK) return provide_folder(where);
    return refuse(where->kind != UNREACHABLE ? EEXIST : is_missing_from_closed_folder(where) ? EROFS : where->error);
}

/* The arguments are passed on with the place's own `at` and `path`. */
#define WRAP_CHANGE_AT(name, check, how, parameters, arguments)                                                        \
    WRAP_PATH(int, name, at, parameters, arguments) {                                                                  \
        place where;                                                                                                   \
        if (!check(at, path, how, &where)) return -1;                                                                  \
        at = where.at;                                                                                                 \
        path = where.disk_path;                                                                                        \
        return REAL(name) arguments;                                                                                   \
    }

#define WRAP_CHANGE(name, check, how, parameters, arguments)                                                           \
    WRAP_PATH(int, name, AT_FDCWD, parameters, arguments) {                                                            \
        place where;                                                                                                   \
        if (!check(AT_FDCWD, path, how, &where)) return -1;                                                            \
        path = where.disk_path;                                                                                        \
        return REAL(name) arguments;                                                                                   \
    }

/* clang-format off */
WRAP_CHANGE(unlink, may_remove, NO_FOLLOW, (const char *path), (path))
WRAP_CHANGE(rmdir, may_remove, NO_FOLLOW, (const char *path), (path))
WRAP_CHANGE(remove, may_remove, NO_FOLLOW, (const char *path), (path))
WRAP_CHANGE(truncate, may_change, FOLLOW, (const char *path, off_t size), (path, size))
WRAP_CHANGE(chmod, may_change, FOLLOW, (const char *path, mode_t mode), (path, mode))
WRAP_CHANGE(chown, may_change, FOLLOW, (const char *path, uid_t user, gid_t group), (path, user, group))
WRAP_CHANGE(lchown, may_change, NO_FOLLOW, (const char *path, uid_t user, gid_t group), (path, user, group))
WRAP_CHANGE(utime, may_change, FOLLOW, (const char *path, const struct utimbuf *times), (path, times))
WRAP_CHANGE(utimes, may_change, FOLLOW, (const char *path, const struct timeval *times), (path, times))
WRAP_CHANGE(lutimes, may_change, NO_FOLLOW, (const char *path, const struct timeval *times), (path, times))
WRAP_CHANGE(removexattr, may_change, FOLLOW, (const char *path, const char *name), (path, name))
WRAP_CHANGE(lremovexattr, may_change, NO_FOLLOW, (const char *path, const char *name), (path, name))
WRAP_CHANGE(setxattr, may_change, FOLLOW,
            (const char *path, const char *name, const void *value, size_t size, int flags),
            (path, name, value, size, flags))
WRAP_CHANGE(lsetxattr, may_change, NO_FOLLOW,
            (const char *path, const char *name, const void *value, size_t size, int flags),
            (path, name, value, size, flags))
WRAP_CHANGE_AT(unlinkat, may_remove, NO_FOLLOW, (int at, const char *path, int flags), (at, path, flags))
WRAP_CHANGE_AT(futimesat, may_change, FOLLOW,
               (int at, const char *path, const struct timeval *times), (at, path, times))
WRAP_CHANGE_AT(fchmodat, may_change, how_for(flags),
               (int at, const char *path, mode_t mode, int flags), (at, path, mode, flags))
WRAP_CHANGE_AT(fchownat, may_change, how_for(flags),
               (int at, const char *path, uid_t user, gid_t group, int flags), (at, path, user, group, flags))
WRAP_CHANGE_AT(utimensat, may_change, how_for(flags),
               (int at, const char *path, const struct timespec *times, int flags), (at, path, times, flags))
/* clang-format on */

WRAP(int, lchmod, (const char *path, mode_t mode)) { return wrap_fchmodat(AT_FDCWD, path, mode, AT_SYMLINK_NOFOLLOW); }

/* These would change the copy, which other processes may share. */
#define WRAP_CHANGE_OPEN(name, parameters, arguments)                                                                  \
    WRAP(int, name, parameters) { return is_packed_descriptor(descriptor) ? fail(EROFS) : REAL(name) arguments; }

WRAP_CHANGE_OPEN(fchmod, (int descriptor, mode_t mode), (descriptor, mode))
WRAP_CHANGE_OPEN(fchown, (int descriptor, uid_t user, gid_t group), (descriptor, user, group))
WRAP_CHANGE_OPEN(futimens, (int descriptor, const struct timespec *times), (descriptor, times))
WRAP_CHANGE_OPEN(fremovexattr, (int descriptor, const char *name), (descriptor, name))
WRAP_CHANGE_OPEN(fsetxattr, (int descriptor, const char *name, const void *value, size_t size, int flags),
                 (descriptor, name, value, size, flags))
WRAP_CHANGE_OPEN(futimes, (int descriptor, const struct timeval *times), (descriptor, times))
