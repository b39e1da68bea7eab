/* ---- open and fopen --------------------------------------------------------------------------
 *
 * A packed file is copied to a memfd. It is a real descriptor, so read, lseek and mmap need no wrapper.
 */

/* The kernel's values, which older headers lack. */
enum { MEMFD_CLOEXEC = 1, MEMFD_SEALABLE = 2, ADD_SEALS = 1033 };
enum { SEAL_SEALS_AND_SIZE = 1 | 2 | 4, SEAL_WRITES = 8, SEAL_NEW_WRITES = 16 };

static int copy_to_memfd(const place *where, int flags) {
    const file_identity identity = identify_file(where);
    const struct timespec times[2] = {{0, UTIME_OMIT},
                                      {(time_t)identity.inode, OPEN_FILE_MARK + identity.is_executable}};
    const int memfd =
        (int)syscall(SYS_memfd_create, "ingrain", MEMFD_SEALABLE | (flags & O_CLOEXEC ? MEMFD_CLOEXEC : 0));
    if (memfd < 0) return -1;
    if (!ingrain_fs_copy_(LOAD(the_tree)->fs, where->key, memfd) || futimens(memfd, times) != 0)
        return close_and_fail(memfd);
    return set_folder_of(memfd, NULL);
}

/* Before Linux 6.7, SEAL_WRITES also forbids a shared mapping that only reads. SEAL_NEW_WRITES came with 5.1. */
static int seal_and_rewind(int memfd) {
    const int is_sealed = REAL(fcntl)(memfd, ADD_SEALS, SEAL_SEALS_AND_SIZE | SEAL_NEW_WRITES) == 0 ||
                          REAL(fcntl)(memfd, ADD_SEALS, SEAL_SEALS_AND_SIZE | SEAL_WRITES) == 0;
    return is_sealed && lseek(memfd, 0, SEEK_SET) == 0 ? memfd : close_and_fail(memfd);
}

/* A memfd is open for writing. Opened again through /proc, it answers every call as a read-only file does. */
static int reopen_read_only(int memfd, int flags) {
    const int cause = errno;
    descriptor_link link_path;
    int reader =
        REAL(openat)(AT_FDCWD, link_to(memfd, link_path), O_CLOEXEC | (flags & (O_NONBLOCK | O_PATH | O_APPEND)));
    if (reader < 0) {
        errno = cause;
        return seal_and_rewind(memfd);
    }
    /* open gives the lowest free number, and programs rely on that. */
    if (REAL(dup3)(reader, memfd, flags & O_CLOEXEC) < 0) memfd = close_and_fail(memfd);
    close(reader);
    return memfd;
}

/* musl counts O_PATH among the access modes. */
static int wants_to_write(int flags) { return (flags & (O_WRONLY | O_RDWR | O_TRUNC)) != 0; }

static int is_unnamed_file(int flags) { return (flags & O_TMPFILE) == O_TMPFILE; }

static int takes_mode(int flags) { return flags & O_CREAT || is_unnamed_file(flags); }

/* The limit holds for a memfd too, and a write past it would kill the program with SIGXFSZ. */
static int is_over_size_limit(uint64_t size) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur;
}

static int open_packed_file(const place *where, int flags, int is_for_stdio) {
    int memfd;
    if (flags & O_CREAT && flags & O_EXCL) return fail(EEXIST);
    if (flags & O_DIRECTORY) return fail(ENOTDIR);
    if (wants_to_write(flags)) return fail(EROFS);
    if (is_over_size_limit(where->info.size)) return fail(EFBIG);
    memfd = copy_to_memfd(where, flags);
    /* A FILE refuses to write by itself, which saves the slowest step. */
    return memfd < 0 ? -1 : is_for_stdio ? seal_and_rewind(memfd) : reopen_read_only(memfd, flags);
}

static int open_folder(place *where, int flags, mode_t mode) {
    const int cause = errno, is_packed = where->kind == PACKED_FOLDER;
    struct stat found;
    int descriptor, is_stand_in;
    if (stat_place(where, &found, 0) != 0) return -1;
    if (found.st_dev == PACKED_DEVICE && is_unnamed_file(flags)) put_folder_on_disk(where, 0777);
    is_stand_in = found.st_dev == PACKED_DEVICE && !is_unnamed_file(flags);
    /* The kernel refuses the same flags for the stand-in as for any folder. */
    descriptor =
        REAL(openat)(is_stand_in ? AT_FDCWD : where->at, is_stand_in ? STAND_IN : where->disk_path, flags, mode);
    if (descriptor < 0 || is_unnamed_file(flags) || !S_ISDIR(found.st_mode)) return set_folder_of(descriptor, NULL);
    if (!remember_folder(descriptor, where->path.text, is_stand_in, is_packed)) return close_and_fail(descriptor);
    errno = cause;
    return descriptor;
}

static int open_place(place *where, int flags, mode_t mode, int is_for_stdio) {
    int descriptor;
    if (flags & O_PATH) flags &= O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    if (where->kind == UNREACHABLE) return fail(where->error);
    if (where->kind == PACKED_FILE) return open_packed_file(where, flags, is_for_stdio);
    if (where->kind != ON_DISK) return open_folder(where, flags, mode);
    descriptor = REAL(openat)(where->at, where->disk_path, flags, mode);
    if (descriptor < 0 && flags & O_CREAT && errno == ENOENT && may_lack_folder(where) && make_folders_above(where))
        descriptor = REAL(openat)(where->at, where->disk_path, flags, mode);
    /* From a folder of the disk's inside a mount, ".." leads back to packed files. */
    if (descriptor < 0 || !(flags & O_DIRECTORY) || is_unnamed_file(flags) || !where->packed_depth)
        return set_folder_of(descriptor, NULL);
    cut_path(&where->path, where->path.size);
    return remember_folder(descriptor, where->path.text, 0, 1) ? descriptor : close_and_fail(descriptor);
}

