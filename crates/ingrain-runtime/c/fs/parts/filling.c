/* ---- Filling the folder of one version -------------------------------------------------------
 *
 * A file is written in the draft folder, sealed, synced, and only then moved to where it is trusted. The seal is a
 * modification time of an exact minute. So a file that was edited since, or never synced, is written again.
 */

typedef struct unpack_job {
    const ingrain_bundle *bundle;
    const char *part;  /* The file or folder to unpack; empty for all, and NULL for none. */
    size_t first, end; /* The positions of the folder's files. */
    int is_one_file, is_for_children;
    char *program, *version, *draft;
    size_t written_count;
} unpack_job;

static int make_private_folder(const char *path) {
    return check_private_folder(path) || (errno == ENOENT && make_folder(path) && check_private_folder(path));
}

static int can_be_on_disk(const char *path) {
#ifdef INGRAIN_WINDOWS_
    if (!ingrain_has_plain_names_(path)) return 0;
#endif
    return ingrain_is_bundle_path_(path, strlen(path));
}

static ingrain_status file_of_job(const unpack_job *job, size_t position, ingrain_file *file) {
    ingrain_status status =
        job->is_one_file ? ingrain_find(job->bundle, job->part, file) : ingrain_at(job->bundle, position, file);
    if (status != INGRAIN_OK && status != INGRAIN_COMPRESSED) return status;
    errno = EINVAL;
    return can_be_on_disk(file->path) ? INGRAIN_OK : INGRAIN_IO_ERROR;
}

static int is_in_folder_of(const char *packed_path, const char *other) {
    const char *slash = strrchr(packed_path, '/');
    const size_t size = slash ? (size_t)(slash + 1 - packed_path) : 0;
    return other && strncmp(packed_path, other, size) == 0 && !strchr(other + size, '/');
}

/* Makes or checks the folders of `path`, which ends in `packed_path`, but for those that the previous file has too. */
static int make_parents(char *path, const char *packed_path, const char *previous) {
    size_t shared = 0;
    while (previous && previous[shared] && previous[shared] == packed_path[shared]) shared++;
    return for_each_parent(path, strlen(path) - strlen(packed_path) + shared, make_private_folder);
}

/* Nothing in the draft is replaced, so two names that the disk takes for one are an error. */
static ingrain_status write_in_draft(unpack_job *job, const char *packed_path, const char *previous) {
    char *path = join_path(job->draft, packed_path);
    const int has_draft = job->written_count++ > 0 || make_private_folder(job->draft);
    const int descriptor = path && has_draft && make_parents(path, packed_path, previous) ? create_file(path) : -1;
    ingrain_status status;
    free_keeping_errno(path);
    if (descriptor < 0) return system_error();
    status = copy_packed(job->bundle, packed_path, descriptor);
    if (status == INGRAIN_OK) seal_file(descriptor);
    if (status == INGRAIN_OK && job->written_count <= MOST_FILES_SYNCED_SINGLY && !sync_file(descriptor))
        status = system_error();
    /* NFS and quotas may report a full disk only at the close. */
    if (status == INGRAIN_OK) return INGRAIN_CLOSE_(descriptor) == 0 ? INGRAIN_OK : system_error();
    ingrain_close_keeping_errno_(descriptor);
    return status;
}

static ingrain_status draft_missing_files(unpack_job *job, int has_version) {
    const char *previous = NULL, *previous_written = NULL;
    ingrain_status status = INGRAIN_OK;
    ingrain_file file;
    file_checker checker;
    size_t at;
    memset(&checker, 0, sizeof checker);
    for (at = job->first; at < job->end && status == INGRAIN_OK; at++) {
        char *path = NULL;
        status = file_of_job(job, at, &file);
        if (status == INGRAIN_OK && has_version) {
            path = join_path(job->version, file.path);
            if (!path || !(is_in_folder_of(file.path, previous) ||
                           (make_parents(path, file.path, previous) && move_checker_to_folder_of(&checker, path))))
                status = system_error();
        }
        if (status == INGRAIN_OK && !(path && is_whole_file(&checker, path, file.size))) {
            status = write_in_draft(job, file.path, previous_written);
            previous_written = file.path;
        }
        free_keeping_errno(path);
        previous = file.path;
    }
    close_checker(&checker);
    return status;
}

/* Others may be using the version, so it is mended where it is, one whole file at a time. */
static int move_drafted_files(const unpack_job *job) {
    ingrain_file file;
    int is_moved = 1;
    size_t at;
    for (at = job->first; is_moved && at < job->end && file_of_job(job, at, &file) == INGRAIN_OK; at++) {
        char *from = join_path(job->draft, file.path), *to = join_path(job->version, file.path);
        is_moved = from && to;
        if (is_moved && !move_path(from, to) && errno != ENOENT) {
            remove_tree(to); /* A folder may have taken the file's place. */
            is_moved = move_path(from, to);
        }
        free_keeping_errno(from);
        free_keeping_errno(to);
    }
    return is_moved;
}

static int mark_executable(const unpack_job *job, const char *packed_path) {
    char *path = join_path(job->version, packed_path);
    const int is_marked = path && make_executable(path);
    free_keeping_errno(path);
    return is_marked;
}

/* A single file is always made executable, which spares reading through the settings for each. */
static int mark_executables(const unpack_job *job) {
    const char *path = NULL;
    if (job->is_one_file) return mark_executable(job, job->part);
    while (job->part && (path = ingrain_next_setting_(job->bundle, INGRAIN_EXECUTABLE_KEY_, path)) != NULL) {
        ingrain_file file;
        if (offset_under(job->part, strlen(job->part), path, strlen(path)) == SIZE_MAX) continue;
        /* An older ingrain may have removed the file, and kept the setting. */
        if (ingrain_find(job->bundle, path, &file) != INGRAIN_NOT_FOUND && !mark_executable(job, path)) return 0;
    }
    return 1;
}

static ingrain_status fill_version(unpack_job *job) {
    const int has_version = check_private_folder(job->version);
    ingrain_status status;
    if (!has_version && errno != ENOENT) return system_error();
    job->written_count = 0;
    status = draft_missing_files(job, has_version);
    if (job->written_count > 0) {
        int cause;
        if (status == INGRAIN_OK && !(finish_syncing(job->draft, job->written_count) &&
                                      (has_version ? move_drafted_files(job) : move_path(job->draft, job->version))))
            status = system_error();
        cause = errno;
        remove_tree(job->draft);
        errno = cause;
    } else if (status == INGRAIN_OK && !has_version && !make_folder(job->version)) {
        status = system_error();
    }
    return status == INGRAIN_OK && !mark_executables(job) ? system_error() : status;
}
