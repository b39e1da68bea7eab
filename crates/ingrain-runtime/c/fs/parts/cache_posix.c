/* ---- Finding a private cache folder on POSIX -------------------------------------------------
 *
 * Paths are absolute. A function that returns an int returns whether it succeeded, and otherwise sets errno.
 */

#ifndef INGRAIN_WINDOWS_

#include <sys/statvfs.h>
#ifdef __linux__
#include <sys/auxv.h>
#endif

/* In a Linux user namespace, this id stands for every user that is not mapped, root included. */
#define OVERFLOW_USER 65534

#ifdef __APPLE__
#define CACHE_IN_HOME "Library/Caches"
#else
#define CACHE_IN_HOME ".cache"
#endif

/* Where a cache may be, the best first: at `path` below the folder that `variable` names, if there is a variable. */
static const struct cache_place {
    const char *variable, *path;
    int is_temporary; /* Other users may share it, so the cache is a private folder inside. */
} cache_places[] = {
    {"XDG_CACHE_HOME", "", 0}, {"HOME", CACHE_IN_HOME, 0}, {"TMPDIR", "", 1},     {NULL, "/var/tmp", 1},
    {NULL, "/tmp", 1},         {"XDG_RUNTIME_DIR", "", 1}, {NULL, "/dev/shm", 1},
};

enum { CACHE_PLACE_COUNT = sizeof cache_places / sizeof *cache_places };

static int make_folder(const char *path) { return mkdir(path, 0700) == 0 || errno == EEXIST; }

static int is_private(const struct stat *found, uid_t user) {
    return found->st_uid == user && !(found->st_mode & (S_IWGRP | S_IWOTH));
}

static int is_own_folder(const char *path, const struct stat *found) {
#ifdef O_NOATIME
    /* If this user is not mapped either, the ids tell nothing. But only the owner may open with O_NOATIME. */
    if (found->st_uid == OVERFLOW_USER) {
        int descriptor = open(path, INGRAIN_OPEN_FOLDER_ | O_NOATIME);
        if (descriptor < 0) return 0;
        close(descriptor);
    }
#endif
    return path && found->st_uid == geteuid();
}

/* A link is refused too. */
static int check_private_folder(const char *path) {
    struct stat found;
    if (lstat(path, &found) != 0) return 0;
    if (S_ISDIR(found.st_mode) && is_private(&found, found.st_uid) && is_own_folder(path, &found)) return 1;
    errno = S_ISREG(found.st_mode) ? ENOTDIR : EACCES;
    return 0;
}

/* A user namespace hides root's id, so there only the folders that root owns on every system count. */
static int is_roots_folder(const char *path, const struct stat *found) {
    static const char *const system_folders[] = {"/home", "/var", "/var/home", "/var/tmp", "/tmp",
                                                 "/run",  "/dev", "/run/user", "/dev/shm"};
    size_t at;
    for (at = 0; found->st_uid == OVERFLOW_USER && at < sizeof system_folders / sizeof *system_folders; at++)
        if (strcmp(path, system_folders[at]) == 0) return 1;
    return found->st_uid == 0;
}

/* Checks that no other user can rename what we put in the folder. In a sticky one, such as /tmp, none can. */
static int check_ancestor(const char *path) {
    struct stat found;
    int has_trusted_owner;
    if (stat(path, &found) != 0) return 0;
    has_trusted_owner = is_roots_folder(path, &found) || is_own_folder(path, &found);
    errno = EACCES;
    return has_trusted_owner && (!(found.st_mode & (S_IWGRP | S_IWOTH)) || found.st_mode & S_ISVTX);
}

/* As mkdir -p, but it makes nothing in another user's folder, which HOME may name under sudo. */
static int make_folders(char *path) {
    char *slash = strrchr(path, '/');
    int has_parent = 1;
    if (access(path, F_OK) == 0) return 1;
    if (slash > path) {
        *slash = '\0';
        has_parent = make_folders(path) && check_ancestor(path);
        *slash = '/';
    }
    return has_parent && make_folder(path);
}

typedef struct own_folder_search {
    disk_folder shared;
    char name[48];
    char *found;
} own_folder_search;

static ingrain_status stop_at_own_folder(void *context, const char *name, size_t name_size, int is_folder) {
    own_folder_search *search = (own_folder_search *)context;
    const size_t size = strlen(search->name);
    if (!is_folder || name_size <= size || memcmp(name, search->name, size) != 0) return INGRAIN_OK;
    search->found = join_path(search->shared.path, name);
    if (search->found && check_private_folder(search->found)) return INGRAIN_END;
    free(search->found);
    search->found = NULL;
    return INGRAIN_OK;
}

/* SHARED/ingrain-UID, on the heap; or NULL and errno. If another user has taken that name, it gains a suffix. */
static char *own_folder_in(char *shared) {
    own_folder_search search = {{shared, 0}, "", NULL};
    char top[1] = "", *path;
    const int size = snprintf(search.name, sizeof search.name, "ingrain-%lu", (unsigned long)geteuid());
    path = join_path(shared, search.name);
    if (!path || (make_folder(path) && check_private_folder(path))) return path;
    free(path);

    memcpy(search.name + size, "-", sizeof "-");
    if (list_on_disk(&search.shared, top, stop_at_own_folder, &search) != INGRAIN_OK) return search.found;
    snprintf(search.name + size, sizeof search.name - (size_t)size, "-%llx",
             (unsigned long long)ingrain_mix_((uint64_t)file_clock(), (uint64_t)(uintptr_t)&search));
    path = join_path(shared, search.name);
    if (!path || (make_folder(path) && check_private_folder(path))) return path;
    free_keeping_errno(path);
    return NULL;
}

/* Whoever starts a setuid program chooses its environment. With setgid or capabilities, they own its files too. */
static int is_privileged(void) {
#ifdef __linux__
    if (getauxval(AT_SECURE)) return 1;
#endif
    return getuid() != geteuid() || getgid() != getegid();
}

/* The cache at one of the places, made if need be, and with no link in its path. On the heap; or NULL and errno. */
static char *cache_folder(int place_number) {
    const struct cache_place *place = &cache_places[place_number];
    const char *start = place->variable ? getenv(place->variable) : "";
    char *named, *resolved = NULL, *cache = NULL;
    if (is_privileged() || !start || (place->variable && start[0] != '/')) {
        errno = ENOENT;
        return NULL;
    }
    named = join_path(start, place->path);
    if (named && (place->is_temporary || make_folders(named))) resolved = realpath(named, NULL);
    if (resolved && for_each_parent(resolved, 1, check_ancestor) && check_ancestor(resolved))
        cache = place->is_temporary ? own_folder_in(resolved) : join_path("", resolved);
    free_keeping_errno(named);
    free_keeping_errno(resolved);
    return cache;
}

static int can_run_programs(const char *folder) {
    struct statvfs found;
    if (statvfs(folder, &found) != 0) return 1;
#ifdef ST_NOEXEC
    if (found.f_flag & ST_NOEXEC) return 0;
#endif
    return 1;
}

#endif
