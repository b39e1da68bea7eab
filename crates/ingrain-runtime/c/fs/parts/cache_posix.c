/* ---- The cache folder on POSIX ---------------------------------------------------------------
 *
 * Paths are absolute. A function that returns an int returns whether it succeeded, and otherwise sets errno.
 * Locks are flock's, and lie on the folders themselves, so there is no lock file for a cleaner to remove.
 */

#ifndef INGRAIN_WINDOWS_

#include <sys/file.h>

typedef int folder_lock;

/* A folder that this process keeps from being removed. */
typedef struct held_folder {
    struct held_folder *next;
    int descriptor;
} held_folder;

static held_folder *held_folders;

static int make_folder(const char *path) { return mkdir(path, 0700) == 0 || errno == EEXIST; }

static int is_private(const struct stat *found, uid_t user) {
    return found->st_uid == user && !(found->st_mode & (S_IWGRP | S_IWOTH));
}

/* A link is refused too. */
static int check_private_folder(const char *path) {
    struct stat found;
    if (lstat(path, &found) != 0) return 0;
    errno = S_ISREG(found.st_mode) ? ENOTDIR : EACCES;
    return S_ISDIR(found.st_mode) && is_private(&found, geteuid());
}

/* Checks that no other user can rename what we put in the folder. In a sticky one, such as /tmp, none can. */
static int check_ancestor(const char *path) {
    struct stat found;
    if (stat(path, &found) != 0) return 0;
    errno = EACCES;
    return (found.st_uid == 0 || found.st_uid == geteuid()) &&
           (!(found.st_mode & (S_IWGRP | S_IWOTH)) || found.st_mode & S_ISVTX);
}

/* Whoever starts a setuid program chooses its environment. */
static const char *absolute_variable(const char *name) {
    const char *value = getuid() == geteuid() && getgid() == getegid() ? getenv(name) : NULL;
    return value && value[0] == '/' ? value : NULL;
}

/* Made if need be, and with no link in its path. On the heap; or NULL and errno. */
static char *cache_folder(void) {
#ifdef __APPLE__
    const char *const in_home = "Library/Caches";
#else
    const char *const in_home = ".cache";
#endif
    const char *chosen = absolute_variable("XDG_CACHE_HOME"), *home = absolute_variable("HOME");
    char *named, *resolved = NULL;
    errno = ENOENT;
    named = chosen ? join_path("", chosen) : home ? join_path(home, in_home) : NULL;
    if (named && for_each_parent(named, 1, make_folder) && make_folder(named)) resolved = realpath(named, NULL);
    free_keeping_errno(named);
    if (!resolved || (for_each_parent(resolved, 1, check_ancestor) && check_ancestor(resolved))) return resolved;
    free_keeping_errno(resolved);
    return NULL;
}

/* Returns a descriptor, or -1. */
static int open_locked(const char *path, int flags, int operation) {
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | flags);
    while (descriptor >= 0 && flock(descriptor, operation) != 0) {
        if (errno == EINTR) continue;
        close_keeping_errno(descriptor);
        return -1;
    }
    return descriptor;
}

/* Waits for other threads and processes. */
static int lock_folder(const char *path, folder_lock *lock) {
    *lock = open_locked(path, O_CLOEXEC, LOCK_EX);
    return *lock >= 0;
}

/* Closing alone would leave the lock to a child that another thread has just forked. */
static void unlock_folder(folder_lock lock) {
    int cause = errno;
    flock(lock, LOCK_UN);
    close(lock);
    errno = cause;
}

static int is_held(const char *path) {
    const held_folder *held = __atomic_load_n(&held_folders, __ATOMIC_ACQUIRE);
    struct stat wanted, found;
    if (stat(path, &wanted) != 0) return 0;
    for (; held; held = held->next)
        if (fstat(held->descriptor, &found) == 0 && found.st_dev == wanted.st_dev && found.st_ino == wanted.st_ino)
            return 1;
    return 0;
}

/* Marks the folder as in use until the process ends. The descriptor survives exec, since a child, or a program
 * that replaces this one, may be the folder's real user. */
static int hold_folder(const char *path) {
    held_folder *held;
    utimensat(AT_FDCWD, path, NULL, 0);
    if (is_held(path)) return 1;
    held = (held_folder *)malloc(sizeof *held);
    if (!held) return 0;
    held->descriptor = open_locked(path, 0, LOCK_SH);
    if (held->descriptor < 0) {
        free_keeping_errno(held);
        return 0;
    }
    held->next = __atomic_load_n(&held_folders, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&held_folders, &held->next, held, 1, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
    return 1;
}

/* Fails while any process holds the folder. */
static int rename_unheld(const char *from, const char *to) {
    int descriptor = open_locked(from, O_CLOEXEC, LOCK_EX | LOCK_NB), is_renamed;
    if (descriptor < 0) return 0;
    is_renamed = rename(from, to) == 0;
    unlock_folder(descriptor);
    return is_renamed;
}

/* Every start of the program checks every file. With their folder open, the kernel looks up one name for each. */
typedef struct file_checker {
    int is_open, folder;
    uid_t user;
} file_checker;

static void close_checker(file_checker *checker) {
    if (checker->is_open) close_keeping_errno(checker->folder);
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

static int is_whole_file(const file_checker *checker, const char *path, uint64_t size) {
    struct stat found;
    return fstatat(checker->folder, strrchr(path, '/') + 1, &found, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISREG(found.st_mode) && is_private(&found, checker->user) && (uint64_t)found.st_size == size;
}

/* Returns a descriptor, or -1. The file is read-only, since an edit that kept its size would go unnoticed. */
static int create_file(const char *path) { return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0400); }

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
