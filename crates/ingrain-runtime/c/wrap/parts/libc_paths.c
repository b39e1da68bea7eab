/* ---- Folders and paths ----------------------------------------------------------------------- */

typedef struct open_folder {
    long descriptor, next, size;
    char entries[4000];
} open_folder;

DIR *fdopendir(int descriptor) {
    open_folder *folder = calloc(1, sizeof *folder);
    if (folder) folder->descriptor = descriptor;
    return (DIR *)folder;
}

DIR *opendir(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return descriptor < 0 ? NULL : fdopendir(descriptor);
}

int dirfd(DIR *handle) { return (int)((open_folder *)handle)->descriptor; }

struct dirent *readdir(DIR *handle) {
    open_folder *folder = (open_folder *)handle;
    if (folder->next >= folder->size) {
        folder->next = 0;
        folder->size = CALL(getdents64, folder->descriptor, folder->entries, sizeof folder->entries);
        if (folder->size <= 0) return NULL;
    }
    struct dirent *entry = (struct dirent *)(folder->entries + folder->next);
    folder->next += entry->d_reclen;
    return entry;
}

int closedir(DIR *handle) {
    const int result = close(dirfd(handle));
    free(handle);
    return result;
}

char *follow_links(const char *path, const char *(*read_link)(const char *path)) {
    enum { MAX_LINKS = 40 };
    char done[PATH_MAX], steps[PATH_MAX], *result;
    size_t size = 0;
    int link_count = 0;
    while (*(path += strspn(path, "/"))) {
        const size_t name_size = strcspn(path, "/"), folder_size = size;
        const char *name = path, *target;
        path += name_size;
        if (name_size == 2 && name[0] == '.' && name[1] == '.')
            while (size > 0 && done[--size] != '/') continue;
        if (name_size <= 2 && strspn(name, ".") == name_size) continue;
        if (size + name_size + 2 > sizeof done) return errno = ENAMETOOLONG, NULL;
        done[size++] = '/';
        memcpy(done + size, name, name_size);
        done[size += name_size] = '\0';
        if (!(target = read_link(done))) continue;

        const size_t target_size = strlen(target), rest_size = strlen(path) + 1;
        if (++link_count > MAX_LINKS || target_size + rest_size > sizeof steps) return errno = ELOOP, NULL;
        memmove(steps + target_size, path, rest_size);
        path = memcpy(steps, target, target_size);
        size = *target == '/' ? 0 : folder_size;
    }
    if (size == 0) done[size++] = '/';
    return (result = malloc(size + 1)) ? memcpy(result, done, size) : NULL;
}

static const char *read_disks_link(const char *path) {
    static char target[PATH_MAX];
    const ssize_t size = readlink(path, target, sizeof target - 1);
    if (size >= 0) target[size] = '\0';
    return size >= 0 ? target : NULL;
}

/* Only for an absolute path, and a result on the heap. */
char *realpath(const char *path, char *unused) {
    (void)unused;
    if (*path != '/') return errno = EINVAL, NULL;
    return access(path, F_OK) == 0 ? follow_links(path, read_disks_link) : NULL;
}
