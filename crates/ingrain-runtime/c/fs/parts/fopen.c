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

/* The C library reads ahead, and seeks to whole blocks, so even a forward fseek may step back a little. That would make
 * a decoder start again. So from the first such step, the cookie keeps the bytes that it read last. */
typedef struct file_cookie {
    ingrain_fs_stream stream;
    int64_t position; /* Of the FILE. It may be past the end. */
    size_t largest_read;
    char *recent; /* A ring of the `recent_size` bytes before the stream's position. */
    size_t recent_size, recent_capacity;
} file_cookie;

static size_t smaller(uint64_t one, size_t other) { return one < other ? (size_t)one : other; }

/* Moves the stream to the FILE's position. After a short step back, the ring grows to hold the next such step. */
static void catch_up(file_cookie *cookie) {
    const uint64_t step_back = cookie->stream.position - (uint64_t)cookie->position;
    if (!cookie->stream.packed_.file.data && step_back / 2 <= cookie->largest_read + BUFSIZ) {
        const size_t capacity = 2 * (size_t)step_back + BUFSIZ;
        char *ring = capacity > cookie->recent_capacity ? (char *)realloc(cookie->recent, capacity) : NULL;
        if (ring) {
            cookie->recent = ring;
            cookie->recent_capacity = capacity;
        }
    }
    ingrain_fs_stream_seek(&cookie->stream, (uint64_t)cookie->position);
    cookie->recent_size = 0;
}

/* Reads from the ring or from the stream, at most to the end of the ring. */
static ingrain_status read_piece(file_cookie *cookie, char *buffer, size_t capacity, size_t *got) {
    const uint64_t position = (uint64_t)cookie->position;
    ingrain_status status = INGRAIN_OK;
    size_t offset;
    if (cookie->stream.position - position > cookie->recent_size) catch_up(cookie);
    if (!cookie->recent) return ingrain_fs_stream_read(&cookie->stream, buffer, capacity, got);

    offset = (size_t)(position % cookie->recent_capacity);
    *got = smaller(capacity, cookie->recent_capacity - offset);
    if (position < cookie->stream.position) {
        *got = smaller(cookie->stream.position - position, *got);
    } else {
        status = ingrain_fs_stream_read(&cookie->stream, cookie->recent + offset, *got, got);
        cookie->recent_size = status == INGRAIN_OK ? smaller(cookie->recent_size + *got, cookie->recent_capacity) : 0;
    }
    memcpy(buffer, cookie->recent + offset, *got);
    return status;
}

static ssize_t read_cookie(void *context, char *buffer, size_t capacity) {
    file_cookie *cookie = (file_cookie *)context;
    size_t done, got;
    if (capacity > cookie->largest_read) cookie->largest_read = capacity;
    for (done = 0; done < capacity && (uint64_t)cookie->position < cookie->stream.size; done += got) {
        ingrain_status status = read_piece(cookie, buffer + done, capacity - done, &got);
        if (status != INGRAIN_OK) {
            set_errno(status);
            return -1;
        }
        cookie->position += (int64_t)got;
    }
    return (ssize_t)done;
}

/* As lseek. */
static int64_t seek_cookie(void *context, int64_t offset, int whence) {
    file_cookie *cookie = (file_cookie *)context;
    const int64_t base = whence == SEEK_CUR ? cookie->position : whence == SEEK_END ? (int64_t)cookie->stream.size : 0;
    if (offset < -base || offset > INT64_MAX - base) {
        errno = EINVAL;
        return -1;
    }
    return cookie->position = base + offset;
}

static int close_cookie(void *context) {
    ingrain_fs_stream_close(&((file_cookie *)context)->stream);
    free_keeping_errno(((file_cookie *)context)->recent);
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
    file_cookie *cookie = (file_cookie *)calloc(1, sizeof *cookie);
    FILE *file;
    if (!cookie) {
        ingrain_fs_stream_close(stream);
        errno = ENOMEM;
        return NULL;
    }
    cookie->stream = *stream;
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
