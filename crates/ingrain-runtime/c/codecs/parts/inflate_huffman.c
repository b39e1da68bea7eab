/* ---- Huffman codes ---------------------------------------------------------------------------
 *
 * A code is one array:   how many codes have each length | a table for short codes | the symbols in code order
 *
 * The table is indexed by the next bits of input, and holds symbol << 4 | length. Where it holds 0, the code is
 * longer, and is found by counting.
 */

enum { INGRAIN_LENGTHS_ = 16, INGRAIN_NO_SYMBOL_ = 0xfff };

#define INGRAIN_CODE_SIZE_(table_bits, symbols) (INGRAIN_LENGTHS_ + (1 << (table_bits)) + (symbols))

/* Volatile on bare metal, or the loop becomes a call to memset. */
static void ingrain_clear_code_(uint16_t *code, unsigned count) {
#ifdef INGRAIN_HAS_OS_
    memset(code, 0, count * sizeof *code);
#else
    while (count-- > 0) ((volatile uint16_t *)code)[count] = 0;
#endif
}

/* Makes the canonical code for these lengths. Returns 0 if they leave a pattern of bits with two meanings or
 * none. With `may_be_tiny`, a lone code of one bit is allowed, as is no code at all. */
static int ingrain_make_code_(uint16_t *code, unsigned table_bits, const unsigned char *lengths, unsigned count,
                              int may_be_tiny) {
    uint16_t *table = code + INGRAIN_LENGTHS_, *symbols = table + (1u << table_bits);
    uint16_t next_place[INGRAIN_LENGTHS_];
    unsigned symbol, length, place, used = 0, pattern = 0;
    int32_t unused_patterns = 1;

    ingrain_clear_code_(code, INGRAIN_LENGTHS_ + (1u << table_bits));
    for (symbol = 0; symbol < count; symbol++) code[lengths[symbol]]++;
    for (length = 1; length < INGRAIN_LENGTHS_; length++) {
        next_place[length] = (uint16_t)used;
        used += code[length];
        unused_patterns = unused_patterns * 2 - code[length];
        if (unused_patterns < 0) return 0;
    }
    if (unused_patterns > 0 && !(may_be_tiny && used == code[1])) return 0;
    for (symbol = 0; symbol < count; symbol++)
        if (lengths[symbol]) symbols[next_place[lengths[symbol]]++] = (uint16_t)symbol;

    for (place = 0; place < used && (length = lengths[symbols[place]]) <= table_bits; place++) {
        unsigned at, bit = 1u << (length - 1);
        for (at = pattern; at < 1u << table_bits; at += 1u << length)
            table[at] = (uint16_t)((unsigned)symbols[place] << 4 | length);
        /* Codes are sent from their highest bit, so the next pattern is this one plus 1, mirrored. */
        for (; pattern & bit; bit >>= 1) pattern ^= bit;
        pattern |= bit;
    }
    return 1;
}

/* What the table would hold for `word`, if it were large enough. */
static unsigned ingrain_count_to_symbol_(const uint16_t *code, unsigned table_bits, ingrain_word_ word) {
    const uint16_t *symbols = code + INGRAIN_LENGTHS_ + (1u << table_bits);
    unsigned length, rank = 0; /* Among the patterns of this length that no shorter code begins. */
    for (length = 1; length < INGRAIN_LENGTHS_; length++, word >>= 1) {
        rank = rank << 1 | (unsigned)(word & 1);
        if (rank < code[length]) return (unsigned)symbols[rank] << 4 | length;
        rank -= code[length];
        symbols += code[length];
    }
    return (unsigned)INGRAIN_NO_SYMBOL_ << 4;
}

INGRAIN_LOADER_ unsigned ingrain_take_symbol_(ingrain_bits_ *bits, const uint16_t *code, unsigned table_bits) {
    ingrain_word_ word = ingrain_peek_(bits);
    unsigned entry = code[INGRAIN_LENGTHS_ + (word & ((1u << table_bits) - 1))];
    if (!entry) entry = ingrain_count_to_symbol_(code, table_bits, word);
    ingrain_drop_(bits, entry & 15);
    return entry >> 4;
}
