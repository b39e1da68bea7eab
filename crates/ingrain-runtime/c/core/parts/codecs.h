/* ---- The codecs ------------------------------------------------------------------------------
 *
 * Nothing here names a decoder, so a program links only those that its handles hold.
 */

/* Whether the two sizes are plausible. This keeps a damaged entry from asking for unbounded memory. */
INGRAIN_INLINE_ int ingrain_can_hold_(unsigned encoding, size_t stored_size, size_t size) {
    /* The most that each format can reach. Zstandard's also serves for codecs that this header does not know. */
    const uint32_t ratio = encoding == INGRAIN_ENCODING_GZIP     ? 1032
                           : encoding == INGRAIN_ENCODING_BROTLI ? 1048576
                                                                 : 32768;
    return encoding == INGRAIN_ENCODING_NONE ? size == stored_size : size <= (uint64_t)stored_size * ratio;
}

/* The place in a handle. It is out of range for INGRAIN_ENCODING_NONE, and for an unknown encoding. */
INGRAIN_INLINE_ unsigned ingrain_codec_of_(ingrain_encoding encoding) {
    return (unsigned)(encoding == INGRAIN_ENCODING_ZSTD_DICTIONARY ? INGRAIN_ENCODING_ZSTD : encoding) - 1;
}

INGRAIN_INLINE_ ingrain_status ingrain_set_engine(ingrain_bundle *bundle, ingrain_encoding encoding,
                                                  ingrain_engine_getter engine) {
    const unsigned codec = ingrain_codec_of_(encoding);
    if (codec >= INGRAIN_CODEC_COUNT_) return INGRAIN_NOT_FOUND;
    bundle->engines_[codec] = engine;
    bundle->functions_[codec] = NULL;
    return INGRAIN_OK;
}

INGRAIN_INLINE_ ingrain_status ingrain_set_decoder(ingrain_bundle *bundle, ingrain_encoding encoding,
                                                   ingrain_decoder decoder) {
    ingrain_status status = ingrain_set_engine(bundle, encoding, NULL);
    if (status == INGRAIN_OK) bundle->functions_[ingrain_codec_of_(encoding)] = decoder;
    return status;
}

/* A C compiler may only warn of an engine in a function's place, so there the call takes either. */
#if !defined(__cplusplus) && (defined(__clang__) || (defined(__GNUC__) && __GNUC__ >= 5))
#define ingrain_set_decoder(bundle, encoding, decoder)                                                                 \
    (__extension__ _Generic((decoder), ingrain_engine_getter: ingrain_set_engine, default: ingrain_set_decoder))(      \
        bundle, encoding, decoder)
#endif

/* Whether the handle can decode the encoding. `*engine` is NULL if a plain function does that. */
INGRAIN_INLINE_ int ingrain_has_decoder_(const ingrain_bundle *bundle, ingrain_encoding encoding,
                                         const ingrain_engine **engine) {
    const unsigned codec = ingrain_codec_of_(encoding);
    if (codec >= INGRAIN_CODEC_COUNT_) return 0;
    *engine = bundle->engines_[codec] ? bundle->engines_[codec]() : NULL;
    return *engine || (bundle->functions_[codec] && encoding != INGRAIN_ENCODING_ZSTD_DICTIONARY);
}

/* Describes all of a compressed file, and its dictionary if it has one, for an engine. */
INGRAIN_INLINE_ ingrain_status ingrain_whole_(const ingrain_bundle *bundle, const ingrain_file *file,
                                              ingrain_frame *whole) {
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
