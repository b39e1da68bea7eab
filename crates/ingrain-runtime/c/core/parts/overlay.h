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

/* Reads the file into `file->owned_`, which so far holds only the path. The path moves to the end of the
 * block, so that the contents get malloc's alignment. */
INGRAIN_INLINE_ ingrain_status ingrain_take_contents_(int descriptor, size_t path_size, ingrain_file *file) {
    const size_t most_at_once = (size_t)1 << 30;
    ingrain_stat_ info;
    unsigned char *block;
    size_t size, done = 0;
    if (INGRAIN_FSTAT_(descriptor, &info) != 0) return INGRAIN_IO_ERROR;
    if (!INGRAIN_IS_REGULAR_(info.st_mode)) return INGRAIN_NOT_FOUND;
    if ((uint64_t)info.st_size > SIZE_MAX - path_size - 2) return INGRAIN_NO_MEMORY;

    size = (size_t)info.st_size;
    block = (unsigned char *)realloc(file->owned_, size + path_size + 2);
    if (!block) return INGRAIN_NO_MEMORY;
    file->owned_ = block;
    file->path = (const char *)memmove(block + size + 1, block, path_size + 1);
    while (done < size) {
        size_t wanted = size - done < most_at_once ? size - done : most_at_once;
        ptrdiff_t got = INGRAIN_READ_(descriptor, block + done, wanted);
        if (got == 0) break; /* It shrank: an editor is saving it. */
        if (got < 0 && errno != EINTR) return INGRAIN_IO_ERROR;
        if (got > 0) done += (size_t)got;
    }
    block[done] = 0;
    file->data = file->stored = block;
    file->size = file->stored_size = done;
    return INGRAIN_OK;
}

INGRAIN_INLINE_ ingrain_status ingrain_read_below_(const char *folder, int follows_links, const char *path,
                                                   size_t path_size, ingrain_file *file) {
    ingrain_status status = ingrain_no_file_(file, INGRAIN_NOT_FOUND);
    int descriptor, cause;
    char *copy;
    ingrain_skip_slash_(&path, &path_size);
    if (!ingrain_is_bundle_path_(path, path_size)) return status;
    file->owned_ = copy = (char *)malloc(path_size + 1);
    if (!copy) return INGRAIN_NO_MEMORY;
    memcpy(copy, path, path_size);
    copy[path_size] = 0;

    descriptor = ingrain_open_below_(folder, follows_links, copy);
    if (descriptor >= 0)
        status = ingrain_take_contents_(descriptor, path_size, file);
    else if (!ingrain_is_absent_())
        status = INGRAIN_IO_ERROR;
    cause = errno;
    if (descriptor >= 0) INGRAIN_CLOSE_(descriptor);
    if (status != INGRAIN_OK) ingrain_close(file);
    errno = cause;
    return status;
}

#endif
