/* ---- Finding packed code, and giving it a descriptor ------------------------------------------ */

#ifdef INGRAIN_WRAP_LOADS

#include <sys/resource.h>
#include <sys/syscall.h>

/* The value of MFD_CLOEXEC, which older headers lack. */
enum { MEMFD_CLOEXEC = 1 };

static const char *own_folder = OWN_FOLDER;

static const char *path_of_file(const char *file) {
    const char *rest = after(ROOT_SUBTREE "/", file);
    return rest ? concatenate("/", rest, "") : concatenate(own_folder, "/", file);
}

static const char *file_of_path(const char *path) {
    const char *rest = after(own_folder, path);
    return rest && *rest == '/' ? rest + 1 : concatenate(ROOT_SUBTREE, path, "");
}

static const char *read_packed_link(const char *path) { return ingrain_link_(app, file_of_path(path)); }

/* The file in the bundle that an absolute path leads to, or NULL. */
static const char *find_packed(const char *path) {
    ingrain_file found;
    char *resolved = path[0] == '/' ? follow_links(path, read_packed_link) : NULL;
    const ingrain_status status = resolved ? ingrain_find(app, file_of_path(resolved), &found) : INGRAIN_NOT_FOUND;
    free(resolved);
    if (status == INGRAIN_NOT_FOUND) return NULL;
    if (status != INGRAIN_OK && status != INGRAIN_COMPRESSED) stop(path, ": ", ingrain_status_text(status), NULL);
    return found.path;
}

static size_t size_of_file(const char *file) {
    ingrain_file found;
    const ingrain_status status = ingrain_find(app, file, &found);
    if (status != INGRAIN_OK && status != INGRAIN_COMPRESSED) stop(file, ": ", ingrain_status_text(status), NULL);
    return found.size;
}

/* The limit holds for a memfd too, and a write past it would end the process with SIGXFSZ. */
static int is_over_size_limit(size_t size) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur;
}

/* A private copy, which may be changed. */
static int copy_to_memory(const char *file) {
    if (is_over_size_limit(size_of_file(file))) stop(file, " is larger than `ulimit -f` allows", NULL);
    const int memfd = (int)syscall(SYS_memfd_create, file_name(file), MEMFD_CLOEXEC);
    const ingrain_status status = memfd < 0 ? INGRAIN_IO_ERROR : copy_packed(app, file, memfd);
    if (status == INGRAIN_OK) return memfd;
    stop("cannot load ", file, ": ", status == INGRAIN_IO_ERROR ? strerror(errno) : ingrain_status_text(status), NULL);
}

/* Returns a descriptor, or -1. */
static int open_if_whole(const char *folder, const char *file) {
    char *path = concatenate(folder, "/", file);
    file_checker checker = {0};
    const int is_whole = move_checker_to_folder_of(&checker, path) && is_whole_file(&checker, path, size_of_file(file));
    const int descriptor = is_whole ? openat(checker.folder, file_name(path), O_RDONLY | O_CLOEXEC) : -1;
    close_checker(&checker);
    return descriptor;
}

/* Empty until a file is in the cache. */
static char cache_folder_path[PATH_MAX];

/* Returns a descriptor, or -1. Only the first file, and one that is not there yet, pay for a check of the cache. */
static int open_in_cache(const char *file) {
    char *const folder = cache_folder_path;
    static int is_unusable;
    if (is_unusable) return -1;
    const int descriptor = *folder ? open_if_whole(folder, file) : -1;
    if (descriptor >= 0) return descriptor;
    is_unusable = is_over_size_limit(size_of_file(file)) ||
                  ingrain_unpack_part_(app, manifest.name, file, folder, PATH_MAX) != INGRAIN_OK ||
                  !can_run_programs(folder);
    return is_unusable ? -1 : open_if_whole(folder, file);
}

/* Code in the cache is copied once, and its pages are shared between processes. */
static int open_code(const char *file) {
    const int descriptor = open_in_cache(file);
    return descriptor >= 0 ? descriptor : copy_to_memory(file);
}

#endif
