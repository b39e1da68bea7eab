/* ---- Unpacking -------------------------------------------------------------------------------
 *
 *     CACHE/NAME/         the program's folder, which is locked while anything in it is checked or changed
 *     CACHE/NAME/HASH/    one version
 *     CACHE/NAME/.HASH    that version's pin: an empty file, which its users keep locked on Linux
 *     CACHE/NAME/.draft/  files that are being written, or a version that is being removed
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

/* On the heap; or NULL and errno. */
static char *pin_path(const char *program, const char *version_name) {
    char name[VERSION_NAME_SIZE + 2] = ".";
    memcpy(name + 1, version_name, VERSION_NAME_SIZE + 1);
    return join_path(program, name);
}

static ingrain_status keep_or_remove(void *context, const char *name, size_t name_size, int is_folder) {
    version_pruner *pruner = (version_pruner *)context;
    old_version version;
    disk_info info;
    size_t at;
    char *path, *pin;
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
    pin = pin_path(pruner->program.path, version.name);
    if (path && pin && move_unheld(path, pin, pruner->draft)) {
        remove_tree(pin);
        remove_tree(pruner->draft);
    }
    free(pin);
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

static ingrain_status unpack_version(unpack_job *job, const char *version_name) {
    char *pin = pin_path(job->program, version_name);
    ingrain_status status;
    folder_lock lock;
    job->draft = join_path(job->program, ".draft");
    if (pin && job->draft && make_private_folder(job->program) && lock_folder(job->program, &lock)) {
        /* First, since the room may be needed. A draft is left only by a process that was killed. */
        remove_tree(job->draft);
        remove_old_versions(job->program, job->draft, version_name);
        status = fill_version(job);
        if (status == INGRAIN_OK && !hold_folder(job->version, pin, job->is_for_children)) status = system_error();
        unlock_folder(lock);
    } else {
        status = system_error();
    }
    free_keeping_errno(job->draft);
    free_keeping_errno(pin);
    return status;
}

static ingrain_status unpack_in(const char *cache, const char *name, unpack_job *job, char *folder, size_t capacity) {
    char version_name[VERSION_NAME_SIZE + 1];
    ingrain_index_ table;
    ingrain_status status = ingrain_load_(job->bundle, &table);
    size_t at;
    if (status != INGRAIN_OK) return status;
    for (at = 0; at < INGRAIN_HASH_SIZE; at++) snprintf(version_name + 2 * at, 3, "%02x", bundle_hash(&table)[at]);

    job->program = join_path(cache, name);
    job->version = job->program ? join_path(job->program, version_name) : NULL;
    if (!job->version)
        status = INGRAIN_NO_MEMORY;
    else
        status = strlen(job->version) < capacity ? unpack_version(job, version_name) : INGRAIN_BUFFER_TOO_SMALL;
    if (status == INGRAIN_OK) memcpy(folder, job->version, strlen(job->version) + 1);
    free_keeping_errno(job->program);
    free_keeping_errno(job->version);
    return status;
}

/* Goes through the places twice: a cache that is mounted noexec serves only if no other does. */
static ingrain_status unpack_in_any_cache(const char *name, unpack_job *job, char *folder, size_t capacity) {
    int first_cause = ENOENT, attempt;
    for (attempt = 0; attempt < 2 * CACHE_PLACE_COUNT; attempt++) {
        char *cache = cache_folder(attempt % CACHE_PLACE_COUNT);
        if (cache && can_run_programs(cache) == (attempt < CACHE_PLACE_COUNT)) {
            const ingrain_status status = unpack_in(cache, name, job, folder, capacity);
            free_keeping_errno(cache);
            /* These causes lie in the bundle or the process, so another cache would fail too. */
            if (status != INGRAIN_IO_ERROR || errno == EINVAL || errno == EEXIST || errno == EFBIG) return status;
        } else if (cache) {
            free(cache);
            continue;
        }
        if (first_cause == ENOENT) first_cause = errno;
    }
    errno = first_cause;
    return system_error();
}

static ingrain_status unpack(const ingrain_bundle *bundle, const char *name, const char *part, int is_for_children,
                             char *folder, size_t capacity) {
    unpack_job job;
    ingrain_listing listing;
    ingrain_file file;
    const ingrain_status status = ingrain_list(bundle, part ? part : "", &listing);
    if (capacity > 0) folder[0] = '\0';
    memset(&job, 0, sizeof job);
    job.bundle = bundle;
    job.part = part;
    job.is_for_children = is_for_children;
    job.is_one_file = status == INGRAIN_NOT_FOUND && ingrain_find(bundle, part, &file) != INGRAIN_NOT_FOUND;
    if (status != INGRAIN_OK && !job.is_one_file) return status;
    job.first = listing.next_;
    job.end = job.is_one_file ? job.first + 1 : part ? listing.end_ : job.first;
    errno = EINVAL;
    if (!name || !can_be_on_disk(name) || strchr(name, '/')) return INGRAIN_IO_ERROR;
    return unpack_in_any_cache(name, &job, folder, capacity);
}

ingrain_status ingrain_unpack(const ingrain_bundle *bundle, const char *name, char *folder, size_t capacity) {
    return unpack(bundle, name, "", 1, folder, capacity);
}

ingrain_status ingrain_unpack_part_(const ingrain_bundle *bundle, const char *name, const char *part, char *folder,
                                    size_t capacity) {
    return unpack(bundle, name, part, 0, folder, capacity);
}
