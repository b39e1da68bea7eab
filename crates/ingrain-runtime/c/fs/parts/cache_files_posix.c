/* ---- Locks and files in the cache on POSIX ---------------------------------------------------
 *
 * Locks are flock's, and lie on the folders themselves, which systemd-tmpfiles then spares too.
 */

#ifndef INGRAIN_WINDOWS_

#include <sys/file.h>

typedef int folder_lock;

/* A folder or pin file on which this process keeps a shared lock. */
typedef struct held_lock {
    struct held_lock *next;
    dev_t device;
    ino_t inode;
    int descriptor; /* -1 if a mapping keeps the lock. */
} held_lock;

static held_lock *held_locks;

/* Returns a descriptor, or -1. */
static int open_locked(const char *path, int flags, int operation) {
    int descriptor = open(path, O_RDONLY | O_NOFOLLOW | flags, 0400);
    while (descriptor >= 0 && flock(descriptor, operation) != 0) {
        if (errno == EINTR) continue;
        ingrain_close_keeping_errno_(descriptor);
        return -1;
    }
    return descriptor;
}

/* Waits for other threads and processes. */
static int lock_folder(const char *path, folder_lock *lock) {
    *lock = open_locked(path, O_DIRECTORY | O_CLOEXEC, LOCK_EX);
    return *lock >= 0;
}

/* Closing alone would leave the lock to a child that another thread has just forked. */
static void unlock_folder(folder_lock lock) {
    int cause = errno;
    flock(lock, LOCK_UN);
    close(lock);
    errno = cause;
}

static int is_lock_on(const held_lock *held, const struct stat *file) {
    return held->device == file->st_dev && held->inode == file->st_ino;
}

/* The program may have closed a descriptor since, or used its number again. */
static int is_held(const char *path) {
    const held_lock *held = __atomic_load_n(&held_locks, __ATOMIC_ACQUIRE);
    struct stat wanted, found;
    if (stat(path, &wanted) != 0) return 0;
    for (; held; held = held->next)
        if (is_lock_on(held, &wanted) &&
            (held->descriptor < 0 || (fstat(held->descriptor, &found) == 0 && is_lock_on(held, &found))))
            return 1;
    return 0;
}

/* On Linux a mapping keeps a file's lock, as a descriptor does. A folder cannot be mapped. */
static int hold_lock(const char *path, int by_mapping) {
    struct stat found;
    held_lock *held;
    int descriptor;
    if (is_held(path)) return 1;
    descriptor = open_locked(path, by_mapping ? O_CREAT | O_CLOEXEC : O_DIRECTORY, LOCK_SH);
    if (descriptor < 0) return 0;
    held = fstat(descriptor, &found) == 0 ? (held_lock *)malloc(sizeof *held) : NULL;
    if (!held || (by_mapping && mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, descriptor, 0) == MAP_FAILED)) {
        free_keeping_errno(held);
        ingrain_close_keeping_errno_(descriptor);
        return 0;
    }
    if (by_mapping) close(descriptor);
    held->device = found.st_dev;
    held->inode = found.st_ino;
    held->descriptor = by_mapping ? -1 : descriptor;
    held->next = __atomic_load_n(&held_locks, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&held_locks, &held->next, held, 1, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
    return 1;
}

/* Marks the folder as in use until the process ends. The pin's lock lasts even if a daemon closes every descriptor.
 * The folder's lock passes through exec, since a child may be the folder's real user. */
static int hold_folder(const char *path, const char *pin, int is_for_children) {
    int is_pinned = 0;
#ifdef __linux__
    is_pinned = hold_lock(pin, 1);
#endif
    (void)pin;
    utimensat(AT_FDCWD, path, NULL, 0);
    return (is_pinned && !is_for_children) || hold_lock(path, 0);
}

static int is_unlocked(const char *path) {
    int descriptor = open_locked(path, O_CLOEXEC, LOCK_EX | LOCK_NB);
    if (descriptor >= 0) unlock_folder(descriptor);
    return descriptor >= 0 || errno == ENOENT;
}

/* A program that was started from the folder may have no lock on it. Only Linux lists the running programs so. */
static int has_running_program(const char *folder) {
    const size_t size = strlen(folder);
    char *program = (char *)malloc(size + 1);
    DIR *processes = program ? opendir("/proc") : NULL;
    const struct dirent *entry;
    int is_running = 0;
    while (processes && !is_running && (entry = readdir(processes)) != NULL) {
        char *link = join_path(entry->d_name, "exe");
        is_running = link && readlinkat(dirfd(processes), link, program, size + 1) > (ssize_t)size &&
                     memcmp(program, folder, size) == 0 && program[size] == '/';
        free(link);
    }
    if (processes) closedir(processes);
    free(program);
    return is_running;
}

