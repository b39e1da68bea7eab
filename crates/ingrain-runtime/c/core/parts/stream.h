/* ---- Streams ---------------------------------------------------------------------------------
 *
 * A stream copies from `file.data` if there is any, and otherwise runs an engine. A decoder that cannot
 * stream decodes the whole file into the workspace, which then serves as `file.data`.
 */

/* Frees the block if `size` is 0. Only ingrain_stream_open names this, so other streams link no allocator. */
INGRAIN_INLINE_ void *ingrain_resize_(void *block, size_t size) {
#ifdef INGRAIN_HOSTED_
    if (size > 0) return realloc(block, size);
    free(block);
#else
    (void)block;
    (void)size;
#endif
    return NULL;
}

/* Leaves the stream closed. */
INGRAIN_INLINE_ void ingrain_no_stream_(ingrain_stream *stream) {
    /* Volatile, or the stores become a call to memset. */
    volatile ingrain_stream *empty = stream;
    ingrain_no_file_(&stream->file, INGRAIN_OK);
    empty->position = 0;
    empty->engine_ = NULL;
    empty->resize_ = NULL;
    empty->workspace_ = NULL;
    empty->workspace_size_ = 0;
    empty->mark_count_ = 0;
}

/* Finds the file and its first frame, and sets `*needed` to the size of its workspace. */
INGRAIN_INLINE_ ingrain_status ingrain_plan_stream_(const ingrain_bundle *bundle, const char *path, size_t path_size,
                                                    ingrain_stream *stream, size_t *needed) {
    ingrain_status status;
    *needed = 0;
    ingrain_no_stream_(stream);
    status = ingrain_find_n(bundle, path, path_size, &stream->file);
    if (status != INGRAIN_COMPRESSED) return status;

    if (!ingrain_has_decoder_(bundle, stream->file.encoding, &stream->engine_)) return INGRAIN_NO_DECODER;
    if (!stream->engine_ || !stream->engine_->next) {
        stream->engine_ = NULL;
        *needed = stream->file.size + 1;
        return INGRAIN_OK;
    }
    stream->mark_shift_ = INGRAIN_FRAME_SHIFT_;
    while (stream->file.size >> stream->mark_shift_ > INGRAIN_MAX_MARKS_) stream->mark_shift_++;
    status = ingrain_whole_(bundle, &stream->file, &stream->frame_);
    ingrain_stand_at_(stream, 0, 0);
    if (status == INGRAIN_OK) status = ingrain_next_frame_(stream);
    if (status == INGRAIN_OK) *needed = ingrain_workspace_needed_(stream);
    return status;
}

/* Opens a stream in `workspace`, or in one that it gets from `resize`. */
INGRAIN_INLINE_ ingrain_status ingrain_start_stream_(const ingrain_bundle *bundle, const char *path, size_t path_size,
                                                     void *workspace, size_t workspace_size,
                                                     void *(*resize)(void *, size_t), ingrain_stream *stream) {
    size_t needed;
    ingrain_status status = ingrain_plan_stream_(bundle, path, path_size, stream, &needed);
    stream->workspace_ = (unsigned char *)workspace;
    stream->workspace_size_ = workspace ? workspace_size : 0;
    stream->resize_ = resize;
    if (status == INGRAIN_OK) status = ingrain_reserve_(stream, needed);
    if (status == INGRAIN_OK && needed > 0 && !stream->engine_) {
        status = ingrain_decode_(bundle, &stream->file, stream->workspace_);
        stream->workspace_[stream->file.size] = 0;
        stream->file.data = stream->workspace_;
    }
    if (status != INGRAIN_OK) ingrain_stream_close(stream);
    return status;
}

INGRAIN_INLINE_ ingrain_status ingrain_stream_open_n(const ingrain_bundle *bundle, const char *path, size_t path_size,
                                                     ingrain_stream *stream) {
    return ingrain_start_stream_(bundle, path, path_size, NULL, 0, ingrain_resize_, stream);
}

INGRAIN_INLINE_ ingrain_status ingrain_stream_open(const ingrain_bundle *bundle, const char *path,
                                                   ingrain_stream *stream) {
    return ingrain_stream_open_n(bundle, path, ingrain_length_(path), stream);
}

INGRAIN_INLINE_ ingrain_status ingrain_stream_open_in(const ingrain_bundle *bundle, const char *path, void *workspace,
                                                      size_t workspace_size, ingrain_stream *stream) {
    return ingrain_start_stream_(bundle, path, ingrain_length_(path), workspace, workspace_size, NULL, stream);
}

INGRAIN_INLINE_ ingrain_status ingrain_stream_workspace(const ingrain_bundle *bundle, const char *path, size_t *size) {
    ingrain_stream stream;
    return ingrain_plan_stream_(bundle, path, ingrain_length_(path), &stream, size);
}

INGRAIN_INLINE_ ingrain_status ingrain_stream_read(ingrain_stream *stream, void *buffer, size_t capacity, size_t *got) {
    size_t left = stream->file.size - (size_t)stream->position;
    size_t wanted = capacity < left ? capacity : left;
    *got = 0;
    if (!stream->file.stored) return INGRAIN_NOT_FOUND;
    while (*got < wanted) {
        unsigned char *out = (unsigned char *)buffer + *got;
        size_t size = wanted - *got;
        if (stream->file.data) {
            ingrain_copy_(out, stream->file.data + (size_t)stream->position, size);
        } else {
            ingrain_status status = ingrain_decode_piece_(stream, out, &size);
            if (status != INGRAIN_OK) return status;
        }
        stream->position += size;
        *got += size;
    }
    return INGRAIN_OK;
}

/* The next read does the work, so seeking to the end and back, to learn the size, is free. */
INGRAIN_INLINE_ ingrain_status ingrain_stream_seek(ingrain_stream *stream, uint64_t offset) {
    if (!stream->file.stored) return INGRAIN_NOT_FOUND;
    stream->position = offset < stream->file.size ? offset : stream->file.size;
    return stream->position == offset ? INGRAIN_OK : INGRAIN_END;
}

INGRAIN_INLINE_ void ingrain_stream_close(ingrain_stream *stream) {
    if (stream->resize_) stream->resize_(stream->workspace_, 0);
    ingrain_no_stream_(stream);
}