SLOW_PATH int resolve_and_open(int at, const char *path, int flags, mode_t mode) {
    place where;
    resolve(at, path, &where);
    return open_place(&where, flags, mode, 0);
}

static int open_at(int at, const char *path, int flags, mode_t mode) {
    if (flags & O_CREAT ? may_be_made_in_ours(at, path) : may_be_ours(at, path))
        return resolve_and_open(at, path, flags, mode);
    return set_folder_of(REAL(openat)(at, path, flags, mode), NULL);
}

#define OPEN_WITH_MODE(at)                                                                                             \
    va_list rest;                                                                                                      \
    mode_t mode = 0;                                                                                                   \
    va_start(rest, flags);                                                                                             \
    if (takes_mode(flags)) mode = va_arg(rest, mode_t);                                                                \
    va_end(rest);                                                                                                      \
    return open_at(at, path, flags, mode)

WRAP(int, open, (const char *path, int flags, ...)) { OPEN_WITH_MODE(AT_FDCWD); }
WRAP(int, openat, (int at, const char *path, int flags, ...)) { OPEN_WITH_MODE(at); }
WRAP(int, creat, (const char *path, mode_t mode)) {
    return open_at(AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC, mode);
}

/* -1 for a mode that fopen refuses. */
static int flags_of_mode(const char *mode) {
    const size_t size = strcspn(mode, ",");
    int flags = *mode == 'r' ? 0 : *mode == 'w' ? O_CREAT | O_TRUNC : *mode == 'a' ? O_CREAT | O_APPEND : -1;
    if (flags < 0) return -1;
    if (memchr(mode, 'x', size)) flags |= O_EXCL;
    if (memchr(mode, 'e', size)) flags |= O_CLOEXEC;
    return flags | (memchr(mode, '+', size) ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY);
}

/* freopen, or fopen if `old` is NULL. */
static FILE *real_stdio_open(const char *path, const char *mode, FILE *old) {
    FILE *file = old ? REAL(freopen)(path, mode, old) : REAL(fopen)(path, mode);
    if (file) set_folder_of(fileno(file), NULL);
    return file;
}

SLOW_PATH FILE *resolve_and_fopen(const char *path, const char *mode, FILE *old) {
    const int flags = flags_of_mode(mode);
    /* fdopen ignores an encoding, as in "r,ccs=UTF-16LE". */
    const int needs_a_path = old || strchr(mode, ',');
    descriptor_link link_path;
    place where;
    FILE *file;
    int descriptor, cause;
    if (resolve(AT_FDCWD, path, &where) == ON_DISK || flags < 0) {
        if (flags >= 0 && flags & O_CREAT && may_lack_folder(&where) && REAL(access)(where.disk_path, F_OK) != 0 &&
            errno == ENOENT)
            make_folders_above(&where);
        return real_stdio_open(where.disk_path, mode, old);
    }
    descriptor = open_place(&where, flags, 0666, 1);
    cause = errno;
    /* freopen closes the old file even when it fails. */
    if (needs_a_path)
        file = real_stdio_open(descriptor < 0 ? "" : link_to(descriptor, link_path), mode, old);
    else
        file = descriptor < 0 ? NULL : fdopen(descriptor, mode);
    if (descriptor < 0) errno = cause;
    if (descriptor >= 0 && (needs_a_path || !file)) close_and_fail(descriptor);
    return file;
}

static FILE *stdio_open(const char *path, const char *mode, FILE *old) {
    const int must_resolve = *mode == 'r' ? may_be_ours(AT_FDCWD, path) : may_be_made_in_ours(AT_FDCWD, path);
    return must_resolve ? resolve_and_fopen(path, mode, old) : real_stdio_open(path, mode, old);
}

WRAP(FILE *, fopen, (const char *path, const char *mode)) { return stdio_open(path, mode, NULL); }
WRAP(FILE *, freopen, (const char *path, const char *mode, FILE *old)) { return stdio_open(path, mode, old); }

#ifdef __GLIBC__
WRAP(int, open64, (const char *path, int flags, ...)) { OPEN_WITH_MODE(AT_FDCWD); }
WRAP(int, openat64, (int at, const char *path, int flags, ...)) { OPEN_WITH_MODE(at); }
WRAP(int, creat64, (const char *path, mode_t mode)) { return wrap_creat(path, mode); }
WRAP(FILE *, fopen64, (const char *path, const char *mode)) { return stdio_open(path, mode, NULL); }
WRAP(FILE *, freopen64, (const char *path, const char *mode, FILE *old)) { return stdio_open(path, mode, old); }

INGRAIN_EXTERN_C_ __attribute__((__noreturn__)) void __chk_fail(void);

/* Fortified code calls these where it gives no mode. */
static int open_with_no_mode(int at, const char *path, int flags) {
    if (takes_mode(flags)) __chk_fail();
    return open_at(at, path, flags, 0);
}

WRAP(int, __open_2, (const char *path, int flags)) { return open_with_no_mode(AT_FDCWD, path, flags); }
WRAP(int, __open64_2, (const char *path, int flags)) { return open_with_no_mode(AT_FDCWD, path, flags); }
WRAP(int, __openat_2, (int at, const char *path, int flags)) { return open_with_no_mode(at, path, flags); }
WRAP(int, __openat64_2, (int at, const char *path, int flags)) { return open_with_no_mode(at, path, flags); }
#endif
