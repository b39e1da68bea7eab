/* ---- The standalone decoders: compile ingrain_zstd.c or ingrain_inflate.c with the program ---- */

#if defined(INGRAIN_STANDALONE_ZSTD) && !defined(INGRAIN_ZSTD_H_)
#define INGRAIN_ZSTD_H_
INGRAIN_INLINE_ ingrain_status ingrain_decode_zstd(const void *stored, size_t stored_size, void *out, size_t out_size) {
    return ingrain_standalone_zstd_(stored, stored_size, out, out_size);
}
#endif

#if defined(INGRAIN_STANDALONE_GZIP) && !defined(INGRAIN_GZIP_H_)
#define INGRAIN_GZIP_H_
INGRAIN_INLINE_ ingrain_status ingrain_decode_gzip(const void *stored, size_t stored_size, void *out, size_t out_size) {
    return ingrain_standalone_gzip_(stored, stored_size, out, out_size);
}
#endif
