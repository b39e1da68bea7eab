/* ---- open ------------------------------------------------------------------------------------ */

/* musl counts O_PATH among the access modes. */
static int wants_to_write(int flags) { return (flags & (O_WRONLY | O_RDWR | O_TRUNC)) != 0; }

static int is_unnamed_file(int flags) { return (flags & O_TMPFILE) == O_TMPFILE; }

static int takes_mode(int flags) { return flags & O_CREAT || is_unnamed_file(flags); }

static int must_be_new(int flags) { return flags & O_CREAT && flags & O_EXCL; }

static int ends_in_name_and_slash(const char *path) {
    const char *name = path + start_of_last_name(path);
    const size_t size = strcspn(name, "/");
    return name[size] && !is_dot(name, size) && !is_dot_dot(name, size);
}

static void resolve_to_open(int at, const char *path, int flags, place *where) {
    const int how = flags & O_NOFOLLOW || must_be_new(flags) ? NO_FOLLOW : FOLLOW;
    resolve(at, path, wants_to_write(flags) || flags & O_CREAT ? how | TO_WRITE : how, where);
    if (flags & O_CREAT && where->kind != ON_DISK && where->kind != UNREACHABLE && ends_in_name_and_slash(path))
        unreachable_for(where, EISDIR);
}

/* Fails as the kernel would for these flags, and readies the disk for a write. After a success, a place that is still
 * PACKED_FILE or a folder is only to be read. */
static int prepare_to_open(place *where, int flags) {
    if (flags & O_PATH) flags &= O_DIRECTORY;
    if (where->kind == UNREACHABLE)
        return fail(flags & O_CREAT && is_missing_from_closed_folder(where) ? EROFS : where->error);
    if (where->kind == ON_DISK) return flags & O_CREAT && !provide_folder(where) ? -1 : 0;
    if (must_be_new(flags)) return fail(EEXIST);
    if (where->kind == PACKED_FOLDER || where->kind == PARENT_FOLDER) {
        if (!is_unnamed_file(flags)) return wants_to_write(flags) || flags & O_CREAT ? fail(EISDIR) : 0;
        if (where->is_closed) return fail(EROFS);
        put_folder_on_disk(where, 0777);
    } else {
        if (flags & O_DIRECTORY) return fail(ENOTDIR);
        if (where->kind == PACKED_LINK) return fail(ELOOP);
        if (!wants_to_write(flags)) return 0;
        if (!where->node.mount->disk_wins) return fail(EROFS);
        if (!copy_to_disk(where)) return -1;
    }
    where->kind = ON_DISK;
    return 0;
}

static int open_folder(place *where, int flags) {
    const int cause = errno;
    struct stat found;
    const int is_stand_in = is_only_packed(where, &found, 0);
    int descriptor;
    if (is_stand_in < 0) return -1;
    descriptor = is_stand_in ? open_stand_in(flags) : REAL(openat)(where->at, where->disk_path, flags, 0);
    if (descriptor < 0 || !S_ISDIR(found.st_mode)) return forget_folder_of(descriptor);
    errno = cause;
    return remember_folder(descriptor, where->path.text, is_stand_in, where->kind == PACKED_FOLDER);
}

static int open_place(place *where, int flags, mode_t mode, int is_for_stdio) {
    int descriptor;
    if (flags & O_PATH) flags &= O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    if (where->kind == PACKED_LINK && (flags & (O_PATH | O_DIRECTORY)) == O_PATH) {
        descriptor = open_stand_in(flags);
        return descriptor < 0 ? -1 : remember_folder(descriptor, where->path.text, STANDS_FOR_LINK, 1);
    }
    if (prepare_to_open(where, flags) != 0) return -1;
    if (where->kind == PACKED_FILE) return open_copy(&where->node, flags, is_for_stdio);
    if (where->kind != ON_DISK) return open_folder(where, flags);
    descriptor = REAL(openat)(where->at, where->disk_path, flags, mode);
    /* From a folder of the disk's inside a mount, ".." leads back to packed files, which the filter must know. */
    if (descriptor < 0 || (flags & O_TMPFILE) != O_DIRECTORY || !where->packed_depth || tree.takes_every_path)
        return forget_folder_of(descriptor);
    cut_path(&where->path, where->path.size);
    return remember_folder(descriptor, where->path.text, 0, 1);
}

SLOW_PATH int resolve_and_open(int at, const char *path, int flags, mode_t mode) {
    place where;
    resolve_to_open(at, path, flags, &where);
    return open_place(&where, flags, mode, 0);
}

static int open_at(int at, const char *path, int flags, mode_t mode) {
    RETURN_FILTERED(int, (flags & O_CREAT ? may_be_made_in_ours : may_be_ours), at, -1,
                    forget_folder_of(REAL(openat)(at, path, flags, mode)), resolve_and_open(at, path, flags, mode));
}

#define OPEN_WITH_MODE(at)                                                                                             \
    va_list rest;                                                                                                      \
    mode_t mode;                                                                                                       \
    va_start(rest, flags);                                                                                             \
    mode = takes_mode(flags) ? va_arg(rest, mode_t) : 0;                                                               \
    va_end(rest);                                                                                                      \
    return open_at(at, path, flags, mode)

