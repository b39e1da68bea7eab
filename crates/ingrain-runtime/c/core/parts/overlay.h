/* ---- Reading a file from a folder, for the overlay and for ingrain_fs ------------------------
 *
 * Nothing outside the folder is reached: only paths that a bundle could hold are tried, and no link
 * below the folder is followed unless the caller asks. Anything but a regular file counts as not found.
 */

#ifdef INGRAIN_OVERLAY_

/* Whether a bundle could hold the path: no NUL, and no part that is empty, "." or "..". */
INGRAIN_INLINE_ int ingrain_is_bundle_path_(const char *path, size_t size) {
    size_t start = 0, at;
    for (at = 0; at <= size; at++) {
        if (at < size && path[at] == 0) return 0;
        if (at < size && path[at] != '/') continue;
        if (at == start || (at - start <= 2 && path[start] == '.' && path[at - 1] == '.')) return 0;
        start = at + 1;
    }
    return 1;
}

/* Opens a regular file, and sets `*size`. After a failure there is nothing to close. */
INGRAIN_INLINE_ ingrain_status ingrain_open_regular_(const char *folder, int follows_links, char *path, int *descriptor,
                                                     uint64_t *size) {
    ingrain_stat_ info;
    int is_known;
    *descriptor = ingrain_open_below_(folder, follows_links, path);
    if (*descriptor < 0) return ingrain_is_absent_() ? INGRAIN_NOT_FOUND : INGRAIN_IO_ERROR;
    is_known = INGRAIN_FSTAT_(*descriptor, &info) == 0;
    if (is_known && INGRAIN_IS_REGULAR_(info.st_mode)) {
        *size = (uint64_t)info.st_size;
        return INGRAIN_OK;
    }
    ingrain_close_keeping_errno_(*descriptor);
    return is_known ? INGRAIN_NOT_FOUND : INGRAIN_IO_ERROR;
}

/* Reads until it has `size` bytes, or the file ends. Returns 0 if a read fails. */
INGRAIN_INLINE_ int ingrain_read_fully_(int descriptor, void *buffer, size_t size, size_t *got) {
    const size_t most_at_once = (size_t)1 << 30;
    for (*got = 0; *got < size;) {
        const size_t wanted = size - *got < most_at_once ? size - *got : most_at_once;
        const ptrdiff_t count = INGRAIN_READ_(descriptor, (char *)buffer + *got, wanted);
        if (count == 0) break;
        if (count < 0 && errno != EINTR) return 0;
        if (count > 0) *got += (size_t)count;
    }
    return 1;
}

/* Reads the file into `file->owned_`, which so far holds only the path. The path moves to the end of the
 * block, so that the contents get malloc's alignment. */
INGRAIN_INLINE_ ingrain_status ingrain_take_contents_(int descriptor, uint64_t file_size, size_t path_size,
                                                      ingrain_file *file) {
    const size_t size = (size_t)file_size;
    unsigned char *block;
    size_t done;
    if (file_size > SIZE_MAX - path_size - 2) return INGRAIN_NO_MEMORY;
    block = (unsigned char *)realloc(file->owned_, size + path_size + 2);
    if (!block) return INGRAIN_NO_MEMORY;
    file->owned_ = block;
    file->path = (const char *)memmove(block + size + 1, block, path_size + 1);
    /* It may have shrunk, if an editor is saving it. */
    if (!ingrain_read_fully_(descriptor, block, size, &done)) return INGRAIN_IO_ERROR;
    block[done] = 0;
    file->data = file->stored = block;
    file->size = file->stored_size = done;
    return INGRAIN_OK;
}

INGRAIN_INLINE_ ingrain_status ingrain_read_below_(const char *folder, int follows_links, const char *path,
                                                   size_t path_size, ingrain_file *file) {
    ingrain_status status = ingrain_no_file_(file, INGRAIN_NOT_FOUND);
    uint64_t size = 0;
    int descriptor, cause;
    char *copy;
    ingrain_skip_slash_(&path, &path_size);
    if (!ingrain_is_bundle_path_(path, path_size)) return status;
    file->owned_ = copy = (char *)malloc(path_size + 1);
    if (!copy) return INGRAIN_NO_MEMORY;
    memcpy(copy, path, path_size);
    copy[path_size] = 0;

    status = ingrain_open_regular_(folder, follows_links, copy, &descriptor, &size);
    if (status == INGRAIN_OK) {
        status = ingrain_take_contents_(descriptor, size, path_size, file);
        ingrain_close_keeping_errno_(descriptor);
    }
    cause = errno;
    if (status != INGRAIN_OK) ingrain_close(file);
    errno = cause;
    return status;
}

#endif
