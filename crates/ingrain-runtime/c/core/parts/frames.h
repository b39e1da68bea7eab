/* ---- Moving among a stream's frames ----------------------------------------------------------
 *
 *     workspace:  padding to 16 | marks | padding to 16 | the engine's state
 *
 * A file has no table of its frames, so the stream notes them as it passes. Mark n is the frame that holds
 * position n << mark_shift_. A seek starts from the nearest mark, and passes frames without decoding them.
 */

typedef struct ingrain_mark_ {
    size_t stored_offset, position;
} ingrain_mark_;

enum { INGRAIN_WORKSPACE_ALIGNMENT_ = 16, INGRAIN_FRAME_SHIFT_ = 20, INGRAIN_MAX_MARKS_ = 32767 };

/* The stack that is used for contents which a seek passes over. */
#ifdef INGRAIN_HAS_OS_
#define INGRAIN_DISCARD_SIZE_ 4096
#else
#define INGRAIN_DISCARD_SIZE_ 64
#endif

INGRAIN_INLINE_ size_t ingrain_padding_(uintptr_t address) {
    return (size_t)(~address + 1) % INGRAIN_WORKSPACE_ALIGNMENT_;
}

INGRAIN_INLINE_ ingrain_mark_ *ingrain_marks_(const ingrain_stream *stream) {
    return (ingrain_mark_ *)(void *)(stream->workspace_ + ingrain_padding_((uintptr_t)stream->workspace_));
}

INGRAIN_INLINE_ size_t ingrain_marks_size_(const ingrain_stream *stream) {
    size_t size = ((stream->file.size >> stream->mark_shift_) + 1) * sizeof(ingrain_mark_);
    return size + ingrain_padding_(size);
}

INGRAIN_INLINE_ void *ingrain_engine_state_(const ingrain_stream *stream) {
    return (unsigned char *)ingrain_marks_(stream) + ingrain_marks_size_(stream);
}

/* The workspace that the current frame needs, at the worst alignment. */
INGRAIN_INLINE_ size_t ingrain_workspace_needed_(const ingrain_stream *stream) {
    size_t ours = INGRAIN_WORKSPACE_ALIGNMENT_ - 1 + ingrain_marks_size_(stream);
    return stream->frame_.workspace_size < SIZE_MAX - ours ? ours + stream->frame_.workspace_size : SIZE_MAX;
}

/* Makes the workspace at least `size` long. The marks do not survive that. */
INGRAIN_INLINE_ ingrain_status ingrain_reserve_(ingrain_stream *stream, size_t size) {
    void *block;
    if (size <= stream->workspace_size_) return INGRAIN_OK;
    if (!stream->resize_) return INGRAIN_BUFFER_TOO_SMALL;
    block = stream->resize_(stream->workspace_, size);
    if (!block) return INGRAIN_NO_MEMORY;
    stream->workspace_ = (unsigned char *)block;
    stream->workspace_size_ = size;
    stream->mark_count_ = 0;
    return INGRAIN_OK;
}

/* Goes to the start of a frame without reading it: the current frame becomes an empty one just before it. */
INGRAIN_INLINE_ void ingrain_stand_at_(ingrain_stream *stream, size_t stored_offset, size_t position) {
    stream->frame_.stored = stream->file.stored + stored_offset;
    stream->frame_.stored_size = stream->frame_.size = 0;
    stream->frame_start_ = position;
}

/* How many stored bytes follow the current frame. */
INGRAIN_INLINE_ size_t ingrain_stored_left_(const ingrain_stream *stream) {
    size_t frame_offset = (size_t)(stream->frame_.stored - stream->file.stored);
    return stream->file.stored_size - frame_offset - stream->frame_.stored_size;
}

INGRAIN_INLINE_ ingrain_status ingrain_next_frame_(ingrain_stream *stream) {
    ingrain_frame *frame = &stream->frame_;
    size_t stored_left = ingrain_stored_left_(stream), left;
    ingrain_status status;
    stream->frame_start_ += frame->size;
    stream->decoded_ = SIZE_MAX;
    frame->stored += frame->stored_size;
    frame->stored_size = stored_left;
    frame->size = left = stream->file.size - stream->frame_start_;
    status = stored_left > 0 ? stream->engine_->measure(frame) : INGRAIN_DAMAGED;
    if (status == INGRAIN_OK && frame->size > left) status = INGRAIN_DAMAGED;
    if (status != INGRAIN_OK) frame->stored_size = frame->size = 0;
    return status;
}

