/* ---- opendir and scandir ---------------------------------------------------------------------
 *
 * A folder of the tree gives "." and "..", then the tree's names, then the disk's other names.
 */

/* A real DIR starts with a descriptor in glibc, which is never negative, and with a position in musl. */
#define MERGED_DIR_MARK UINT64_C(0x89696e6789696e89)

/* What a program takes for a DIR. */
typedef struct merged_dir {
    uint64_t mark;
    int descriptor;
    DIR *on_disk; /* NULL for a stand-in. */
    const known_folder *folder;
    ingrain_fs_listing packed;
    size_t next_name; /* Counting "." and "..". */
    long position;    /* How many entries have been given. */
    struct dirent entry;
} merged_dir;

static merged_dir *as_merged(DIR *dir) {
    uint64_t mark = 0;
    if (dir) memcpy(&mark, dir, sizeof mark);
    return mark == MERGED_DIR_MARK ? (merged_dir *)(void *)dir : NULL;
}

SLOW_PATH DIR *open_merged(int descriptor, const known_folder *folder) {
    ingrain_status status = INGRAIN_NO_MEMORY;
    merged_dir *dir;
    place where;
    if (resolve(AT_FDCWD, folder->path, &where) == ON_DISK) return REAL(fdopendir)(descriptor);
    dir = (merged_dir *)calloc(1, sizeof *dir);
    if (dir) status = ingrain_fs_list(LOAD(the_tree)->fs, where.key, &dir->packed);
    if (status != INGRAIN_OK) errno = status == INGRAIN_NO_MEMORY ? ENOMEM : EIO;
    if (status == INGRAIN_OK && !folder->is_stand_in) dir->on_disk = REAL(fdopendir)(descriptor);
    if (status != INGRAIN_OK || (!folder->is_stand_in && !dir->on_disk)) {
        if (dir) ingrain_fs_listing_close(&dir->packed);
        free(dir);
        return NULL;
    }
    dir->mark = MERGED_DIR_MARK;
    dir->descriptor = descriptor;
    dir->folder = folder;
    return (DIR *)(void *)dir;
}

WRAP(DIR *, fdopendir, (int descriptor)) {
    const known_folder *folder = descriptor < 0 ? NULL : folder_of(descriptor);
    return folder ? open_merged(descriptor, folder) : REAL(fdopendir)(descriptor);
}

static DIR *open_dir_at(int at, const char *path) {
    const int descriptor = open_at(at, path, O_RDONLY | O_DIRECTORY | O_NONBLOCK | O_CLOEXEC, 0);
    DIR *dir = descriptor < 0 ? NULL : wrap_fdopendir(descriptor);
    if (descriptor >= 0 && !dir) close_and_fail(descriptor);
    return dir;
}

WRAP(DIR *, opendir, (const char *path)) {
    DIR *dir;
    if (may_be_ours(AT_FDCWD, path)) return open_dir_at(AT_FDCWD, path);
    dir = REAL(opendir)(path);
    if (dir) set_folder_of(REAL(dirfd)(dir), NULL);
    return dir;
}

/* Returns whether a program could reach the name. */
SLOW_PATH int describe_entry(merged_dir *dir, const char *name) {
    const int cause = errno;
    char path[PATH_MAX];
    struct stat found;
    int is_there = strlen(name) <= NAME_MAX &&
                   snprintf(path, sizeof path, "%s/%s", dir->folder->path, name) < PATH_MAX &&
                   resolve_and_stat(AT_FDCWD, path, &found, AT_SYMLINK_NOFOLLOW) == 0;
    errno = cause;
    if (!is_there) return 0;
    dir->entry.d_ino = found.st_ino;
    dir->entry.d_type = (unsigned char)IFTODT(found.st_mode);
    dir->entry.d_off = dir->position + 1;
    dir->entry.d_reclen = sizeof dir->entry;
    memcpy(dir->entry.d_name, name, strlen(name) + 1);
    return 1;
}

static int compare_with_entry(const void *name, const void *entry) {
    return strcmp((const char *)name, ((const ingrain_fs_entry *)entry)->name);
}

static int was_given(const merged_dir *dir, const char *name) {
    const ingrain_fs_listing *packed = &dir->packed;
    if (is_dot(name, strlen(name)) || is_dot_dot(name, strlen(name))) return 1;
    return packed->count > 0 &&
           bsearch(name, packed->entries, packed->count, sizeof *packed->entries, compare_with_entry);
}

static struct dirent *read_merged(merged_dir *dir) {
    struct dirent *entry = NULL;
    while (!entry && dir->next_name < dir->packed.count + 2) {
        const size_t number = dir->next_name++;
        const char *name = number == 0 ? "." : number == 1 ? ".." : dir->packed.entries[number - 2].name;
        if (describe_entry(dir, name)) entry = &dir->entry;
    }
    if (!entry && dir->on_disk) {
        do entry = REAL(readdir)(dir->on_disk);
        while (entry && was_given(dir, entry->d_name));
    }
    if (entry) dir->position++;
    return entry;
}

