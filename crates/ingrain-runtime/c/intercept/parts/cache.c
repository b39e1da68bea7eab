/* ---- The cache -------------------------------------------------------------------------------
 *
 * It is ingrain_unpack's folder, in which a file appears only once it is needed.
 */

/* Each bundle of a program has a name of its own, since versions under one name push each other out. */
static void name_cache(const tree_mount *mount, clean_path *name) {
    const char *given = tree.setup.cache_name;
    char program[NAME_MAX / 2];
    size_t number = 0;
    while (tree.setup.mounts[number].bundle != mount->given->bundle) number++;
    snprintf(program, sizeof program, "%.100s", !given && read_program_path(name) ? last_part(name->text) : "");
    if (given)
        snprintf(name->text, PATH_MAX, "%s", given);
    else
        snprintf(name->text, PATH_MAX, "ingrain-%s-%zu", program, number);
}

/* A setuid program has no cache, and one that has become another user must not fill the first user's. */
static int may_use_cache(const tree_mount *mount) {
    const char *cache = LOAD(mount->cache);
    return (!cache || *cache) && !is_setuid() && geteuid() == tree.user;
}

/* Has the cache hold the file or folder `key`, or with NULL only the bundle's folder. Returns whether it does. */
SLOW_PATH int unpack(tree_mount *mount, const char *key) {
    char folder[PATH_MAX];
    clean_path name;
    int is_unpacked;
    if (!may_use_cache(mount)) return 0;
    name_cache(mount, &name);
    own_call_depth++;
    is_unpacked = ingrain_unpack_part_(mount->given->bundle, name.text, key, folder, sizeof folder) == INGRAIN_OK;
    own_call_depth--;
    if (is_unpacked || !key) STORE(mount->cache, is_unpacked ? lasting_text(folder) : "");
    /* If there is no cache at all, it is not looked for again. */
    if (!is_unpacked && key && !LOAD(mount->cache)) unpack(mount, NULL);
    return is_unpacked && LOAD(mount->cache);
}

/* Writes the path that `key` has in the cache, whether or not it is there. Returns whether there is a cache. */
static int path_in_cache(tree_mount *mount, const char *key, char *out) {
    const char *cache = may_use_cache(mount) && (LOAD(mount->cache) || unpack(mount, NULL)) ? LOAD(mount->cache) : "";
    return *cache && join(out, cache, strlen(cache), key);
}

/* Writes the path of a whole copy in the cache to PATH_MAX bytes, and returns whether there is one. */
static int find_cached(const tree_node *file, char *out) {
    const struct timespec times[2] = {{0, UTIME_OMIT}, time_of_copy(file)};
    struct stat found;
    tree_node original;
    if (!path_in_cache(file->mount, file->file.path, out)) return 0;
    if (REAL_FSTATAT(AT_FDCWD, out, &found, AT_SYMLINK_NOFOLLOW) == 0 && find_original(&found, &original) &&
        inode_of(&original) == inode_of(file) && found.st_uid == tree.user)
        return 1;
    return fits_size_limit(file->file.size) && unpack(file->mount, file->file.path) &&
           path_in_cache(file->mount, file->file.path, out) && REAL(utimensat)(AT_FDCWD, out, times, 0) == 0;
}

static int cache_may_hold_code(tree_mount *mount) {
    struct statvfs volume;
    return may_use_cache(mount) && (LOAD(mount->cache) || unpack(mount, NULL)) &&
           (REAL(statvfs)(LOAD(mount->cache), &volume) != 0 || !(volume.f_flag & ST_NOEXEC));
}
