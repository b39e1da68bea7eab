/* ---- Reading bits ----------------------------------------------------------------------------
 *
 * All of the input is in memory. Past its end the reader gives zeros, so that callers check for the end only
 * once. That cannot go on for ever, since zeros are no valid block header.
 */

#if defined(INGRAIN_HAS_OS_) && SIZE_MAX > 0xffffffff
#define INGRAIN_WIDE_
typedef uint64_t ingrain_word_;
#else
typedef uint32_t ingrain_word_;
#endif

typedef struct ingrain_bits_ {
    const unsigned char *bytes;
    size_t size, at;    /* `at` is the next byte to load, and may be past `size`. */
    ingrain_word_ word; /* Loaded bits, the next one lowest. */
    unsigned count;
} ingrain_bits_;

/* The next 16 bits or more, without taking them. */
INGRAIN_INLINE_ ingrain_word_ ingrain_peek_(ingrain_bits_ *bits) {
#ifdef INGRAIN_WIDE_
    if (bits->count < 16 && bits->at + 8 <= bits->size) {
        /* Of the eight bytes, those that do not count as loaded will be loaded again into the same place. */
        bits->word |= ingrain_u64_(bits->bytes + bits->at) << bits->count;
        bits->at += 6;
        bits->count += 48;
    }
#endif
    for (; bits->count < 16; bits->count += 8, bits->at++)
        if (bits->at < bits->size) bits->word |= (ingrain_word_)bits->bytes[bits->at] << bits->count;
    return bits->word;
}

INGRAIN_INLINE_ void ingrain_drop_(ingrain_bits_ *bits, unsigned count) {
    bits->word >>= count;
    bits->count -= count;
}

/* Takes up to 16 bits. */
INGRAIN_LOADER_ unsigned ingrain_take_(ingrain_bits_ *bits, unsigned count) {
    unsigned value = (unsigned)(ingrain_peek_(bits) & (((ingrain_word_)1 << count) - 1));
    ingrain_drop_(bits, count);
    return value;
}

/* The offset of the first byte of which no bit was taken. */
INGRAIN_INLINE_ size_t ingrain_next_byte_(const ingrain_bits_ *bits) { return bits->at - bits->count / 8; }

INGRAIN_INLINE_ void ingrain_go_to_(ingrain_bits_ *bits, size_t at) {
    bits->at = at;
    bits->word = 0;
    bits->count = 0;
}
