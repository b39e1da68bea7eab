/* ---- Reading the disk on POSIX ---------------------------------------------------------------
 *
 * A path below a folder is clean, and empty for the folder itself. Only regular files and folders are found.
 */

#ifndef INGRAIN_WINDOWS_

#include <dirent.h>
#include <sys/mman.h>
#include <time.h>

#ifdef __APPLE__
#define MODIFIED_AT(info) ((info)->st_mtimespec)
#define CHANGED_AT(info) ((info)->st_ctimespec)
#else
#define MODIFIED_AT(info) ((info)->st_mtim)
#define CHANGED_AT(info) ((info)->st_ctim)
#endif

#define FDOPEN fdopen
#define SEEK_TO(descriptor, offset) lseek(descriptor, (off_t)(offset), SEEK_SET)

/* It wraps round for a time that is centuries away. */
static int64_t nanoseconds(struct timespec time) {
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

/* The time that an edit made now would get, at the earliest. */
static int64_t file_clock(void) {
    struct timespec now = {0, 0};
#ifdef CLOCK_REALTIME_COARSE
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
#else
    clock_gettime(CLOCK_REALTIME, &now);
#endif
    return nanoseconds(now);
}

static void sleep_a_millisecond(void) {
    struct timespec span = {0, NANOSECONDS_PER_MILLISECOND};
    nanosleep(&span, NULL);
}

/* On the heap; or NULL and errno. Links stay unresolved, so that one can be pointed elsewhere later. */
static char *absolute_path(const char *path) {
    char *here, *absolute;
    if (path[0] == '/') return join_path("", path);
    here = realpath(".", NULL);
    absolute = here ? join_path(here, path) : NULL;
    free_keeping_errno(here);
    return absolute;
}

static ingrain_status stat_in(const disk_folder *top, int parent, const char *name, disk_info *info) {
    struct stat found;
    if (fstatat(parent, name, &found, top->follows_links ? 0 : AT_SYMLINK_NOFOLLOW) != 0) return lookup_error();
    if (!S_ISREG(found.st_mode) && !S_ISDIR(found.st_mode)) return INGRAIN_NOT_FOUND;
    info->is_folder = S_ISDIR(found.st_mode);
    info->size = (uint64_t)found.st_size;
    /* A tool can put the modification time back, but not this one. */
    info->changed_at = nanoseconds(CHANGED_AT(&found));
    info->stamp = ingrain_mix_(ingrain_mix_(info->size, 0), (uint64_t)found.st_ino);
    info->stamp = ingrain_mix_(info->stamp, (uint64_t)nanoseconds(MODIFIED_AT(&found)));
    info->stamp = ingrain_mix_(info->stamp, (uint64_t)info->changed_at);
    return INGRAIN_OK;
}

static ingrain_status stat_on_disk(const disk_folder *top, char *path, disk_info *info) {
    const char *name;
    int parent = ingrain_open_parent_(top->path, top->follows_links, path, &name);
    ingrain_status status;
    if (parent < 0) return lookup_error();
    status = stat_in(top, parent, name, info);
    ingrain_close_keeping_errno_(parent);
    return status;
}

static ingrain_status list_on_disk(const disk_folder *top, char *path, name_visitor visit, void *context) {
    int descriptor = ingrain_open_below_(top->path, top->follows_links, path), cause;
    DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
    ingrain_status status = INGRAIN_OK;
    if (!folder) {
        if (descriptor >= 0) ingrain_close_keeping_errno_(descriptor);
        return lookup_error();
    }
    while (status == INGRAIN_OK) {
        const struct dirent *entry;
        disk_info info;
        errno = 0;
        entry = readdir(folder);
        if (!entry) {
            if (errno != 0) status = system_error();
            break;
        }
        /* What cannot be looked at is left out, such as a link that leads nowhere. */
        if (!is_dot_or_dot_dot(entry->d_name) && stat_in(top, descriptor, entry->d_name, &info) == INGRAIN_OK)
            status = visit(context, entry->d_name, strlen(entry->d_name), info.is_folder);
    }
    cause = errno;
    closedir(folder);
    errno = cause;
    return status;
}

/* Follows links, since the program itself named the path. */
static ingrain_status is_folder_on_disk(const char *path, int *is_folder) {
    struct stat found;
    if (stat(path, &found) != 0) return lookup_error();
    *is_folder = S_ISDIR(found.st_mode);
    return *is_folder || S_ISREG(found.st_mode) ? INGRAIN_OK : INGRAIN_NOT_A_BUNDLE;
}

/* Nothing can keep a writer out of a mapped file, so one of up to 16 MiB is copied. */
static ingrain_status map_descriptor(int descriptor, file_mapping *mapping) {
    struct stat found;
    ingrain_status status;
    size_t got;
    if (fstat(descriptor, &found) != 0) return system_error();
    if (found.st_size == 0) return INGRAIN_NOT_A_BUNDLE;
    mapping->size = (size_t)found.st_size;
    if (mapping->size != (uint64_t)found.st_size) return INGRAIN_NO_MEMORY;
    if (mapping->size > (size_t)16 << 20) {
        mapping->bytes = mmap(NULL, mapping->size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        return mapping->bytes == MAP_FAILED ? system_error() : INGRAIN_OK;
    }
    mapping->bytes = mmap(NULL, mapping->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (mapping->bytes == MAP_FAILED) return system_error();
    status = ingrain_read_fully_(descriptor, mapping->bytes, mapping->size, &got) ? INGRAIN_OK : system_error();
    if (status == INGRAIN_OK && got < mapping->size) status = INGRAIN_DAMAGED;
    if (status != INGRAIN_OK) munmap(mapping->bytes, mapping->size);
    return status;
}

static ingrain_status map_file(const char *path, file_mapping *mapping) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    ingrain_status status;
    if (descriptor < 0) return lookup_error();
    status = map_descriptor(descriptor, mapping);
    ingrain_close_keeping_errno_(descriptor);
    return status;
}

static void unmap_file(const file_mapping *mapping) { munmap(mapping->bytes, mapping->size); }

#endif
