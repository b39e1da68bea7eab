/* ---- Calls that make a name ------------------------------------------------------------------ */

SLOW_PATH int resolve_and_mkdir(int at, const char *path, mode_t mode) {
    place where;
    if (may_create(at, path, &where)) return REAL(mkdirat)(where.at, where.disk_path, mode);
    if (where.kind != PACKED_FOLDER && where.kind != PARENT_FOLDER) return -1;
    /* The program may be about to have another program write there. */
    put_folder_on_disk(&where, mode);
    return fail(EEXIST);
}

WRAP(int, mkdirat, (int at, const char *path, mode_t mode)) {
    RETURN_FILTERED(int, may_be_made_in_ours, at, -1, REAL(mkdirat)(at, path, mode), resolve_and_mkdir(at, path, mode));
}

WRAP(int, mkdir, (const char *path, mode_t mode)) { return wrap_mkdirat(AT_FDCWD, path, mode); }

SLOW_PATH int resolve_and_symlink(const char *target, int at, const char *path) {
    place where;
    return may_create(at, path, &where) ? REAL(symlinkat)(target, where.at, where.disk_path) : -1;
}

WRAP(int, symlinkat, (const char *target, int at, const char *path)) {
    RETURN_FILTERED(int, may_be_made_in_ours, at, -1, REAL(symlinkat)(target, at, path),
                    resolve_and_symlink(target, at, path));
}

WRAP(int, symlink, (const char *target, const char *path)) { return wrap_symlinkat(target, AT_FDCWD, path); }

/* Before 2.33, glibc has no symbol for mknodat. The kernel takes a device of 32 bits. */
WRAP(int, mknodat, (int at, const char *path, mode_t mode, dev_t device)) {
    place where;
    if (device > UINT32_MAX) return fail(EINVAL);
    return may_create(at, path, &where) ? (int)syscall(SYS_mknodat, where.at, where.disk_path, mode, device) : -1;
}

WRAP(int, mknod, (const char *path, mode_t mode, dev_t device)) { return wrap_mknodat(AT_FDCWD, path, mode, device); }
WRAP(int, mkfifoat, (int at, const char *path, mode_t mode)) { return wrap_mknodat(at, path, mode | S_IFIFO, 0); }
WRAP(int, mkfifo, (const char *path, mode_t mode)) { return wrap_mkfifoat(AT_FDCWD, path, mode); }

#define TWO_PATHS int old_at, const char *old_path, int new_at, const char *new_path

static int may_either_be_ours(TWO_PATHS) {
    return may_be_ours(old_at, old_path) || may_be_made_in_ours(new_at, new_path);
}

static int may_either_be_ours_after_all(TWO_PATHS) {
    return may_be_ours_after_all(old_at, old_path) || may_be_ours_after_all(new_at, new_path);
}

SLOW_PATH int resolve_and_link(TWO_PATHS, int flags) {
    place from, to;
    if (!may_change(old_at, old_path, flags & AT_SYMLINK_FOLLOW ? FOLLOW : NO_FOLLOW, &from))
        return errno == EROFS ? fail(EXDEV) : -1;
    return may_create(new_at, new_path, &to) ? REAL(linkat)(from.at, from.disk_path, to.at, to.disk_path, flags) : -1;
}

WRAP(int, linkat, (TWO_PATHS, int flags)) {
    if (!may_either_be_ours(old_at, old_path, new_at, new_path)) {
        if (REAL(linkat)(old_at, old_path, new_at, new_path, flags) == 0) return 0;
        if (!may_either_be_ours_after_all(old_at, old_path, new_at, new_path)) return -1;
    }
    return resolve_and_link(old_at, old_path, new_at, new_path, flags);
}

WRAP(int, link, (const char *old_path, const char *new_path)) {
    return wrap_linkat(AT_FDCWD, old_path, AT_FDCWD, new_path, 0);
}

/* Not every C library has renameat2. */
static int real_rename_with(TWO_PATHS, unsigned flags) {
    if (flags == 0) return REAL(renameat)(old_at, old_path, new_at, new_path);
    return (int)syscall(SYS_renameat2, old_at, old_path, new_at, new_path, flags);
}

SLOW_PATH int resolve_and_rename(TWO_PATHS, unsigned flags) {
    place from, to;
    if (!may_remove(old_at, old_path, NO_FOLLOW, &from)) return -1;
    if (!may_create(new_at, new_path, &to)) {
        if (errno != EEXIST) return -1;
        if (to.kind == PACKED_FOLDER) return fail(EROFS);
        if (!may_change(new_at, new_path, NO_FOLLOW, &to)) return -1;
    }
    return real_rename_with(from.at, from.disk_path, to.at, to.disk_path, flags);
}

WRAP(int, renameat2, (TWO_PATHS, unsigned flags)) {
    if (!may_either_be_ours(old_at, old_path, new_at, new_path)) {
        if (real_rename_with(old_at, old_path, new_at, new_path, flags) == 0) return 0;
        if (!may_either_be_ours_after_all(old_at, old_path, new_at, new_path)) return -1;
    }
    return resolve_and_rename(old_at, old_path, new_at, new_path, flags);
}

WRAP(int, renameat, (TWO_PATHS)) { return wrap_renameat2(old_at, old_path, new_at, new_path, 0); }

WRAP(int, rename, (const char *old_path, const char *new_path)) {
    return wrap_renameat2(AT_FDCWD, old_path, AT_FDCWD, new_path, 0);
}

/* Makes a folder if `suffix_size` is -1, and otherwise a file. */
static int make_temporary(char *pattern, int suffix_size, int flags) {
    const size_t size = strlen(pattern), ending = 6 + (size_t)(suffix_size < 0 ? 0 : suffix_size);
    place where;
    char *used;
    int result;
    if (size < ending || memcmp(pattern + size - ending, "XXXXXX", 6) != 0) return fail(EINVAL);
    if (!may_create(AT_FDCWD, pattern, &where) && errno != EEXIST) return -1;
    used = is_rerouted(&where) && !strchr(pattern + size - ending, '/') ? where.path.text : pattern;
    own_call_depth++;
    result = suffix_size >= 0 ? REAL(mkostemps)(used, suffix_size, flags) : REAL(mkdtemp)(used) ? 0 : -1;
    own_call_depth--;
    memmove(pattern + size - ending, used + strlen(used) - ending, ending);
    return result;
}

WRAP(int, mkostemps, (char *pattern, int suffix_size, int flags)) {
    return suffix_size < 0 ? fail(EINVAL) : forget_folder_of(make_temporary(pattern, suffix_size, flags));
}

WRAP(int, mkstemps, (char *pattern, int suffix_size)) { return wrap_mkostemps(pattern, suffix_size, 0); }
WRAP(int, mkostemp, (char *pattern, int flags)) { return wrap_mkostemps(pattern, 0, flags); }
WRAP(int, mkstemp, (char *pattern)) { return wrap_mkostemps(pattern, 0, 0); }
WRAP(char *, mkdtemp, (char *pattern)) { return make_temporary(pattern, -1, 0) == 0 ? pattern : NULL; }
