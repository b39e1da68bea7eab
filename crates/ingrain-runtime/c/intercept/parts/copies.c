/* ---- Copies of packed files, for the kernel to read ------------------------------------------
 *
 * A descriptor of a packed file is real, so read, mmap and child processes need no wrapper. A small file is copied to
 * a memfd for each open. A large one is copied once: to the cache, or else to a memfd that the process keeps.
 */

enum { LARGE_FILE = 1 << 18 };

/* Older copies are let go beyond either limit, but the two newest always stay. */
enum { MAX_KEPT_COPIES = 32, MAX_KEPT_BYTES = 1 << 28 };

static struct kept_copy {
    ino_t inode;
    size_t size;
    kept_descriptor memfd;
} kept_copies[MAX_KEPT_COPIES]; /* The newest comes first. */

static process_lock kept_copies_lock;

static int find_kept(const tree_node *file) {
    size_t number;
    for (number = 0; number < MAX_KEPT_COPIES; number++)
        if (kept_copies[number].inode == inode_of(file)) return number_of(kept_copies[number].memfd);
    return -1;
}

static int make_kept(const tree_node *file) {
    const struct kept_copy made = {inode_of(file), file->file.size, keep(copy_to_memfd(file, MEMFD_CLOEXEC))};
    size_t number, bytes = 0;
    if (!made.memfd) return -1;
    seal(number_of(made.memfd));
    let_go(kept_copies[MAX_KEPT_COPIES - 1].memfd);
    memmove(kept_copies + 1, kept_copies, sizeof kept_copies - sizeof made);
    kept_copies[0] = made;
    for (number = 2; number < MAX_KEPT_COPIES; number++) {
        bytes += kept_copies[number].size;
        if (bytes <= MAX_KEPT_BYTES) continue;
        let_go(kept_copies[number].memfd);
        memset(&kept_copies[number], 0, sizeof made);
    }
    return number_of(made.memfd);
}

/* Writes a path that the kernel can open to PATH_MAX bytes. It stays good until many more files have been copied.
 * Call it with kept_copies_lock. Returns whether it succeeded, and otherwise sets errno. */
static int find_shared_copy(const tree_node *file, char *out) {
    int memfd = find_kept(file);
    if (memfd < 0 && file->file.size >= LARGE_FILE && find_cached(file, out)) return 1;
    if (memfd < 0) memfd = make_kept(file);
    return memfd >= 0 && link_to(memfd, out);
}

#define READER_FLAGS (O_NONBLOCK | O_PATH | O_APPEND)

SLOW_PATH int open_shared_copy(const tree_node *file, int flags) {
    char path[PATH_MAX];
    int descriptor = -1;
    take_lock(&kept_copies_lock);
    if (find_shared_copy(file, path))
        descriptor = (int)syscall(SYS_openat, AT_FDCWD, path, flags & (READER_FLAGS | O_CLOEXEC));
    release_lock(&kept_copies_lock);
    return forget_folder_of(descriptor);
}

/* A memfd is open for writing. Opened again through /proc, it answers every call as a read-only file does. A FILE
 * refuses to write by itself, which saves that step. */
static int open_own_copy(const tree_node *file, int flags, int is_for_stdio) {
    const int memfd = copy_to_memfd(file, flags & O_CLOEXEC ? MEMFD_CLOEXEC : 0);
    descriptor_link link_path;
    int reader = -1, is_moved;
    if (memfd < 0) return -1;
    if (!is_for_stdio) reader = REAL(openat)(AT_FDCWD, link_to(memfd, link_path), O_CLOEXEC | (flags & READER_FLAGS));
    if (reader < 0) return seal(memfd) && lseek(memfd, 0, SEEK_SET) == 0 ? memfd : close_and_fail(memfd);
    /* open gives the lowest free number, and programs rely on that. */
    is_moved = REAL(dup3)(reader, memfd, flags & O_CLOEXEC) >= 0;
    close(reader);
    return is_moved ? memfd : close_and_fail(memfd);
}

/* errno stays as it is after a success. */
static int open_copy(const tree_node *file, int flags, int is_for_stdio) {
    const int cause = errno;
    const int descriptor =
        file->file.size >= LARGE_FILE ? open_shared_copy(file, flags) : open_own_copy(file, flags, is_for_stdio);
    if (descriptor >= 0) errno = cause;
    return descriptor;
}

/* Puts a packed file of a relative mount on the disk, where it can be changed. Others see all of it or nothing. */
SLOW_PATH int copy_to_disk(place *where) {
    const char *path = where->path.text;
    char draft[PATH_MAX], name[32];
    int descriptor, is_there, cause;
    snprintf(name, sizeof name, ".ingrain-%ld", (long)syscall(SYS_gettid));
    if (!join(draft, path, parent_size(path, where->path.size), name)) return fail(ENAMETOOLONG) == 0;
    if (!provide_folder(where)) return 0;
    REAL(unlink)(draft);
    descriptor = REAL(openat)(AT_FDCWD, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                              is_executable(&where->node) ? 0777 : 0666);
    if (descriptor < 0) return 0;
    is_there = write_contents(&where->node, descriptor) ? close(descriptor) == 0 : close_and_fail(descriptor) == 0;
    /* A link keeps what another process has just saved, but not every file system has links. */
    is_there = is_there && (REAL(linkat)(AT_FDCWD, draft, AT_FDCWD, path, 0) == 0 || errno == EEXIST ||
                            REAL(renameat)(AT_FDCWD, draft, AT_FDCWD, path) == 0);
    cause = errno;
    REAL(unlink)(draft);
    errno = cause;
    reroute(where);
    return is_there;
}

/* A part of a mapped copy. NULL if it lies outside, or is not aligned. */
UNUSED static const void *part_of_mapping(const void *bytes, size_t whole_size, uint64_t offset, uint64_t size,
                                          uint64_t alignment) {
    const int is_inside = offset <= whole_size && size <= whole_size - offset;
    return is_inside && offset % alignment == 0 ? (const char *)bytes + offset : NULL;
}
