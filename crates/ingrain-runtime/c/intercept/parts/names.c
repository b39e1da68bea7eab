/* ---- realpath, readlink, chdir and getcwd ---------------------------------------------------- */

SLOW_PATH char *resolve_for_realpath(const char *path, char *out) {
    struct stat found;
    place where;
    if (resolve(AT_FDCWD, path, &where) != ON_DISK && stat_place(&where, &found, 0) != 0) return NULL;
    /* A packed folder keeps its path even where the disk has a link, since the link's target lacks the packed files. */
    if (where.kind == ON_DISK || (where.kind == PARENT_FOLDER && found.st_dev != PACKED_DEVICE))
        return REAL(realpath)(where.disk_path, out);
    return (char *)memcpy(out, where.path.text, where.path.size + 1);
}

/* Before glibc 2.36, dlsym finds a version of realpath that cannot allocate. */
WRAP(char *, realpath, (const char *path, char *out)) {
    char *buffer = out ? out : (char *)malloc(PATH_MAX), *result = NULL;
    if (buffer)
        result = may_be_ours(AT_FDCWD, path) ? resolve_for_realpath(path, buffer) : REAL(realpath)(path, buffer);
    if (out) return result;
    if (result) result = strdup(result);
    free(buffer);
    return result;
}

/* A bundle holds no links. */
SLOW_PATH ssize_t resolve_and_readlink(int at, const char *path, char *out, size_t capacity) {
    struct stat found;
    place where;
    if (resolve(at, path, &where) != ON_DISK && stat_place(&where, &found, AT_SYMLINK_NOFOLLOW) != 0) return -1;
    if (where.kind != ON_DISK && found.st_dev == PACKED_DEVICE) return fail(EINVAL);
    return REAL(readlinkat)(where.at, where.disk_path, out, capacity);
}

WRAP_IF(ssize_t, readlink, (const char *path, char *out, size_t capacity), (path, out, capacity),
        may_be_ours(AT_FDCWD, path)) {
    return resolve_and_readlink(AT_FDCWD, path, out, capacity);
}

WRAP_IF(ssize_t, readlinkat, (int at, const char *path, char *out, size_t capacity), (at, path, out, capacity),
        may_be_ours(at, path)) {
    return resolve_and_readlink(at, path, out, capacity);
}

/* Passes on the result of a change of the working folder. */
static int after_moving(int result, const known_folder *folder) {
    if (result != 0) return result;
    STORE(has_moved, 1);
    if (folder && folder->may_hold_packed_names)
        set_folder_of(AT_FDCWD, folder);
    else
        note_working_folder();
    return 0;
}

WRAP(int, fchdir, (int descriptor)) {
    const known_folder *folder;
    start();
    folder = descriptor < 0 ? NULL : folder_of(descriptor);
    if (!folder || !folder->is_stand_in) return after_moving(REAL(fchdir)(descriptor), folder);
    /* The descriptor's stand-in may be that of a parent process that has ended. */
    if (REAL(chdir)(STAND_IN) != 0 || !remember_folder(AT_FDCWD, folder->path, 1, 1)) return -1;
    STORE(has_moved, 1);
    return 0;
}

SLOW_PATH int resolve_and_chdir(const char *path) {
    place where;
    int descriptor;
    if (resolve(AT_FDCWD, path, &where) == ON_DISK) return after_moving(REAL(chdir)(where.disk_path), NULL);
    descriptor = open_place(&where, O_PATH | O_DIRECTORY | O_CLOEXEC, 0, 0);
    if (descriptor < 0) return -1;
    return wrap_fchdir(descriptor) == 0 ? close(descriptor) : close_and_fail(descriptor);
}

WRAP(int, chdir, (const char *path)) {
    start();
    return may_be_ours(AT_FDCWD, path) ? resolve_and_chdir(path) : after_moving(REAL(chdir)(path), NULL);
}

WRAP(char *, getcwd, (char *out, size_t capacity)) {
    const known_folder *folder = folder_of(AT_FDCWD);
    size_t size;
    if (!folder || !folder->is_stand_in || (out && capacity == 0)) return REAL(getcwd)(out, capacity);
    size = strlen(folder->path) + 1;
    if (capacity > 0 && capacity < size) {
        errno = ERANGE;
        return NULL;
    }
    if (!out) out = (char *)malloc(capacity > 0 ? capacity : size);
    return out ? (char *)memcpy(out, folder->path, size) : NULL;
}

WRAP(char *, get_current_dir_name, (void)) { return wrap_getcwd(NULL, 0); }

#ifdef __GLIBC__
WRAP(char *, canonicalize_file_name, (const char *path)) { return wrap_realpath(path, NULL); }

WRAP(char *, __realpath_chk, (const char *path, char *out, size_t room)) {
    if (room < PATH_MAX) __chk_fail();
    return wrap_realpath(path, out);
}

WRAP(ssize_t, __readlink_chk, (const char *path, char *out, size_t capacity, size_t room)) {
    if (room < capacity) __chk_fail();
    return wrap_readlink(path, out, capacity);
}

WRAP(ssize_t, __readlinkat_chk, (int at, const char *path, char *out, size_t capacity, size_t room)) {
    if (room < capacity) __chk_fail();
    return wrap_readlinkat(at, path, out, capacity);
}

WRAP(char *, __getcwd_chk, (char *out, size_t capacity, size_t room)) {
    if (room < capacity) __chk_fail();
    return wrap_getcwd(out, capacity);
}
#endif
