/* ---- A gzip member ---------------------------------------------------------------------------
 *
 *     1f 8b 08, flags, 6 more bytes | extra field | name | comment | CRC-16 | blocks | CRC-32, size
 *
 * The flags say which of the four parts before the blocks are there. A stream's workspace is an
 * ingrain_inflater_, followed by the history.
 */

#define INGRAIN_MAX_WINDOW_ ((size_t)32768)

/* ingrain writes a smaller window into the extra field, as the subfield "IW" with one byte: its log2. */
static size_t ingrain_window_in_(const unsigned char *extra, size_t size) {
    size_t at;
    for (at = 0; at + 5 <= size; at += 4 + (size_t)(ingrain_u32_(extra + at) >> 16))
        if (ingrain_u32_(extra + at) == ('I' | 'W' << 8 | UINT32_C(1) << 16) && extra[at + 4] < 15)
            return (size_t)1 << extra[at + 4];
    return INGRAIN_MAX_WINDOW_;
}

/* Returns the offset of the first block, or 0 for damage. Sets `*window` to the history that the member needs. */
static size_t ingrain_read_gzip_header_(const ingrain_frame *frame, size_t *window) {
    enum { has_crc = 2, has_extra = 4, has_name = 8, has_comment = 16, least_size = 20 };
    ingrain_byte_ *bytes = frame->stored;
    size_t size = frame->stored_size, at = 10;
    unsigned flag;
    *window = INGRAIN_MAX_WINDOW_;
    if (size < least_size || (ingrain_u32_(bytes) & UINT32_C(0xe0ffffff)) != UINT32_C(0x088b1f)) return 0;

    if (bytes[3] & has_extra) {
        size_t extra_size = (size_t)(ingrain_u32_(bytes + at) & 0xffff);
        at += 2;
        if (extra_size > size - at) return 0;
        *window = ingrain_window_in_(frame->stored + at, extra_size);
        at += extra_size;
    }
    for (flag = has_name; flag <= has_comment; flag <<= 1)
        while (bytes[3] & flag && at < size && bytes[at++]) {
        }
    if (size - at < 8) return 0;
    if (bytes[3] & has_crc) {
        if ((ingrain_u32_(bytes + at) ^ ingrain_crc_(0, frame->stored, at)) & 0xffff) return 0;
        at += 2;
    }
    if (*window > frame->size) *window = frame->size;
    return at;
}

static ingrain_status ingrain_inflater_measure_(ingrain_frame *frame) {
    size_t window;
    if (!ingrain_read_gzip_header_(frame, &window)) return INGRAIN_DAMAGED;
    frame->workspace_size = sizeof(ingrain_inflater_) + window;
    return INGRAIN_OK;
}

static ingrain_status ingrain_inflater_begin_(void *workspace, const ingrain_frame *frame) {
    ingrain_inflater_ *state = (ingrain_inflater_ *)workspace;
    /* Volatile, or the stores become a call to memset. */
    volatile ingrain_inflater_ *empty = state;
    state->bits.bytes = frame->stored;
    state->bits.size = frame->stored_size;
    ingrain_go_to_(&state->bits, ingrain_read_gzip_header_(frame, &state->window));
    state->history = (unsigned char *)(state + 1);
    empty->history_used = 0;
    empty->history_end = 0;
    empty->pending = 0;
    empty->distance = 0;
    empty->is_in_codes = 0;
    empty->is_last_block = 0;
    empty->crc = 0;
    empty->total = 0;
    return state->bits.at > 0 ? INGRAIN_OK : INGRAIN_DAMAGED;
}

static ingrain_status ingrain_inflater_next_(void *workspace, unsigned char *out, size_t size, int is_last) {
    ingrain_inflater_ *state = (ingrain_inflater_ *)workspace;
    size_t trailer_offset = state->bits.size - 8;
    const unsigned char *trailer = state->bits.bytes + trailer_offset;
    if (!ingrain_inflate_(state, out, size, is_last) || ingrain_next_byte_(&state->bits) > trailer_offset)
        return INGRAIN_DAMAGED;
    state->crc = ingrain_crc_(state->crc, out, size);
    state->total += (uint32_t)size;
    if (!is_last) {
        ingrain_remember_(state, out, size);
        return INGRAIN_OK;
    }
    if (ingrain_next_byte_(&state->bits) != trailer_offset) return INGRAIN_DAMAGED;
    if (ingrain_u32_(trailer) != state->crc || ingrain_u32_(trailer + 4) != state->total) return INGRAIN_DAMAGED;
    return INGRAIN_OK;
}

static ingrain_status ingrain_inflater_decode_(const ingrain_frame *whole, void *out) {
    ingrain_inflater_ state;
    if (ingrain_inflater_begin_(&state, whole) != INGRAIN_OK) return INGRAIN_DAMAGED;
    /* In a single call all that a match can reach is in `out`, so there is no history to bound. */
    state.window = INGRAIN_MAX_WINDOW_;
    return ingrain_inflater_next_(&state, (unsigned char *)out, whole->size, 1);
}

const ingrain_engine *ingrain_standalone_gzip_(void) {
    static const ingrain_engine engine = {ingrain_inflater_decode_, ingrain_inflater_measure_, ingrain_inflater_begin_,
                                          ingrain_inflater_next_};
    return &engine;
}
