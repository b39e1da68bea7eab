/* ---- stat and access ------------------------------------------------------------------------- */

/* No real device has this number. */
#define PACKED_DEVICE makedev(0, 0xfffff)

/* An open file is a memfd. So that fstat can agree with stat, the memfd's time of modification holds the file's inode
 * as its seconds. Its nanoseconds are this mark, plus 1 for an executable. */
enum { OPEN_FILE_MARK = 696774120 };

typedef struct file_identity {
    ino_t inode;
    int is_executable;
} file_identity;

static file_identity identify_file(const place *where) {
    const tree_layer *layer = &LOAD(the_tree)->layers[where->info.layer];
    const char *path = path_under(layer->folder, where->key), *marked = NULL;
    file_identity identity;
    ingrain_file file;
    ingrain_find(layer->mount->bundle, path, &file);
    do marked = ingrain_next_setting_(layer->mount->bundle, INGRAIN_EXECUTABLE_KEY_, marked);
    while (marked && strcmp(marked, path) != 0);
    identity.inode = layer->first_inode + (ino_t)(file.path - layer->names);
    identity.is_executable = marked != NULL;
    return identity;
}

static int describe(struct stat *found, mode_t mode, ino_t inode, off_t size) {
    memset(found, 0, sizeof *found);
    found->st_dev = PACKED_DEVICE;
    found->st_ino = inode;
    found->st_mode = mode;
    /* For a folder, 1 tells tools such as find that the count of subfolders is not known. */
    found->st_nlink = 1;
    found->st_uid = geteuid();
    found->st_gid = getegid();
    found->st_size = size;
    found->st_blksize = 4096;
    found->st_blocks = (size + 511) / 512;
    found->st_atim = found->st_mtim = found->st_ctim = LOAD(the_tree)->modified_at;
    return 0;
}

/* As on a read-only mount, the mode allows writing. So a copy that keeps the mode can be edited. */
static int describe_file(struct stat *found, file_identity identity, off_t size) {
    return describe(found, S_IFREG | (identity.is_executable ? 0755 : 0644), identity.inode, size);
}

static int describe_folder(struct stat *found, const char *path) {
    const uint64_t hash = ingrain_path_hash_((const unsigned char *)path, strlen(path));
    return describe(found, S_IFDIR | 0755, hash >> 16 | UINT64_C(1) << 48, 4096);
}

/* Whatever is ours to answer for gets PACKED_DEVICE. */
static int stat_place(const place *where, struct stat *found, int flags) {
    const int cause = errno;
    int result;
    if (where->kind == UNREACHABLE) return fail(where->error);
    if (where->kind == PACKED_FILE) return describe_file(found, identify_file(where), (off_t)where->info.size);
    result = REAL_FSTATAT(where->at, where->disk_path, found, flags);
    if (where->kind == ON_DISK || (result == 0 && S_ISDIR(found->st_mode))) return result;
    if (where->kind == PARENT_FOLDER && (result == 0 || errno != ENOENT)) return result;
    errno = cause;
    return describe_folder(found, where->path.text);
}

SLOW_PATH int resolve_and_stat(int at, const char *path, struct stat *found, int flags) {
    place where;
    resolve(at, path, &where);
    return stat_place(&where, found, flags);
}

static int stat_descriptor(int at, struct stat *found, int flags) {
    const known_folder *folder = last_folder_of(at);
    if (REAL_FSTATAT(at, "", found, flags) != 0) return -1;
    if (found->st_nlink == 0 && (found->st_mtim.tv_nsec & ~1) == OPEN_FILE_MARK && LOAD(the_tree)) {
        const file_identity identity = {(ino_t)found->st_mtim.tv_sec, (int)(found->st_mtim.tv_nsec & 1)};
        return describe_file(found, identity, found->st_size);
    }
    return is_folder(folder, found) && folder->is_stand_in ? describe_folder(found, folder->path) : 0;
}

static int is_descriptor_meant(const char *path, int flags) { return flags & AT_EMPTY_PATH && (!path || !*path); }

static int stat_at(int at, const char *path, struct stat *found, int flags) {
    if (is_descriptor_meant(path, flags)) return stat_descriptor(at, found, flags);
    return may_be_ours(at, path) ? resolve_and_stat(at, path, found, flags) : REAL_FSTATAT(at, path, found, flags);
}

static int stat_open_file(int descriptor, struct stat *found) {
    return descriptor < 0 ? fail(EBADF) : stat_descriptor(descriptor, found, AT_EMPTY_PATH);
}

WRAP(int, stat, (const char *path, struct stat *found)) { return stat_at(AT_FDCWD, path, found, 0); }
WRAP(int, lstat, (const char *path, struct stat *found)) { return stat_at(AT_FDCWD, path, found, AT_SYMLINK_NOFOLLOW); }
WRAP(int, fstat, (int descriptor, struct stat *found)) { return stat_open_file(descriptor, found); }
WRAP(int, fstatat, (int at, const char *path, struct stat *found, int flags)) {
    return stat_at(at, path, found, flags);
}

#ifdef __GLIBC__
WRAP(int, stat64, (const char *path, struct stat *found)) { return wrap_stat(path, found); }
WRAP(int, lstat64, (const char *path, struct stat *found)) { return wrap_lstat(path, found); }
WRAP(int, fstat64, (int descriptor, struct stat *found)) { return stat_open_file(descriptor, found); }
WRAP(int, fstatat64, (int at, const char *path, struct stat *found, int flags)) {
    return stat_at(at, path, found, flags);
}