/* A file replaces a file. */
static int move_path(const char *from, const char *to) { return rename(from, to) == 0; }

/* Fails while any process holds the folder. */
static int move_unheld(const char *from, const char *pin, const char *to) {
    return is_unlocked(from) && is_unlocked(pin) && !has_running_program(from) && move_path(from, to);
}

/* Every start of the program checks every file. With their folder open, the kernel looks up one name for each. */
typedef struct file_checker {
    int is_open, folder;
    uid_t user;
} file_checker;

static void close_checker(file_checker *checker) {
    if (checker->is_open) ingrain_close_keeping_errno_(checker->folder);
}

static int move_checker_to_folder_of(file_checker *checker, char *path) {
    char *slash = strrchr(path, '/');
    close_checker(checker);
    *slash = '\0';
    checker->folder = open(path, INGRAIN_OPEN_FOLDER_);
    *slash = '/';
    checker->user = geteuid();
    checker->is_open = checker->folder >= 0;
    return checker->is_open;
}

/* Interception replaces the seal by a time in 1970, which tells it which packed file this is. */
static int is_sealed(const struct stat *found) {
    return nanoseconds(MODIFIED_AT(found)) % NANOSECONDS_PER_MINUTE == 0 ||
           (uint64_t)found->st_mtime <= INGRAIN_POSITION_MASK_;
}

static int is_whole_file(const file_checker *checker, const char *path, uint64_t size) {
    struct stat found;
    return fstatat(checker->folder, strrchr(path, '/') + 1, &found, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISREG(found.st_mode) && is_private(&found, checker->user) && (uint64_t)found.st_size == size &&
           is_sealed(&found);
}

/* Returns a descriptor, or -1. */
static int create_file(const char *path) { return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0400); }

/* A file system that cannot set the time only makes the next start write the file again. */
static void seal_file(int descriptor) {
    const time_t now = time(NULL);
    const struct timespec times[2] = {{now, 0}, {now - now % 60, 0}};
    futimens(descriptor, times);
}

/* EINVAL means that the file system has nothing to sync. */
static int sync_file(int descriptor) { return fsync(descriptor) == 0 || errno == EINVAL; }

/* For 1,000 files, syncfs takes a tenth of the time of an fsync each. But it waits for other programs' data too. */
#if defined(__linux__) && !defined(__ANDROID__)
#define MOST_FILES_SYNCED_SINGLY 16
#define HAS_SYNCFS
#else
#define MOST_FILES_SYNCED_SINGLY SIZE_MAX
#endif

/* Brings to the disk whatever sync_file has not, of `count` new files in the folder. */
static int finish_syncing(const char *path, size_t count) {
    int descriptor = open(path, INGRAIN_OPEN_FOLDER_), is_synced = descriptor >= 0;
#ifdef HAS_SYNCFS
    if (is_synced && count > MOST_FILES_SYNCED_SINGLY) is_synced = syncfs(descriptor) == 0;
#elif defined(F_FULLFSYNC)
    /* On macOS, fsync leaves the data in the drive's own cache. */
    if (is_synced && count > 0) fcntl(descriptor, F_FULLFSYNC);
#else
    (void)count;
#endif
    if (descriptor >= 0) ingrain_close_keeping_errno_(descriptor);
    return is_synced;
}

static int make_executable(const char *path) {
    struct stat found;
    return stat(path, &found) == 0 && (found.st_mode & S_IXUSR || chmod(path, 0500) == 0);
}

/* Removes what it can, and follows no link. */
static void remove_tree(const char *path) {
    int descriptor = unlink(path) == 0 ? -1 : open(path, INGRAIN_OPEN_FOLDER_ | O_NOFOLLOW);
    DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
    const struct dirent *entry;
    if (!folder) {
        if (descriptor >= 0) close(descriptor);
        return;
    }
    while ((entry = readdir(folder)) != NULL) {
        char *inner = is_dot_or_dot_dot(entry->d_name) ? NULL : join_path(path, entry->d_name);
        if (inner) remove_tree(inner);
        free(inner);
    }
    closedir(folder);
    rmdir(path);
}

#endif
