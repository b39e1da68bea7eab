/* ---- Whole files and streams ----------------------------------------------------------------- */

static ingrain_status read_match(const fs_match *match, ingrain_file *file) {
    const disk_folder *folder = &match->layer->folder;
    if (match->is_folder) return INGRAIN_NOT_FOUND;
    if (folder->path)
        return ingrain_read_below_(folder->path, folder->follows_links, match->path, match->path_size, file);
    if (!match->packed.data) return ingrain_open_n(&match->layer->bundle, NULL, match->path, match->path_size, file);
    *file = match->packed;
    return INGRAIN_OK;
}

ingrain_status ingrain_fs_open_n(const ingrain_fs *fs, const char *given, size_t size, ingrain_file *file) {
    fs_path path;
    fs_match match;
    ingrain_status status = look_up(fs, given, size, &path, &match);
    memset(file, 0, sizeof *file);
    if (status == INGRAIN_OK) status = read_match(&match, file);
    release_path(&path);
    return status;
}

ingrain_status ingrain_fs_open(const ingrain_fs *fs, const char *path, ingrain_file *file) {
    return ingrain_fs_open_n(fs, path, strlen(path), file);
}

static ingrain_status stream_from_disk(const fs_match *match, ingrain_fs_stream *stream) {
    const disk_folder *top = &match->layer->folder;
    /* It may have been replaced since the look-up. */
    const ingrain_status status =
        ingrain_open_regular_(top->path, top->follows_links, match->path, &stream->descriptor_, &stream->size);
    stream->is_on_disk_ = status == INGRAIN_OK;
    return status == INGRAIN_IO_ERROR ? system_error() : status;
}

static ingrain_status stream_from_bundle(const fs_match *match, ingrain_fs_stream *stream) {
    const fs_layer *layer = match->layer;
    if (match->packed.data) {
        /* A stream of a stored file is only this, so a second look-up is saved. */
        stream->packed_.file = match->packed;
    } else {
        ingrain_status status = ingrain_stream_open_n(&layer->bundle, match->path, match->path_size, &stream->packed_);
        if (status != INGRAIN_OK) return status;
    }
    stream->size = match->packed.size;
    stream->mapping_ = layer->mapping;
    if (layer->mapping) add_atomically(&layer->mapping->users, 1);
    return INGRAIN_OK;
}

/* A folder is not found, and sets `*is_folder`. */
static ingrain_status open_stream(const ingrain_fs *fs, const char *given, size_t size, ingrain_fs_stream *stream,
                                  int *is_folder) {
    fs_path path;
    fs_match match;
    ingrain_status status = look_up(fs, given, size, &path, &match);
    memset(stream, 0, sizeof *stream);
    *is_folder = status == INGRAIN_OK && match.is_folder;
    if (*is_folder) status = INGRAIN_NOT_FOUND;
    if (status == INGRAIN_OK)
        status = match.layer->folder.path ? stream_from_disk(&match, stream) : stream_from_bundle(&match, stream);
    release_path(&path);
    return status;
}

ingrain_status ingrain_fs_stream_open_n(const ingrain_fs *fs, const char *path, size_t size,
                                        ingrain_fs_stream *stream) {
    int is_folder;
    return open_stream(fs, path, size, stream, &is_folder);
}

ingrain_status ingrain_fs_stream_open(const ingrain_fs *fs, const char *path, ingrain_fs_stream *stream) {
    return ingrain_fs_stream_open_n(fs, path, strlen(path), stream);
}

ingrain_status ingrain_fs_stream_read(ingrain_fs_stream *stream, void *buffer, size_t capacity, size_t *got) {
    const uint64_t left = stream->size - stream->position;
    const size_t wanted = capacity < left ? capacity : (size_t)left;
    ingrain_status status = INGRAIN_DAMAGED;
    *got = 0;
    if (stream->is_on_disk_)
        status = ingrain_read_fully_(stream->descriptor_, buffer, wanted, got) ? INGRAIN_OK : system_error();
    else if (!is_overwritten(stream->mapping_))
        status = ingrain_stream_read(&stream->packed_, buffer, capacity, got);
    stream->position += *got;
    return status;
}

ingrain_status ingrain_fs_stream_seek(ingrain_fs_stream *stream, uint64_t offset) {
    const uint64_t target = offset < stream->size ? offset : stream->size;
    if (stream->is_on_disk_ && SEEK_TO(stream->descriptor_, target) < 0) return system_error();
    if (!stream->is_on_disk_ && ingrain_stream_seek(&stream->packed_, target) != INGRAIN_OK) return INGRAIN_NOT_FOUND;
    stream->position = target;
    return target == offset ? INGRAIN_OK : INGRAIN_END;
}

void ingrain_fs_stream_close(ingrain_fs_stream *stream) {
    int cause = errno;
    if (stream->is_on_disk_) INGRAIN_CLOSE_(stream->descriptor_);
    ingrain_stream_close(&stream->packed_);
    release_mapping(stream->mapping_);
    stream->size = stream->position = 0;
    stream->mapping_ = NULL;
    stream->is_on_disk_ = 0;
    errno = cause;
}
