/* ---- Extended attributes, and questions about the file system -------------------------------- */

/* A packed file has no extended attribute, so the answer is `if_packed`. */
#define WRAP_ATTRIBUTES(name, how, if_packed, parameters, arguments)                                                   \
    WRAP_PATH(ssize_t, name, AT_FDCWD, parameters, arguments) {                                                        \
        struct stat found;                                                                                             \
        place where;                                                                                                   \
        int is_packed;                                                                                                 \
        resolve(AT_FDCWD, path, how, &where);                                                                          \
        is_packed = is_only_packed(&where, &found, 0);                                                                 \
        path = where.disk_path;                                                                                        \
        return is_packed < 0 ? -1 : is_packed ? if_packed : REAL(name) arguments;                                      \
    }

/* clang-format off */
WRAP_ATTRIBUTES(listxattr, FOLLOW, 0, (const char *path, char *out, size_t size), (path, out, size))
WRAP_ATTRIBUTES(llistxattr, NO_FOLLOW, 0, (const char *path, char *out, size_t size), (path, out, size))
WRAP_ATTRIBUTES(getxattr, FOLLOW, fail(ENODATA),
                (const char *path, const char *name, void *out, size_t size), (path, name, out, size))
WRAP_ATTRIBUTES(lgetxattr, NO_FOLLOW, fail(ENODATA),
                (const char *path, const char *name, void *out, size_t size), (path, name, out, size))
/* clang-format on */

/* A packed file counts as lying on the file system that it would lie on. Gives a path on that; or NULL and errno. */
static const char *path_on_same_volume(const char *path, place *where) {
    const int cause = errno;
    struct stat found;
    int is_packed;
    resolve(AT_FDCWD, path, FOLLOW, where);
    is_packed = is_only_packed(where, &found, 0);
    if (is_packed <= 0) return is_packed < 0 ? NULL : where->disk_path;
    do cut_path(&where->path, parent_size(where->path.text, where->path.size));
    while (where->path.size > 1 && !type_on_disk(&where->path, where->path.size, 0));
    errno = cause;
    return strcmp(where->path.text, "/proc") == 0 ? "/" : where->path.text;
}

#define WRAP_VOLUME(type, name, parameters, arguments)                                                                 \
    WRAP_PATH(type, name, AT_FDCWD, parameters, arguments) {                                                           \
        place where;                                                                                                   \
        if (path && !(path = path_on_same_volume(path, &where))) return -1;                                            \
        return REAL(name) arguments;                                                                                   \
    }

WRAP_VOLUME(int, statfs, (const char *path, struct statfs *out), (path, out))
WRAP_VOLUME(int, statvfs, (const char *path, struct statvfs *out), (path, out))
WRAP_VOLUME(long, pathconf, (const char *path, int name), (path, name))

/* A stand-in has nothing to write, but the kernel refuses it. */
static int finish_sync(int result, int descriptor) {
    if (result == 0 || errno != EINVAL || !is_programs_call()) return result;
    return folder_of(descriptor).is_stand_in ? 0 : fail(EINVAL);
}

WRAP(WEAK int, fsync, (int descriptor)) { return finish_sync(REAL(fsync)(descriptor), descriptor); }
WRAP(WEAK int, fdatasync, (int descriptor)) { return finish_sync(REAL(fdatasync)(descriptor), descriptor); }
