/* ---- Unpacking -------------------------------------------------------------------------------
 *
 *     CACHE/NAME/         the program's folder, which is locked while anything in it is checked or changed
 *     CACHE/NAME/HASH/    one version
 *     CACHE/NAME/.draft/  a version that is being written or removed
 */

enum {
    VERSION_NAME_SIZE = 2 * INGRAIN_HASH_SIZE,
    /* Beside those in use. Someone may run two releases by turns. */
    OLD_VERSIONS_KEPT = 2
};

typedef struct old_version {
    char name[VERSION_NAME_SIZE + 1];
    int64_t used_at;
} old_version;

/* Goes through the program's folder, and remembers the versions that were used last. */
typedef struct version_pruner {
    disk_folder program;
    const char *draft, *current_name;
    old_version kept[OLD_VERSIONS_KEPT];
    size_t kept_count;
} version_pruner;

static int make_private_folder(const char *path) {
    return check_private_folder(path) || (errno == ENOENT && make_folder(path) && check_private_folder(path));
}

static ingrain_status write_file(const ingrain_bundle *bundle, const char *packed_path, const char *path) {
    ingrain_stream stream;
    ingrain_status status = ingrain_stream_open(bundle, packed_path, &stream);
    int descriptor, cause;
    if (status != INGRAIN_OK) return status == INGRAIN_NOT_FOUND ? INGRAIN_DAMAGED : status;
    descriptor = create_file(path);
    status = descriptor < 0 ? system_error() : copy_stream(&stream, descriptor);
    /* NFS and quotas report a full disk only now. */
    if (descriptor >= 0 && status == INGRAIN_OK && INGRAIN_CLOSE_(descriptor) != 0)
        status = system_error();
    else if (descriptor >= 0 && status != INGRAIN_OK)
        close_keeping_errno(descriptor);
    cause = errno;
    /* The last piece may have been written before its checksum failed. */
    if (descriptor >= 0 && status != INGRAIN_OK) remove_tree(path);
    ingrain_stream_close(&stream);
    errno = cause;
    return status;
}

/* Makes or checks the folders of `path`, which ends in `packed_path`, but for those that the previous file has too. */
static int enter_folder(file_checker *checker, char *path, const char *packed_path, const char *previous) {
    const size_t start = strlen(path) - strlen(packed_path);
    size_t shared = 0;
    while (previous && previous[shared] && previous[shared] == packed_path[shared]) shared++;
    if (previous && !strchr(previous + shared, '/') && !strchr(packed_path + shared, '/')) return 1;
    return for_each_parent(path, start + shared, make_private_folder) && move_checker_to_folder_of(checker, path);
}

static int can_be_on_disk(const char *path) {
#ifdef INGRAIN_WINDOWS_
    if (!has_plain_names(path)) return 0;
#endif
    return ingrain_is_bundle_path_(path, strlen(path));
}

/* In a draft nothing is replaced, so two names that the disk takes for one are an error. */
static ingrain_status write_missing_files(const ingrain_bundle *bundle, const char *folder, int is_draft) {
    const size_t count = ingrain_count(bundle);
    const char *previous = NULL;
    ingrain_status status = INGRAIN_OK;
    file_checker checker;
    size_t position;
    memset(&checker, 0, sizeof checker);
    for (position = 0; status == INGRAIN_OK && position < count; position++) {
        ingrain_file file;
        char *path;
        status = ingrain_at(bundle, position, &file);
        if (status != INGRAIN_OK && status != INGRAIN_COMPRESSED) break;
        errno = EINVAL;
        path = can_be_on_disk(file.path) ? join_path(folder, file.path) : NULL;
        if (!path || !enter_folder(&checker, path, file.path, previous)) {
            status = system_error();
        } else if (!is_draft && is_whole_file(&checker, path, file.size)) {
            status = INGRAIN_OK;
        } else {
            if (!is_draft) remove_tree(path);
            status = write_file(bundle, file.path, path);
        }
        free_keeping_errno(path);
        previous = file.path;
    }
    close_checker(&checker);
    return status;
}

static ingrain_status mark_executables(const ingrain_bundle *bundle, const char *folder) {
    const char *packed_path = NULL;
    while ((packed_path = ingrain_next_setting_(bundle, INGRAIN_EXECUTABLE_KEY_, packed_path)) != NULL) {
        ingrain_file file;
        char *path;
        int is_marked;
        /* An older ingrain may have removed the file, and kept the setting. */
        if (ingrain_find(bundle, packed_path, &file) == INGRAIN_NOT_FOUND) continue;
        path = join_path(folder, packed_path);
        is_marked = path && make_executable(path);
        free_keeping_errno(path);
        if (!is_marked) return system_error();
    }
    return INGRAIN_OK;
}