WRAP(int, open, (const char *path, int flags, ...)) { OPEN_WITH_MODE(AT_FDCWD); }
WRAP(int, openat, (int at, const char *path, int flags, ...)) { OPEN_WITH_MODE(at); }

WRAP(int, creat, (const char *path, mode_t mode)) {
    return open_at(AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC, mode);
}

enum { RESOLVE_BELOW_START = 8, RESOLVE_START_AS_ROOT = 16 };

/* A path that must stay below `at` is refused if it is absolute, or ends outside. */
SLOW_PATH int resolve_and_openat2(int at, const char *path, const open_options *options, size_t size) {
    const int flags = (int)options->flags;
    place where, start;
    resolve_to_open(at, path, flags, &where);
    if (options->resolve & (RESOLVE_BELOW_START | RESOLVE_START_AS_ROOT) && *path == '/') where.kind = ON_DISK;
    if (where.kind == ON_DISK && !is_rerouted(&where) && !(flags & O_CREAT && where.folder_kind != ON_DISK))
        return forget_folder_of((int)syscall(OPENAT2, at, path, options, size));
    if (options->resolve & RESOLVE_WITHOUT_LINKS && where.has_passed_link) return fail(ELOOP);
    if (options->resolve & (RESOLVE_BELOW_START | RESOLVE_START_AS_ROOT) && where.kind != UNREACHABLE) {
        locate(at, ".", FOLLOW, &start);
        if (*path == '/' || !path_under(start.path.text, start.path.size, where.path.text)) return fail(EXDEV);
    }
    if (where.kind != ON_DISK) return open_place(&where, flags, (mode_t)options->mode, 0);
    if (prepare_to_open(&where, flags) != 0) return -1;
    if (!is_rerouted(&where)) return forget_folder_of((int)syscall(OPENAT2, at, path, options, size));
    return open_place(&where, flags | (options->resolve ? O_NOFOLLOW : 0), (mode_t)options->mode, 0);
}

WRAP(WEAK int, openat2, (int at, const char *path, const open_options *options, size_t size)) {
    if (!options || size < sizeof *options) return (int)syscall(OPENAT2, at, path, options, size);
    RETURN_FILTERED(int, may_be_made_in_ours, at, -1, forget_folder_of((int)syscall(OPENAT2, at, path, options, size)),
                    resolve_and_openat2(at, path, options, size));
}

/* For a function of the C library that opens a path by itself. Gives a path for the disk, which may be in `out`, of
 * PATH_MAX bytes; or NULL and errno. */
SLOW_PATH const char *path_to_open(const char *path, int flags, char *out) {
    struct stat found;
    place where;
    int is_packed;
    resolve_to_open(AT_FDCWD, path, flags, &where);
    if (prepare_to_open(&where, flags) != 0 || (is_packed = is_only_packed(&where, &found, 0)) < 0) return NULL;
    if (!is_packed) return is_rerouted(&where) ? strcpy(out, where.disk_path) : path;
    if (where.kind != PACKED_FILE) return LIVE_STAND_IN;
    take_lock(&kept_copies_lock);
    is_packed = find_shared_copy(&where.node, out);
    release_lock(&kept_copies_lock);
    return is_packed ? out : NULL;
}

/* A packed file never changes, and neither does its copy. */
WRAP_PATH(int, inotify_add_watch, AT_FDCWD, (int watcher, const char *path, uint32_t mask), (watcher, path, mask)) {
    char buffer[PATH_MAX];
    const char *watched = path_to_open(path, mask & IN_ONLYDIR ? O_DIRECTORY : 0, buffer);
    if (watched == buffer) mask &= ~(uint32_t)IN_DONT_FOLLOW;
    return watched ? REAL(inotify_add_watch)(watcher, watched, mask) : -1;
}

/* Puts the cached file in the place of a copy in memory, at the same position. Returns whether it did. */
SLOW_PATH int move_to_cached(int descriptor, const tree_node *file) {
    const int flags = REAL(fcntl)(descriptor, F_GETFD) & FD_CLOEXEC ? O_CLOEXEC : 0;
    char path[PATH_MAX];
    const int cached = find_cached(file, path) ? REAL(openat)(AT_FDCWD, path, O_RDONLY | O_CLOEXEC) : -1;
    const int is_moved = cached >= 0 && lseek(cached, lseek(descriptor, 0, SEEK_CUR), SEEK_SET) >= 0 &&
                         REAL(dup3)(cached, descriptor, flags) >= 0;
    if (cached >= 0) close(cached);
    return is_moved;
}

/* A lock excludes others only if they have the same copy. */
WRAP(int, flock, (int descriptor, int operation)) {
    struct stat found;
    tree_node file;
    int is_shared = 1;
    if (descriptor >= 0 && is_programs_call() && REAL_FSTATAT(descriptor, "", &found, AT_EMPTY_PATH) == 0)
        is_shared = find_original(&found, &file) ? found.st_nlink > 0 || move_to_cached(descriptor, &file)
                                                 : !folder_of(descriptor).is_stand_in;
    return !is_shared && operation & LOCK_EX ? fail(ENOLCK) : REAL(flock)(descriptor, operation);
}
