/* ---- FILE ------------------------------------------------------------------------------------
 *
 *     the BSDs, macOS, Android     funopen
 *     glibc, musl and others       fopencookie
 *     Windows                      a temporary file that holds a copy
 *
 * A file that lies in a folder is opened as itself.
 */

#if defined(__APPLE__) || defined(__FreeBSD__) || defined(__NetBSD__) || defined(__OpenBSD__) ||                       \
    defined(__DragonFly__) || defined(__ANDROID__)
#define HAS_FUNOPEN
#endif

#ifndef INGRAIN_WINDOWS_

typedef struct file_cookie {
    ingrain_fs_stream stream;
    int64_t excess; /* How far past the end the FILE stands, where a stream cannot. */
} file_cookie;

static ssize_t read_cookie(void *context, char *buffer, size_t capacity) {
    size_t got;
    ingrain_status status = ingrain_fs_stream_read(&((file_cookie *)context)->stream, buffer, capacity, &got);
    if (status == INGRAIN_OK) return (ssize_t)got;
    set_errno(status);
    return -1;
}

/* As lseek. */
static int64_t seek_cookie(void *context, int64_t offset, int whence) {
    file_cookie *cookie = (file_cookie *)context;
    int64_t base = 0;
    if (whence == SEEK_CUR) base = (int64_t)cookie->stream.position + cookie->excess;
    if (whence == SEEK_END) base = (int64_t)cookie->stream.size;
    if (offset < -base || offset > INT64_MAX - base) {
        errno = EINVAL;
        return -1;
    }
    ingrain_fs_stream_seek(&cookie->stream, (uint64_t)(base + offset));
    cookie->excess = base + offset - (int64_t)cookie->stream.position;
    return base + offset;
}

static int close_cookie(void *context) {
    ingrain_fs_stream_close(&((file_cookie *)context)->stream);
    free_keeping_errno(context);
    return 0;
}

#ifndef HAS_FUNOPEN
static int seek_for_libc(void *context, off_t *offset, int whence) {
    *offset = seek_cookie(context, *offset, whence);
    return *offset < 0 ? -1 : 0;
}

static FILE *open_cookie(file_cookie *cookie) {
    const cookie_io_functions_t functions = {read_cookie, NULL, seek_for_libc, close_cookie};
    return fopencookie(cookie, "r", functions);
}
#else
static int read_for_libc(void *context, char *buffer, int capacity) {
    return (int)read_cookie(context, buffer, (size_t)capacity);
}

static off_t seek_for_libc(void *context, off_t offset, int whence) { return seek_cookie(context, offset, whence); }

static FILE *open_cookie(file_cookie *cookie) {
    return funopen(cookie, read_for_libc, NULL, seek_for_libc, close_cookie);
}
#endif

/* Takes the stream over, even if it fails. */
static FILE *fopen_packed(ingrain_fs_stream *stream) {
    file_cookie *cookie = (file_cookie *)malloc(sizeof *cookie);
    FILE *file;
    if (!cookie) {
        ingrain_fs_stream_close(stream);
        errno = ENOMEM;
        return NULL;
    }
    cookie->stream = *stream;
    cookie->excess = 0;
    file = open_cookie(cookie);
    if (!file) close_cookie(cookie);
    return file;
}

#else

static FILE *fopen_packed(ingrain_fs_stream *stream) {
    int descriptor = ingrain_open_temporary_();
    ingrain_status status = descriptor < 0 ? INGRAIN_IO_ERROR : copy_stream(&stream->packed_, descriptor);
    ingrain_fs_stream_close(stream);
    if (status == INGRAIN_OK) return ingrain_read_temporary_(descriptor, 0);
    set_errno(status);
    return descriptor < 0 ? NULL : ingrain_drop_temporary_(descriptor);
}

#endif

FILE *ingrain_fs_fopen_n(const ingrain_fs *fs, const char *path, size_t size) {
    ingrain_fs_stream stream;
    int is_folder;
    ingrain_status status = open_stream(fs, path, size, &stream, &is_folder);
    FILE *file;
    if (status != INGRAIN_OK) {
        set_errno(status);
        if (is_folder) errno = EISDIR;
        return NULL;
    }
    if (!stream.is_on_disk_) return fopen_packed(&stream);
    file = FDOPEN(stream.descriptor_, "rb");
    if (!file) ingrain_fs_stream_close(&stream);
    return file;
}

FILE *ingrain_fs_fopen(const ingrain_fs *fs, const char *path) { return ingrain_fs_fopen_n(fs, path, strlen(path)); }