static ingrain_status fill_folder(const ingrain_bundle *bundle, const char *folder, int is_draft) {
    ingrain_status status = write_missing_files(bundle, folder, is_draft);
    return status == INGRAIN_OK ? mark_executables(bundle, folder) : status;
}

static ingrain_status make_version_whole(const ingrain_bundle *bundle, const char *version, const char *draft) {
    ingrain_status status;
    int cause;
    /* Others may be using the folder, so it is mended where it is. */
    if (check_private_folder(version)) return fill_folder(bundle, version, 0);
    if (errno != ENOENT || !make_private_folder(draft)) return system_error();
    status = fill_folder(bundle, draft, 1);
    if (status == INGRAIN_OK && !rename_unheld(draft, version)) status = system_error();
    cause = errno;
    if (status != INGRAIN_OK) remove_tree(draft);
    errno = cause;
    return status;
}

static ingrain_status keep_or_remove(void *context, const char *name, size_t name_size, int is_folder) {
    version_pruner *pruner = (version_pruner *)context;
    old_version version;
    disk_info info;
    size_t at;
    char *path;
    if (!is_folder || name_size != VERSION_NAME_SIZE || strspn(name, "0123456789abcdef") != name_size)
        return INGRAIN_OK;
    memcpy(version.name, name, sizeof version.name);
    if (strcmp(name, pruner->current_name) == 0 || stat_on_disk(&pruner->program, version.name, &info) != INGRAIN_OK)
        return INGRAIN_OK;
    version.used_at = info.changed_at;
    if (pruner->kept_count < OLD_VERSIONS_KEPT) {
        pruner->kept[pruner->kept_count++] = version;
        return INGRAIN_OK;
    }
    for (at = 0; at < OLD_VERSIONS_KEPT; at++) {
        const old_version other = pruner->kept[at];
        if (other.used_at >= version.used_at) continue;
        pruner->kept[at] = version;
        version = other;
    }
    path = join_path(pruner->program.path, version.name);
    if (path && rename_unheld(path, pruner->draft)) remove_tree(pruner->draft);
    free(path);
    return INGRAIN_OK;
}

/* A failure here only leaves an old version for the next time. */
static void remove_old_versions(char *program, const char *draft, const char *current_name) {
    version_pruner pruner;
    char top[1] = "";
    memset(&pruner, 0, sizeof pruner);
    pruner.program.path = program;
    pruner.draft = draft;
    pruner.current_name = current_name;
    list_on_disk(&pruner.program, top, keep_or_remove, &pruner);
}

static ingrain_status unpack_version(const ingrain_bundle *bundle, char *program, const char *version) {
    char *draft = join_path(program, ".draft");
    ingrain_status status;
    folder_lock lock;
    if (!draft || !make_private_folder(program) || !lock_folder(program, &lock)) {
        free_keeping_errno(draft);
        return system_error();
    }
    /* First, since the room may be needed. A draft is left only by a process that was killed. */
    remove_tree(draft);
    remove_old_versions(program, draft, version + strlen(version) - VERSION_NAME_SIZE);
    status = make_version_whole(bundle, version, draft);
    if (status == INGRAIN_OK && !hold_folder(version)) status = system_error();
    unlock_folder(lock);
    free_keeping_errno(draft);
    return status;
}

ingrain_status ingrain_unpack(const ingrain_bundle *bundle, const char *name, char *folder, size_t capacity) {
    char version_name[VERSION_NAME_SIZE + 1], *cache, *program, *version;
    ingrain_index_ table;
    ingrain_status status = ingrain_load_(bundle, &table);
    size_t at;
    if (capacity > 0) folder[0] = '\0';
    if (status != INGRAIN_OK) return status;
    for (at = 0; at < INGRAIN_HASH_SIZE; at++) snprintf(version_name + 2 * at, 3, "%02x", bundle_hash(&table)[at]);

    errno = EINVAL;
    cache = name && can_be_on_disk(name) && !strchr(name, '/') ? cache_folder() : NULL;
    program = cache ? join_path(cache, name) : NULL;
    version = program ? join_path(program, version_name) : NULL;
    if (!version)
        status = system_error();
    else
        status = strlen(version) < capacity ? unpack_version(bundle, program, version) : INGRAIN_BUFFER_TOO_SMALL;
    if (status == INGRAIN_OK) memcpy(folder, version, strlen(version) + 1);
    free_keeping_errno(cache);
    free_keeping_errno(program);
    free_keeping_errno(version);
    return status;
}
