/* ---- opendir ---------------------------------------------------------------------------------
 *
 * A folder of the tree gives "." and "..", then the tree's names, then the disk's other names.
 */

/* A real DIR starts with a descriptor in glibc, which is never negative, and with a position in musl. */
#define MERGED_DIR_MARK UINT64_C(0x89696e6789696e89)

/* What a program takes for a DIR. */
typedef struct merged_dir {
    uint64_t mark;
    int descriptor; /* A stand-in's is -1 until the program asks for it. */
    DIR *on_disk;   /* NULL for a stand-in. */
    const char *path;
    name_list packed;
    size_t next_name; /* Counting "." and "..". */
    long position;    /* How many entries have been given. */
    struct dirent entry;
} merged_dir;

static merged_dir *as_merged(DIR *dir) {
    uint64_t mark = 0;
    if (dir) memcpy(&mark, dir, sizeof mark);
#ifdef HAS_MEMORY_SANITIZER
    __msan_unpoison(&mark, sizeof mark); /* The C library has written a real DIR. */
#endif
    return mark == MERGED_DIR_MARK ? (merged_dir *)(void *)dir : NULL;
}

static DIR *open_merged(const place *where, int descriptor, int is_stand_in) {
    merged_dir *dir = (merged_dir *)calloc(1, sizeof *dir);
    if (!dir) return NULL;
    dir->mark = MERGED_DIR_MARK;
    dir->descriptor = descriptor;
    dir->path = lasting_text(where->path.text);
    if (dir->path && list_names(where, &dir->packed) && (is_stand_in || (dir->on_disk = REAL(fdopendir)(descriptor))))
        return (DIR *)(void *)dir;
    free(dir->packed.names);
    free(dir);
    return NULL;
}

SLOW_PATH DIR *open_known_folder(int descriptor, known_folder folder) {
    place where;
    locate(AT_FDCWD, folder.path, FOLLOW, &where);
    if (where.kind != PACKED_FOLDER && where.kind != PARENT_FOLDER) return REAL(fdopendir)(descriptor);
    return open_merged(&where, descriptor, folder.is_stand_in);
}

WRAP(DIR *, fdopendir, (int descriptor)) {
    const known_folder folder = descriptor < 0 ? no_folder : folder_of(descriptor);
    return folder.path ? open_known_folder(descriptor, folder) : REAL(fdopendir)(descriptor);
}

SLOW_PATH DIR *open_dir_at(int at, const char *path) {
    struct stat found;
    place where;
    int descriptor;
    DIR *dir;
    resolve(at, path, FOLLOW, &where);
    if (is_only_packed(&where, &found, 0) > 0 && S_ISDIR(found.st_mode)) return open_merged(&where, -1, 1);
    descriptor = open_place(&where, O_RDONLY | O_DIRECTORY | O_NONBLOCK | O_CLOEXEC, 0, 0);
    if (descriptor < 0) return NULL;
    dir = where.kind == ON_DISK ? REAL(fdopendir)(descriptor) : open_merged(&where, descriptor, 0);
    if (!dir) close_and_fail(descriptor);
    return dir;
}

static DIR *real_opendir_of(const char *path) {
    DIR *dir = REAL(opendir)(path);
    if (dir) forget_folder_of(REAL(dirfd)(dir));
    return dir;
}

WRAP(DIR *, opendir, (const char *path)) {
    RETURN_FILTERED(DIR *, may_be_ours, AT_FDCWD, NULL, real_opendir_of(path), open_dir_at(AT_FDCWD, path));
}

/* Returns whether a program could reach the name. */
SLOW_PATH int describe_entry(merged_dir *dir, listed_name name) {
    const int cause = errno;
    char path[PATH_MAX];
    struct stat found;
    place where;
    int is_there;
    if (name.size > NAME_MAX) return 0;
    memcpy(dir->entry.d_name, name.text, name.size);
    dir->entry.d_name[name.size] = '\0';
    if (!join(path, dir->path, strlen(dir->path), dir->entry.d_name)) return 0;
    follow_path(AT_FDCWD, path, NO_FOLLOW, 0, &where);
    is_there = stat_place(&where, &found, AT_SYMLINK_NOFOLLOW) == 0;
    errno = cause;
    if (!is_there) return 0;
    dir->entry.d_ino = found.st_ino;
    dir->entry.d_type = (unsigned char)IFTODT(found.st_mode);
    dir->entry.d_off = dir->position + 1;
    dir->entry.d_reclen = sizeof dir->entry;
    return 1;
}

static int was_given(const merged_dir *dir, const char *text) {
    const listed_name name = {text, strlen(text)};
    if (is_dot(text, name.size) || is_dot_dot(text, name.size)) return 1;
    return dir->packed.count > 0 && bsearch(&name, dir->packed.names, dir->packed.count, sizeof name, compare_names);
}

static struct dirent *read_merged(merged_dir *dir) {
    struct dirent *entry = NULL;
    while (!entry && dir->next_name < dir->packed.count + 2) {
        const size_t number = dir->next_name++;
        const listed_name dots = {"..", number + 1};
        if (describe_entry(dir, number < 2 ? dots : dir->packed.names[number - 2])) entry = &dir->entry;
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

WRAP(int, dirfd, (DIR *dir)) {
    merged_dir *merged = as_merged(dir);
    if (!merged) return REAL(dirfd)(dir);
    if (merged->descriptor < 0) {
        const int descriptor = open_stand_in(O_CLOEXEC | O_NONBLOCK);
        merged->descriptor = descriptor < 0 ? -1 : remember_folder(descriptor, merged->path, 1, 1);
    }
    return merged->descriptor;
}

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
    int result = 0;
    if (!merged) return REAL(closedir)(dir);
    if (forget_folder_of(merged->descriptor) >= 0)
        result = merged->on_disk ? REAL(closedir)(merged->on_disk) : close(merged->descriptor);
    free(merged->packed.names);
    free(merged);
    return result;
}