/* Fills in the marks that fall in the current frame, if all before them are filled in. */
INGRAIN_INLINE_ void ingrain_mark_frame_(ingrain_stream *stream) {
    size_t start = stream->frame_start_;
    while (stream->mark_count_ <= stream->file.size >> stream->mark_shift_) {
        size_t position = stream->mark_count_ << stream->mark_shift_;
        ingrain_mark_ *mark = ingrain_marks_(stream) + stream->mark_count_;
        if (position < start || position - start >= stream->frame_.size) break;
        mark->stored_offset = (size_t)(stream->frame_.stored - stream->file.stored);
        mark->position = start;
        stream->mark_count_++;
    }
}

/* Makes the current frame the one that holds `position`, which is before the end of the file. */
INGRAIN_INLINE_ ingrain_status ingrain_find_frame_(ingrain_stream *stream, size_t position) {
    if (stream->mark_count_ > 0) {
        size_t wanted = position >> stream->mark_shift_, last = stream->mark_count_ - 1;
        const ingrain_mark_ *mark = ingrain_marks_(stream) + (wanted < last ? wanted : last);
        if (position < stream->frame_start_ || mark->position > stream->frame_start_)
            ingrain_stand_at_(stream, mark->stored_offset, mark->position);
    } else if (position < stream->frame_start_) {
        ingrain_stand_at_(stream, 0, 0);
    }
    for (;;) {
        ingrain_status status;
        ingrain_mark_frame_(stream);
        if (position - stream->frame_start_ < stream->frame_.size) return INGRAIN_OK;
        status = ingrain_next_frame_(stream);
        if (status != INGRAIN_OK) return status;
    }
}

/* Decodes the next `size` bytes of the current frame. After a failure the frame must be begun again. */
INGRAIN_INLINE_ ingrain_status ingrain_pull_(ingrain_stream *stream, unsigned char *out, size_t size) {
    size_t end = stream->decoded_ + size;
    ingrain_status status = stream->engine_->next(ingrain_engine_state_(stream), out, size, end == stream->frame_.size);
    stream->decoded_ = status == INGRAIN_OK ? end : SIZE_MAX;
    return status;
}

/* Brings the decoder to `offset` in the current frame. Only going forward saves starting again. */
INGRAIN_INLINE_ ingrain_status ingrain_wind_(ingrain_stream *stream, size_t offset) {
    unsigned char discarded[INGRAIN_DISCARD_SIZE_];
    ingrain_status status = INGRAIN_OK;
    if (stream->decoded_ > offset) {
        status = ingrain_reserve_(stream, ingrain_workspace_needed_(stream));
        if (status == INGRAIN_OK) status = stream->engine_->begin(ingrain_engine_state_(stream), &stream->frame_);
        stream->decoded_ = status == INGRAIN_OK ? 0 : SIZE_MAX;
    }
    while (status == INGRAIN_OK && stream->decoded_ < offset) {
        size_t left = offset - stream->decoded_;
        status = ingrain_pull_(stream, discarded, left < sizeof discarded ? left : sizeof discarded);
    }
    return status;
}

/* Decodes from the stream's position, up to `*size` bytes or the end of a frame, and sets `*size` to how many. */
INGRAIN_INLINE_ ingrain_status ingrain_decode_piece_(ingrain_stream *stream, unsigned char *out, size_t *size) {
    size_t position = (size_t)stream->position, offset;
    ingrain_status status = ingrain_find_frame_(stream, position);
    if (status != INGRAIN_OK) return status;
    offset = position - stream->frame_start_;
    if (*size > stream->frame_.size - offset) *size = stream->frame_.size - offset;
    status = ingrain_wind_(stream, offset);
    if (status == INGRAIN_OK) status = ingrain_pull_(stream, out, *size);

    /* Only empty frames may follow the last of the contents. */
    while (status == INGRAIN_OK && position + *size == stream->file.size && ingrain_stored_left_(stream) > 0)
        status = ingrain_next_frame_(stream);
    return status;
}
