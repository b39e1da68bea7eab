/* ---- The gzip decoder, from zlib: link with -lz ---------------------------------------------- */

#include <zlib.h>

/* zlib's counts are 32 bits wide, so a larger buffer is handed over in pieces. */
INGRAIN_INLINE_ void ingrain_refill_(uInt *available, size_t *remaining) {
    if (*available > 0) return;
    *available = *remaining < (uInt)-1 ? (uInt)*remaining : (uInt)-1;
    *remaining -= *available;
}

INGRAIN_INLINE_ ingrain_status ingrain_decode_gzip(const void *stored, size_t stored_size, void *out, size_t out_size) {
    z_stream inflater;
    Bytef nowhere;
    int result;
    inflater.zalloc = Z_NULL;
    inflater.zfree = Z_NULL;
    inflater.opaque = Z_NULL;
    inflater.next_in = (Bytef *)(uintptr_t)stored;
    inflater.next_out = out ? (Bytef *)out : &nowhere;
    inflater.avail_in = inflater.avail_out = 0;
    if (inflateInit2(&inflater, 16 + MAX_WBITS) != Z_OK) return INGRAIN_NO_MEMORY;
    do {
        ingrain_refill_(&inflater.avail_in, &stored_size);
        ingrain_refill_(&inflater.avail_out, &out_size);
        result = inflate(&inflater, Z_NO_FLUSH);
    } while (result == Z_OK);
    inflateEnd(&inflater);
    if (result == Z_MEM_ERROR) return INGRAIN_NO_MEMORY;
    if (inflater.avail_in || stored_size || inflater.avail_out || out_size) return INGRAIN_DAMAGED;
    return result == Z_STREAM_END ? INGRAIN_OK : INGRAIN_DAMAGED;
}
