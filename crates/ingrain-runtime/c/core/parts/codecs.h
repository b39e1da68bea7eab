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
        /* 3 */ {1048576, offsetof(ingrain_bundle, brotli_)},
        /* 4 */ {32768, offsetof(ingrain_bundle, decoders.zstd)},
    };
    return encoding - 1 < sizeof codecs / sizeof *codecs ? &codecs[encoding - 1] : NULL;
}

/* Whether the two sizes are plausible. This keeps a damaged entry from asking for unbounded memory. */
INGRAIN_INLINE_ int ingrain_can_hold_(unsigned encoding, size_t stored_size, size_t size) {
    const ingrain_codec_ *codec;
    if (encoding == INGRAIN_ENCODING_NONE) return size == stored_size;
    codec = ingrain_codec_of_(encoding);
    return size <= (uint64_t)stored_size * (codec ? codec->max_ratio : INGRAIN_ANY_RATIO_);
}

INGRAIN_INLINE_ ingrain_status ingrain_set_decoder(ingrain_bundle *bundle, ingrain_encoding encoding,
                                                   ingrain_decoder decoder) {
    const ingrain_codec_ *codec = ingrain_codec_of_((unsigned)encoding);
    if (!codec) return INGRAIN_NOT_FOUND;
    *(ingrain_decoder *)(void *)((char *)bundle + codec->decoder_offset) = decoder;
    return INGRAIN_OK;
}

/* The handle's decoder for a compressed file, or NULL. */
INGRAIN_INLINE_ ingrain_decoder ingrain_decoder_of_(const ingrain_bundle *bundle, const ingrain_file *file) {
    const ingrain_codec_ *codec = ingrain_codec_of_((unsigned)file->encoding);
    if (!codec) return NULL;
    return *(const ingrain_decoder *)(const void *)((const char *)bundle + codec->decoder_offset);
}

/* What our own decoders can do beyond an ingrain_decoder: streams and dictionaries. A workspace is aligned to
 * 16, and needs no cleaning up. */
typedef struct ingrain_engine_ {
    /* Narrows `frame` from the rest of a file to the first frame in it, and sets its `workspace_size`. */
    ingrain_status (*measure)(ingrain_frame_ *frame);
    ingrain_status (*begin)(void *workspace, const ingrain_frame_ *frame);
    /* Gives exactly the next `size` bytes. With `is_last`, the frame must end after them. */
    ingrain_status (*next)(void *workspace, unsigned char *out, size_t size, int is_last);
    /* Decodes a whole file that needs a dictionary. NULL for a codec that has none. */
    ingrain_status (*decode)(const ingrain_frame_ *whole, void *out);
} ingrain_engine_;

/* A handle holds only plain decoders, and their addresses differ between source files. So a decoder is asked for
 * its engine with an empty call in which `stored` and `out` are the same. Any other decoder writes nothing. */
INGRAIN_INLINE_ const ingrain_engine_ *ingrain_engine_of_(ingrain_decoder decoder) {
    const ingrain_engine_ *engine = NULL;
    decoder(&engine, 0, &engine, 0);
    return engine;
}

/* A decoder's side of that call. Returns 0 for an ordinary one. */
INGRAIN_INLINE_ int ingrain_offer_engine_(const ingrain_engine_ *engine, const void *stored, size_t stored_size,
                                          void *out) {
    if (stored_size > 0 || !out || stored != out) return 0;
    *(const ingrain_engine_ **)out = engine;
    return 1;
}

/* Describes all of a compressed file, and its dictionary if it has one, for an engine. */
INGRAIN_INLINE_ ingrain_status ingrain_whole_(const ingrain_bundle *bundle, const ingrain_file *file,
                                              ingrain_frame_ *whole) {
    ingrain_index_ table;
    ingrain_status status;
    whole->stored = file->stored;
    whole->stored_size = file->stored_size;
    whole->size = file->size;
    whole->dictionary = NULL;
    whole->dictionary_size = whole->workspace_size = 0;
    if (file->encoding != INGRAIN_ENCODING_ZSTD_DICTIONARY) return INGRAIN_OK;

    status = ingrain_load_(bundle, &table);
    if (status != INGRAIN_OK) return status;
    whole->dictionary = table.names + table.names_size + table.settings_size;
    whole->dictionary_size = table.dictionary_size;
    return table.dictionary_size > 0 ? INGRAIN_OK : INGRAIN_NO_DECODER;
}
