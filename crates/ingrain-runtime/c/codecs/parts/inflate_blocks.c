/* ---- Deflate blocks --------------------------------------------------------------------------
 *
 * Output goes straight to the caller's buffer. A match that reaches before that buffer reads the history: a ring
 * that holds the end of what earlier calls gave.
 */

enum { INGRAIN_LITERAL_BITS_ = 9, INGRAIN_LITERALS_ = 288, INGRAIN_DISTANCE_BITS_ = 7, INGRAIN_DISTANCES_ = 32 };

/* The last two symbols of each alphabet have a fixed code, but no meaning. */
enum { INGRAIN_END_OF_BLOCK_ = 256, INGRAIN_LONGEST_MATCH_ = 285, INGRAIN_FARTHEST_MATCH_ = 29 };

typedef struct ingrain_inflater_ {
    ingrain_bits_ bits;
    unsigned char *history;
    size_t window;       /* The farthest that a match may reach, and the size of the history. */
    size_t history_used; /* Grows to `window`. */
    size_t history_end;  /* Where the next byte goes. */
    size_t pending;      /* What is left to copy of a match or a stored block. */
    size_t distance;     /* Of that match; 0 for a stored block. */
    int is_in_codes, is_last_block;
    uint32_t crc, total;
    uint16_t literal_code[INGRAIN_CODE_SIZE_(INGRAIN_LITERAL_BITS_, INGRAIN_LITERALS_)];
    uint16_t distance_code[INGRAIN_CODE_SIZE_(INGRAIN_DISTANCE_BITS_, INGRAIN_DISTANCES_)];
} ingrain_inflater_;

/* Reads `count` code lengths, which are themselves coded. */
static int ingrain_read_lengths_(ingrain_inflater_ *state, unsigned char *lengths, unsigned count) {
    static const unsigned char order[19] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
    ingrain_bits_ *bits = &state->bits;
    uint16_t *code = state->distance_code; /* Not in use yet. */
    unsigned sent = ingrain_take_(bits, 4) + 4, at, repeats = 0, length = 0;
    for (at = 0; at < sizeof order; at++) lengths[order[at]] = (unsigned char)ingrain_take_(bits, at < sent ? 3 : 0);
    if (!ingrain_make_code_(code, INGRAIN_DISTANCE_BITS_, lengths, sizeof order, 0)) return 0;

    for (at = 0; at < count; at++, repeats--) {
        if (repeats == 0) {
            /* 16 repeats the last length; 17 and 18 are short and long runs of zeros. */
            unsigned symbol = ingrain_take_symbol_(bits, code, INGRAIN_DISTANCE_BITS_);
            if (symbol == 16 && at == 0) return 0;
            if (symbol != 16) length = symbol < 16 ? symbol : 0;
            repeats = 1;
            if (symbol >= 16)
                repeats = symbol < 18 ? 3 + ingrain_take_(bits, symbol - 14) : 11 + ingrain_take_(bits, 7);
        }
        lengths[at] = (unsigned char)length;
    }
    return repeats == 0 && lengths[INGRAIN_END_OF_BLOCK_] > 0;
}

static int ingrain_begin_block_(ingrain_inflater_ *state) {
    enum { stored, fixed, dynamic };
    ingrain_bits_ *bits = &state->bits;
    unsigned char lengths[INGRAIN_LITERALS_ + INGRAIN_DISTANCES_];
    unsigned literals = INGRAIN_LITERALS_, distances = INGRAIN_DISTANCES_, kind, at;
    state->is_last_block = (int)ingrain_take_(bits, 1);
    kind = ingrain_take_(bits, 2);
    if (kind == stored) {
        ingrain_drop_(bits, bits->count % 8);
        state->pending = ingrain_take_(bits, 16);
        state->distance = 0;
        if ((state->pending ^ ingrain_take_(bits, 16)) != 0xffff) return 0;
        ingrain_go_to_(bits, ingrain_next_byte_(bits));
        return bits->at <= bits->size && state->pending <= bits->size - bits->at;
    }
    if (kind == fixed) {
        for (at = 0; at < sizeof lengths; at++)
            lengths[at] = at < 144 ? 8 : at < 256 ? 9 : at < 280 ? 7 : at < 288 ? 8 : 5;
    } else {
        if (kind != dynamic) return 0;
        literals = ingrain_take_(bits, 5) + 257;
        distances = ingrain_take_(bits, 5) + 1;
        if (literals > INGRAIN_LONGEST_MATCH_ + 1 || distances > INGRAIN_FARTHEST_MATCH_ + 1) return 0;
        if (!ingrain_read_lengths_(state, lengths, literals + distances)) return 0;
    }
    state->is_in_codes = 1;
    return ingrain_make_code_(state->literal_code, INGRAIN_LITERAL_BITS_, lengths, literals, 1) &&
           ingrain_make_code_(state->distance_code, INGRAIN_DISTANCE_BITS_, lengths + literals, distances, 1);
}

