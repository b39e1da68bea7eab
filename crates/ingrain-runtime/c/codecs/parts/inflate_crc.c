/* ---- CRC-32 ----------------------------------------------------------------------------------
 *
 * A CRC is linear, so entry i of a table is the XOR of the entries for the bits that are set in i.
 */

#define INGRAIN_XOR_4_(x, a, b) x, x ^ a, x ^ b, x ^ a ^ b
#define INGRAIN_XOR_16_(x, a, b, c, d)                                                                                 \
    INGRAIN_XOR_4_(x, a, b), INGRAIN_XOR_4_(x ^ c, a, b), INGRAIN_XOR_4_(x ^ d, a, b), INGRAIN_XOR_4_(x ^ c ^ d, a, b)

#ifdef INGRAIN_HAS_OS_
#define INGRAIN_XOR_64_(x, a, b, c, d, e, f)                                                                           \
    INGRAIN_XOR_16_(x, a, b, c, d), INGRAIN_XOR_16_(x ^ e, a, b, c, d), INGRAIN_XOR_16_(x ^ f, a, b, c, d),            \
        INGRAIN_XOR_16_(x ^ e ^ f, a, b, c, d)
#define INGRAIN_XOR_256_(x, a, b, c, d, e, f, g, h)                                                                    \
    INGRAIN_XOR_64_(x, a, b, c, d, e, f), INGRAIN_XOR_64_(x ^ g, a, b, c, d, e, f),                                    \
        INGRAIN_XOR_64_(x ^ h, a, b, c, d, e, f), INGRAIN_XOR_64_(x ^ g ^ h, a, b, c, d, e, f)

/* Row n is for a byte that n more bytes follow. Bare metal does without these 4 KiB. */
static const uint32_t ingrain_crc_slices_[4][256] = {
    {INGRAIN_XOR_256_(0, 0x77073096, 0xee0e612c, 0x076dc419, 0x0edb8832, 0x1db71064, 0x3b6e20c8, 0x76dc4190,
                      0xedb88320)},
    {INGRAIN_XOR_256_(0, 0x191b3141, 0x32366282, 0x646cc504, 0xc8d98a08, 0x4ac21251, 0x958424a2, 0xf0794f05,
                      0x3b83984b)},
    {INGRAIN_XOR_256_(0, 0x01c26a37, 0x0384d46e, 0x0709a8dc, 0x0e1351b8, 0x1c26a370, 0x384d46e0, 0x709a8dc0,
                      0xe1351b80)},
    {INGRAIN_XOR_256_(0, 0xb8bc6765, 0xaa09c88b, 0x8f629757, 0xc5b428ef, 0x5019579f, 0xa032af3e, 0x9b14583d,
                      0xed59b63b)},
};
#endif

static uint32_t ingrain_crc_(uint32_t crc, const unsigned char *bytes, size_t size) {
    static const uint32_t nibbles[16] = {INGRAIN_XOR_16_(0, 0x1db71064, 0x3b6e20c8, 0x76dc4190, 0xedb88320)};
    crc = ~crc;
#ifdef INGRAIN_HAS_OS_
    for (; size >= 4; size -= 4, bytes += 4) {
        crc ^= ingrain_u32_(bytes);
        crc = ingrain_crc_slices_[3][crc & 255] ^ ingrain_crc_slices_[2][crc >> 8 & 255] ^
              ingrain_crc_slices_[1][crc >> 16 & 255] ^ ingrain_crc_slices_[0][crc >> 24];
    }
#endif
    for (; size > 0; size--) {
        crc ^= *bytes++;
        crc = crc >> 4 ^ nibbles[crc & 15];
        crc = crc >> 4 ^ nibbles[crc & 15];
    }
    return ~crc;
}
