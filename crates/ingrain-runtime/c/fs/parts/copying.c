/* ---- Copying a packed file to the disk ------------------------------------------------------- */

/* Linux keeps what one write gives it in folios up to that size. With folios of a huge page, mapping the file later
 * takes a fortieth of the time. */
enum { HUGE_PAGE_SIZE = 1 << 21 };

#ifndef INGRAIN_WINDOWS_
static int ingrain_write_all_(int descriptor, const void *bytes, size_t size) {
    size_t done = 0, at;
    while (done < size) {
        const size_t wanted = size - done < HUGE_PAGE_SIZE ? size - done : (size_t)HUGE_PAGE_SIZE;
        ssize_t written;
        /* A page fault in the source would make the kernel fall back to small folios. */
        for (at = 0; at < wanted; at += 4096) (void)((const volatile char *)bytes)[done + at];
        (void)((const volatile char *)bytes)[done + wanted - 1];
        written = write(descriptor, (const char *)bytes + done, wanted);
        if (written < 0 && errno != EINTR) return 0;
        if (written > 0) done += (size_t)written;
    }
    return 1;
}
#endif

/* Writes all of a stream that has just been opened. */
static ingrain_status copy_stream(ingrain_stream *stream, int descriptor) {
    const ingrain_file *file = &stream->file;
    const size_t capacity = file->size < HUGE_PAGE_SIZE ? file->size : (size_t)HUGE_PAGE_SIZE;
    ingrain_status status;
    void *piece;
    if (file->data) return ingrain_write_all_(descriptor, file->data, file->size) ? INGRAIN_OK : system_error();

    piece = malloc(capacity + 1);
    status = piece ? INGRAIN_OK : INGRAIN_NO_MEMORY;
    while (status == INGRAIN_OK && stream->position < file->size) {
        size_t got;
        status = ingrain_stream_read(stream, piece, capacity, &got);
        if (status == INGRAIN_OK && !ingrain_write_all_(descriptor, piece, got)) status = system_error();
    }
    free_keeping_errno(piece);
    return status;
}

static ingrain_status copy_packed(const ingrain_bundle *bundle, const char *path, int descriptor) {
    ingrain_stream stream;
    ingrain_status status = ingrain_stream_open(bundle, path, &stream);
    int cause;
    /* The path came from the bundle's own index. */
    if (status != INGRAIN_OK) return status == INGRAIN_NOT_FOUND ? INGRAIN_DAMAGED : status;
    status = copy_stream(&stream, descriptor);
    cause = errno;
    ingrain_stream_close(&stream);
    errno = cause;
    return status;
}

int ingrain_copy_out_(const ingrain_bundle *bundle, const char *path, int descriptor) {
    const ingrain_status status = copy_packed(bundle, path, descriptor);
    if (status != INGRAIN_OK) set_errno(status);
    return status == INGRAIN_OK;
}
