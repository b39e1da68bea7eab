/* ---- The codecs ------------------------------------------------------------------------------
 *
 * To add one, add its row here and a part that defines its decoder. The table names no decoder itself,
 * so a program links only those that its handles hold.
 */

typedef struct ingrain_codec_ {
    uint32_t max_ratio;    /* The most that the format can reach of size / stored_size. */
    size_t decoder_offset; /* Of its decoder, in an ingrain_bundle. */
} ingrain_codec_;

/* The limit for a codec that this header does not know. */
#define INGRAIN_ANY_RATIO_ UINT32_C(32768)

/* NULL for INGRAIN_ENCODING_NONE, and for an encoding that this header does not know. */
INGRAIN_INLINE_ const ingrain_codec_ *ingrain_codec_of_(unsigned encoding) {
    static const ingrain_codec_ codecs[] = {
        /* 1 */ {32768, offsetof(ingrain_bundle, decoders.zstd)},
        /* 2 */ {1032, offsetof(ingrain_bundle, decoders.gzip)},
    };
    return encoding - 1 < sizeof codecs / sizeof *codecs ? &codecs[encoding - 1] : NULL;
}

/* Whether the two sizes are plausible. This keeps a damaged entry from asking for unbounded memory. */
INGRAIN_INLINE_ int ingrain_can_hold_(unsigned encoding, uint64_t stored_size, uint64_t size) {
    const ingrain_codec_ *codec;
    if (encoding == INGRAIN_ENCODING_NONE) return size == stored_size;
    codec = ingrain_codec_of_(encoding);
    return size <= stored_size * (codec ? codec->max_ratio : INGRAIN_ANY_RATIO_);
}

/* The handle's decoder for a compressed file, or NULL. */
INGRAIN_INLINE_ ingrain_decoder ingrain_decoder_of_(const ingrain_bundle *bundle, const ingrain_file *file) {
    const ingrain_codec_ *codec = ingrain_codec_of_((unsigned)file->encoding);
    if (!codec) return NULL;
    return *(const ingrain_decoder *)(const void *)((const char *)bundle + codec->decoder_offset);
}