/* Lengths and distances are sent as a symbol and extra bits. The first two groups of 1 << `group_bits` symbols
 * have no extra bits, and each further group has one more. */
INGRAIN_INLINE_ size_t ingrain_take_number_(ingrain_bits_ *bits, unsigned symbol, unsigned group_bits) {
    unsigned group_size = 1u << group_bits, extra_bits = (symbol >> group_bits) - 1;
    if (symbol < group_size) return symbol;
    return ((size_t)(group_size + (symbol & (group_size - 1))) << extra_bits) + ingrain_take_(bits, extra_bits);
}

/* Copies as much of the pending match or stored block as fits, and returns the new `done`. */
static size_t ingrain_copy_pending_(ingrain_inflater_ *state, unsigned char *out, size_t done, size_t size) {
    size_t distance = state->distance;
    size_t count = state->pending < size - done ? state->pending : size - done, end = done + count;
    state->pending -= count;
    if (distance == 0 && count > 0) {
        ingrain_copy_(out + done, state->bits.bytes + state->bits.at, count);
        state->bits.at += count;
        return end;
    }
    for (; done < end && done < distance; done++) {
        size_t back = distance - done;
        out[done] = state->history[state->history_end - back + (back > state->history_end ? state->window : 0)];
    }
    for (; done < end; done++) out[done] = out[done - distance];
    return end;
}

/* Decodes symbols until the block ends, `out` is full, or a match is left pending. Returns 0 for damage. It takes
 * at least one symbol, since the end of a block needs no room. */
static int ingrain_decode_symbols_(ingrain_inflater_ *state, unsigned char *out, size_t *done_so_far, size_t size) {
    size_t done = *done_so_far;
#ifdef INGRAIN_HAS_OS_
    /* A local copy stays in registers: as far as the compiler knows, writing to `out` could change `state`. */
    ingrain_bits_ copy = state->bits, *bits = &copy;
#else
    ingrain_bits_ *bits = &state->bits;
#endif
    do {
        unsigned symbol = ingrain_take_symbol_(bits, state->literal_code, INGRAIN_LITERAL_BITS_);
        size_t length, distance;
        if (symbol == INGRAIN_END_OF_BLOCK_) {
            state->is_in_codes = 0;
            break;
        }
        if (done == size || symbol > INGRAIN_LONGEST_MATCH_) return 0;
        if (symbol < INGRAIN_END_OF_BLOCK_) {
            out[done++] = (unsigned char)symbol;
            continue;
        }
        length = symbol == INGRAIN_LONGEST_MATCH_ ? 258 : 3 + ingrain_take_number_(bits, symbol - 257, 2);
        symbol = ingrain_take_symbol_(bits, state->distance_code, INGRAIN_DISTANCE_BITS_);
        if (symbol > INGRAIN_FARTHEST_MATCH_) return 0;
        distance = 1 + ingrain_take_number_(bits, symbol, 1);
        if (distance > state->window || distance > done + state->history_used) return 0;
#ifdef INGRAIN_HAS_OS_
        /* The fast path copies eight bytes at a time, and may write up to seven too many. */
        if (distance >= 8 && distance <= done && length + 8 <= size - done) {
            size_t end = done + length;
            for (; done < end; done += 8) memcpy(out + done, out + done - distance, 8);
            done = end;
            continue;
        }
#endif
        state->pending = length;
        state->distance = distance;
        break;
    } while (done < size);
#ifdef INGRAIN_HAS_OS_
    state->bits = copy;
#endif
    *done_so_far = done;
    return 1;
}

/* Gives exactly `size` bytes. With `is_last`, the last block must end after them. Returns 0 for damage. */
static int ingrain_inflate_(ingrain_inflater_ *state, unsigned char *out, size_t size, int is_last) {
    size_t done = 0;
    for (;;) {
        done = ingrain_copy_pending_(state, out, done, size);
        if (done == size && !is_last) return 1;
        if (state->pending > 0) return 0;
        if (state->is_in_codes) {
            if (!ingrain_decode_symbols_(state, out, &done, size)) return 0;
        } else if (state->is_last_block) {
            return done == size;
        } else if (!ingrain_begin_block_(state)) {
            return 0;
        }
    }
}

/* Adds what a call gave to the history. */
static void ingrain_remember_(ingrain_inflater_ *state, const unsigned char *out, size_t size) {
    size_t at = size > state->window ? size - state->window : 0;
    while (at < size) {
        size_t room = state->window - state->history_end, count = size - at < room ? size - at : room;
        ingrain_copy_(state->history + state->history_end, out + at, count);
        at += count;
        state->history_end += count;
        if (state->history_end > state->history_used) state->history_used = state->history_end;
        if (count == room) state->history_end = 0;
    }
}
