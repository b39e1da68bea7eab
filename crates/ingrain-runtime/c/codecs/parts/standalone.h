/* ---- The standalone decoders: compile ingrain_zstd.c or ingrain_inflate.c with the program ---- */

#if defined(INGRAIN_STANDALONE_ZSTD) && !defined(INGRAIN_ZSTD_H_)
#define INGRAIN_ZSTD_H_
INGRAIN_INLINE_ const ingrain_engine *ingrain_decode_zstd(void) { return ingrain_standalone_zstd_(); }
#endif

#if defined(INGRAIN_STANDALONE_GZIP) && !defined(INGRAIN_GZIP_H_)
#define INGRAIN_GZIP_H_
INGRAIN_INLINE_ const ingrain_engine *ingrain_decode_gzip(void) { return ingrain_standalone_gzip_(); }
#endif