static void seek_merged(merged_dir *dir, long position) {
    if (dir->on_disk) REAL(rewinddir)(dir->on_disk);
    dir->next_name = 0;
    dir->position = 0;
    while (dir->position < position && read_merged(dir)) continue;
}

WRAP(struct dirent *, readdir, (DIR *dir)) { return as_merged(dir) ? read_merged(as_merged(dir)) : REAL(readdir)(dir); }

/* An entry may be shorter than its struct. */
static size_t entry_size(const struct dirent *entry) {
    return offsetof(struct dirent, d_name) + strlen(entry->d_name) + 1;
}

WRAP(int, readdir_r, (DIR *dir, struct dirent *entry, struct dirent **result)) {
    const int cause = errno;
    int error;
    errno = 0;
    *result = wrap_readdir(dir);
    error = *result ? 0 : errno;
    errno = cause;
    if (*result) *result = (struct dirent *)memcpy(entry, *result, entry_size(*result));
    return error;
}

WRAP(int, dirfd, (DIR *dir)) { return as_merged(dir) ? as_merged(dir)->descriptor : REAL(dirfd)(dir); }

WRAP(long, telldir, (DIR *dir)) { return as_merged(dir) ? as_merged(dir)->position : REAL(telldir)(dir); }

WRAP(void, seekdir, (DIR *dir, long position)) {
    if (as_merged(dir))
        seek_merged(as_merged(dir), position);
    else
        REAL(seekdir)(dir, position);
}

WRAP(void, rewinddir, (DIR *dir)) {
    if (as_merged(dir))
        seek_merged(as_merged(dir), 0);
    else
        REAL(rewinddir)(dir);
}

WRAP(int, closedir, (DIR *dir)) {
    merged_dir *merged = as_merged(dir);
    int result;
    if (!merged) return REAL(closedir)(dir);
    set_folder_of(merged->descriptor, NULL);
    result = merged->on_disk ? REAL(closedir)(merged->on_disk) : close(merged->descriptor);
    ingrain_fs_listing_close(&merged->packed);
    free(merged);
    return result;
}

typedef int (*entry_filter)(const struct dirent *);
typedef int (*entry_order)(const struct dirent **, const struct dirent **);

/* Returns 0 or an errno. Either way the entries are the caller's to free. */
static int collect_entries(DIR *dir, entry_filter is_wanted, struct dirent ***entries, size_t *count) {
    size_t capacity = 0;
    for (;;) {
        struct dirent *entry, *copy;
        errno = 0;
        entry = wrap_readdir(dir);
        if (!entry) return errno;
        if (is_wanted && !is_wanted(entry)) continue;
        if (*count == capacity) {
            void *larger = realloc(*entries, (capacity = 2 * capacity + 16) * sizeof **entries);
            if (!larger) return ENOMEM;
            *entries = (struct dirent **)larger;
        }
        copy = (struct dirent *)calloc(1, sizeof *copy);
        if (!copy) return ENOMEM;
        (*entries)[(*count)++] = (struct dirent *)memcpy(copy, entry, entry_size(entry));
    }
}

static int scan_dir_at(int at, const char *path, struct dirent ***out, entry_filter is_wanted, entry_order order) {
    const int cause = errno;
    DIR *dir = open_dir_at(at, path);
    struct dirent **entries = NULL;
    size_t count = 0;
    int error;
    if (!dir) return -1;
    error = collect_entries(dir, is_wanted, &entries, &count);
    wrap_closedir(dir);
    if (error) {
        while (count > 0) free(entries[--count]);
        free(entries);
        return fail(error);
    }
    if (order && count > 0)
        qsort(entries, count, sizeof *entries, (int (*)(const void *, const void *))(void (*)(void))order);
    *out = entries;
    errno = cause;
    return (int)count;
}

WRAP_IF(int, scandir, (const char *path, struct dirent ***out, entry_filter is_wanted, entry_order order),
        (path, out, is_wanted, order), may_be_ours(AT_FDCWD, path)) {
    return scan_dir_at(AT_FDCWD, path, out, is_wanted, order);
}

#ifdef __GLIBC__
WRAP(struct dirent *, readdir64, (DIR *dir)) { return wrap_readdir(dir); }

WRAP(int, readdir64_r, (DIR *dir, struct dirent *entry, struct dirent **result)) {
    return wrap_readdir_r(dir, entry, result);
}

WRAP(int, scandir64, (const char *path, struct dirent ***out, entry_filter is_wanted, entry_order order)) {
    return wrap_scandir(path, out, is_wanted, order);
}

WRAP(int, scandirat, (int at, const char *path, struct dirent ***out, entry_filter is_wanted, entry_order order)) {
    return scan_dir_at(at, path, out, is_wanted, order);
}

WRAP(int, scandirat64, (int at, const char *path, struct dirent ***out, entry_filter is_wanted, entry_order order)) {
    return scan_dir_at(at, path, out, is_wanted, order);
}
#endif