/* Code that was built before glibc 2.33 calls these, with the version of the struct first. There is only one. */
#define VERSION __attribute__((__unused__)) int version
WRAP(int, __xstat, (VERSION, const char *path, struct stat *found)) { return wrap_stat(path, found); }
WRAP(int, __xstat64, (VERSION, const char *path, struct stat *found)) { return wrap_stat(path, found); }
WRAP(int, __lxstat, (VERSION, const char *path, struct stat *found)) { return wrap_lstat(path, found); }
WRAP(int, __lxstat64, (VERSION, const char *path, struct stat *found)) { return wrap_lstat(path, found); }
WRAP(int, __fxstat, (VERSION, int descriptor, struct stat *found)) { return stat_open_file(descriptor, found); }
WRAP(int, __fxstat64, (VERSION, int descriptor, struct stat *found)) { return stat_open_file(descriptor, found); }
WRAP(int, __fxstatat, (VERSION, int at, const char *path, struct stat *found, int flags)) {
    return stat_at(at, path, found, flags);
}
WRAP(int, __fxstatat64, (VERSION, int at, const char *path, struct stat *found, int flags)) {
    return stat_at(at, path, found, flags);
}
#undef VERSION
#endif

#if defined(STATX_BASIC_STATS) && defined(SYS_statx)
static int convert_to_statx(const struct stat *found, struct statx *out) {
    memset(out, 0, sizeof *out);
    out->stx_mask = STATX_BASIC_STATS;
    out->stx_blksize = (uint32_t)found->st_blksize;
    out->stx_nlink = (uint32_t)found->st_nlink;
    out->stx_uid = found->st_uid;
    out->stx_gid = found->st_gid;
    out->stx_mode = (uint16_t)found->st_mode;
    out->stx_ino = found->st_ino;
    out->stx_size = (uint64_t)found->st_size;
    out->stx_blocks = (uint64_t)found->st_blocks;
    out->stx_mtime.tv_sec = found->st_mtim.tv_sec;
    out->stx_mtime.tv_nsec = (uint32_t)found->st_mtim.tv_nsec;
    out->stx_atime = out->stx_ctime = out->stx_mtime;
    out->stx_dev_major = major(found->st_dev);
    out->stx_dev_minor = minor(found->st_dev);
    return 0;
}

SLOW_PATH int resolve_and_statx(int at, const char *path, int flags, unsigned mask, struct statx *out) {
    struct stat found;
    place where;
    if (resolve(at, path, &where) != ON_DISK) {
        if (stat_place(&where, &found, flags & AT_SYMLINK_NOFOLLOW) != 0) return -1;
        if (found.st_dev == PACKED_DEVICE) return convert_to_statx(&found, out);
    }
    return (int)syscall(SYS_statx, where.at, where.disk_path, flags, mask, out);
}

WRAP(int, statx, (int at, const char *path, int flags, unsigned mask, struct statx *out)) {
    struct stat found;
    if (may_be_ours(at, path)) return resolve_and_statx(at, path, flags, mask, out);
    if (syscall(SYS_statx, at, path, flags, mask, out) != 0) return -1;
    if (!is_descriptor_meant(path, flags) || (out->stx_nlink > 0 && !last_folder_of(at))) return 0;
    if (stat_descriptor(at, &found, AT_EMPTY_PATH) != 0) return -1;
    return found.st_dev == PACKED_DEVICE ? convert_to_statx(&found, out) : 0;
}
#endif

SLOW_PATH int resolve_and_access(int at, const char *path, int mode, int flags) {
    struct stat found;
    place where;
    if (mode & ~(R_OK | W_OK | X_OK)) return fail(EINVAL);
    if (resolve(at, path, &where) != ON_DISK && stat_place(&where, &found, 0) != 0) return -1;
    if (where.kind == ON_DISK || found.st_dev != PACKED_DEVICE)
        return REAL(faccessat)(where.at, where.disk_path, mode, flags);
    if (where.kind == PACKED_FILE)
        return mode & W_OK ? fail(EROFS) : mode & X_OK && !(found.st_mode & S_IXUSR) ? fail(EACCES) : 0;
    /* A file can be made in the folder if the folder can be made on the disk. */
    while (mode & W_OK && REAL(faccessat)(AT_FDCWD, where.path.text, W_OK, flags) != 0) {
        if (errno != ENOENT || where.path.size == 1) return -1;
        cut_path(&where.path, parent_size(where.path.text, where.path.size));
    }
    return 0;
}

WRAP_IF(int, access, (const char *path, int mode), (path, mode), may_be_ours(AT_FDCWD, path)) {
    return resolve_and_access(AT_FDCWD, path, mode, 0);
}

WRAP_IF(int, faccessat, (int at, const char *path, int mode, int flags), (at, path, mode, flags),
        may_be_ours(at, path)) {
    return resolve_and_access(at, path, mode, flags);
}

WRAP(int, eaccess, (const char *path, int mode)) { return wrap_faccessat(AT_FDCWD, path, mode, AT_EACCESS); }
WRAP(int, euidaccess, (const char *path, int mode)) { return wrap_eaccess(path, mode); }
