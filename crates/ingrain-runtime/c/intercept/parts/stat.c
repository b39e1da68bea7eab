/* ---- stat and access ------------------------------------------------------------------------- */

/* No real device has this number. */
#define PACKED_DEVICE makedev(0, 0xfffff)

static int describe(struct stat *found, mode_t mode, ino_t inode, off_t size) {
    memset(found, 0, sizeof *found);
    found->st_dev = PACKED_DEVICE;
    found->st_ino = inode;
    found->st_mode = mode;
    /* For a folder, 1 tells tools such as find that the count of subfolders is not known. */
    found->st_nlink = 1;
    found->st_uid = tree.user;
    found->st_gid = tree.group;
    found->st_size = size;
    found->st_blksize = 4096;
    found->st_blocks = (size + 511) / 512;
    found->st_atim = found->st_mtim = found->st_ctim = tree.setup.modified_at;
    return 0;
}

/* A kept time counts only for the contents that it was kept for. An older ingrain may have replaced those. */
static void apply_kept_time(struct stat *found, const tree_node *file) {
    const char *mark = file->mark + is_executable(file);
    uint64_t seconds;
    if (*mark++ != MARK_TIME) return;
    seconds = read_number(&mark);
    if (*mark++ != ' ' || (file->file.hash && read_number(&mark) != ingrain_u32_(file->file.hash))) return;
    found->st_mtim.tv_sec = (time_t)seconds;
    found->st_mtim.tv_nsec = 0;
}

/* As on a read-only mount, the mode allows writing. So a copy that keeps the mode can be edited. */
static int describe_file(struct stat *found, const tree_node *file) {
    describe(found, S_IFREG | (is_executable(file) ? 0755 : 0644), inode_of(file), (off_t)file->file.size);
    apply_kept_time(found, file);
    return 0;
}

/* Above every file's. */
static ino_t inode_by_path(const char *path) { return hash_of(path) >> 10 | UINT64_C(1) << 54; }

static int describe_folder(struct stat *found, const char *path) {
    return describe(found, S_IFDIR | 0755, inode_by_path(path), 4096);
}

/* Whatever is ours to answer for gets PACKED_DEVICE. */
static int stat_place(const place *where, struct stat *found, int flags) {
    const int cause = errno;
    int result;
    if (where->kind == UNREACHABLE) return fail(where->error);
    if (where->kind == PACKED_FILE) return describe_file(found, &where->node);
    if (where->kind == PACKED_LINK)
        return describe(found, S_IFLNK | 0777, inode_by_path(where->path.text), (off_t)strlen(where->node.mark + 1));
    if (where->is_closed) return describe_folder(found, where->path.text);
    result = REAL_FSTATAT(where->at, where->disk_path, found, flags);
    if (where->kind == ON_DISK || (result == 0 && S_ISDIR(found->st_mode))) return result;
    if (where->kind == PARENT_FOLDER && (result == 0 || errno != ENOENT)) return result;
    errno = cause;
    return describe_folder(found, where->path.text);
}

/* Returns 1 if the disk has nothing that could stand for the place, and 0 if the kernel must answer; or -1 and errno. */
static int is_only_packed(const place *where, struct stat *found, int flags) {
    if (where->kind == ON_DISK) return 0;
    return stat_place(where, found, flags) != 0 ? -1 : found->st_dev == PACKED_DEVICE;
}

SLOW_PATH int resolve_and_stat(int at, const char *path, struct stat *found, int flags) {
    place where;
    resolve(at, path, how_for(flags), &where);
    return stat_place(&where, found, flags);
}

static int stat_descriptor(int at, struct stat *found, int flags) {
    known_folder folder;
    tree_node original;
    if (REAL_FSTATAT(at, "", found, flags) != 0) return -1;
    if (!is_programs_call()) return 0;
    if (find_original(found, &original)) return describe_file(found, &original);
    folder = S_ISDIR(found->st_mode) ? folder_of(at) : no_folder;
    if (folder.is_stand_in == STANDS_FOR_LINK)
        return resolve_and_stat(AT_FDCWD, folder.path, found, AT_SYMLINK_NOFOLLOW);
    return folder.is_stand_in ? describe_folder(found, folder.path) : 0;
}

static int is_packed_descriptor(int descriptor) {
    const int cause = errno;
    struct stat found;
    const int is_packed = stat_descriptor(descriptor, &found, AT_EMPTY_PATH) == 0 && found.st_dev == PACKED_DEVICE;
    errno = cause;
    return is_packed;
}

static int is_descriptor_meant(const char *path, int flags) { return flags & AT_EMPTY_PATH && (!path || !*path); }

WRAP(int, fstatat, (int at, const char *path, struct stat *found, int flags)) {
    if (is_descriptor_meant(path, flags)) return stat_descriptor(at, found, flags);
    RETURN_FILTERED(int, may_be_ours, at, -1, REAL_FSTATAT(at, path, found, flags),
                    resolve_and_stat(at, path, found, flags));
}

WRAP(int, stat, (const char *path, struct stat *found)) { return wrap_fstatat(AT_FDCWD, path, found, 0); }

WRAP(int, lstat, (const char *path, struct stat *found)) {
    return wrap_fstatat(AT_FDCWD, path, found, AT_SYMLINK_NOFOLLOW);
}

WRAP(int, fstat, (int descriptor, struct stat *found)) {
    return descriptor < 0 ? fail(EBADF) : stat_descriptor(descriptor, found, AT_EMPTY_PATH);
}

SLOW_PATH int resolve_and_access(int at, const char *path, int mode, int flags) {
    struct stat found;
    place where;
    int is_packed;
    if (mode & ~(R_OK | W_OK | X_OK)) return fail(EINVAL);
    resolve(at, path, how_for(flags), &where);
    is_packed = is_only_packed(&where, &found, 0);
    if (is_packed <= 0) return is_packed < 0 ? -1 : REAL(faccessat)(where.at, where.disk_path, mode, flags);
    if (mode & W_OK && (where.is_closed || (!S_ISDIR(found.st_mode) && !where.node.mount->disk_wins)))
        return fail(EROFS);
    if (mode & X_OK && !(found.st_mode & S_IXUSR)) return fail(EACCES);
    /* It can be written to if it can be made on the disk. */
    while (mode & W_OK && REAL(faccessat)(AT_FDCWD, where.path.text, W_OK, flags) != 0) {
        if (errno != ENOENT || where.path.size == 1) return -1;
        cut_path(&where.path, parent_size(where.path.text, where.path.size));
    }
    return 0;
}

WRAP_PATH(int, access, AT_FDCWD, (const char *path, int mode), (path, mode)) {
    return resolve_and_access(AT_FDCWD, path, mode, 0);
}

WRAP_PATH(int, faccessat, at, (int at, const char *path, int mode, int flags), (at, path, mode, flags)) {
    return resolve_and_access(at, path, mode, flags);
}

WRAP(int, euidaccess, (const char *path, int mode)) { return wrap_faccessat(AT_FDCWD, path, mode, AT_EACCESS); }

WRAP(key_t, ftok, (const char *path, int project)) {
    struct stat found;
    if (wrap_stat(path, &found) != 0) return -1;
    return (key_t)((found.st_ino & 0xffff) | (found.st_dev & 0xff) << 16 | ((unsigned)project & 0xff) << 24);
}
