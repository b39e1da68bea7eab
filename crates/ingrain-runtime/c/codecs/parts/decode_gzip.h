/* ---- The gzip decoder, from zlib: link with -lz ---------------------------------------------- */

#if defined(INGRAIN_WITH_GZIP) && !defined(INGRAIN_GZIP_H_)
#define INGRAIN_GZIP_H_

#include <zlib.h>

typedef struct ingrain_zlib_ {
    z_stream inflater;
    size_t stored_left; /* Not yet handed to zlib. */
    size_t used;        /* Of a stream's workspace. */
} ingrain_zlib_;

/* zlib does not tell what it needs. It takes about 40 KiB, and its forks a little more. */
#define INGRAIN_ZLIB_WORKSPACE_ ((size_t)64 * 1024)

/* zlib's counts are 32 bits wide, so a larger buffer is handed over in pieces. */
INGRAIN_INLINE_ void ingrain_refill_(uInt *available, size_t *remaining) {
    if (*available > 0) return;
    *available = *remaining < (uInt)-1 ? (uInt)*remaining : (uInt)-1;
    *remaining -= *available;
}

INGRAIN_INLINE_ voidpf ingrain_zlib_allocate_(voidpf workspace, uInt count, uInt item_size) {
    ingrain_zlib_ *state = (ingrain_zlib_ *)workspace;
    size_t start = state->used + ingrain_padding_(state->used), size = (size_t)count * item_size;
    if (size > INGRAIN_ZLIB_WORKSPACE_ - start) return Z_NULL;
    state->used = start + size;
    return (char *)workspace + start;
}

INGRAIN_INLINE_ void ingrain_zlib_release_(voidpf workspace, voidpf block) {
    (void)workspace;
    (void)block;
}

INGRAIN_INLINE_ ingrain_status ingrain_zlib_start_(ingrain_zlib_ *state, const void *stored, size_t stored_size,
                                                   int is_workspace) {
    state->stored_left = stored_size;
    state->used = sizeof *state;
    state->inflater.zalloc = is_workspace ? ingrain_zlib_allocate_ : Z_NULL;
    state->inflater.zfree = is_workspace ? ingrain_zlib_release_ : Z_NULL;
    state->inflater.opaque = state;
    state->inflater.next_in = (Bytef *)(uintptr_t)stored;
    state->inflater.avail_in = 0;
    return inflateInit2(&state->inflater, 16 + MAX_WBITS) == Z_OK ? INGRAIN_OK : INGRAIN_NO_MEMORY;
}

INGRAIN_INLINE_ ingrain_status ingrain_zlib_measure_(ingrain_frame *frame) {
    frame->workspace_size = INGRAIN_ZLIB_WORKSPACE_;
    return INGRAIN_OK;
}

INGRAIN_INLINE_ ingrain_status ingrain_zlib_begin_(void *workspace, const ingrain_frame *frame) {
    return ingrain_zlib_start_((ingrain_zlib_ *)workspace, frame->stored, frame->stored_size, 1);
}

INGRAIN_INLINE_ ingrain_status ingrain_zlib_next_(void *workspace, unsigned char *out, size_t size, int is_last) {
    ingrain_zlib_ *state = (ingrain_zlib_ *)workspace;
    z_stream *inflater = &state->inflater;
    int result;
    inflater->next_out = out;
    inflater->avail_out = 0;
    do {
        ingrain_refill_(&inflater->avail_in, &state->stored_left);
        ingrain_refill_(&inflater->avail_out, &size);
        result = inflate(inflater, Z_NO_FLUSH);
    } while (result == Z_OK && (is_last || inflater->avail_out || size));
    if (result == Z_MEM_ERROR) return INGRAIN_NO_MEMORY;
    if (inflater->avail_out || size) return INGRAIN_DAMAGED;
    if (!is_last) return result == Z_OK ? INGRAIN_OK : INGRAIN_DAMAGED;
    return result == Z_STREAM_END && !inflater->avail_in && !state->stored_left ? INGRAIN_OK : INGRAIN_DAMAGED;
}

INGRAIN_INLINE_ ingrain_status ingrain_zlib_decode_(const ingrain_frame *whole, void *out) {
    ingrain_zlib_ state;
    unsigned char nowhere;
    ingrain_status status = ingrain_zlib_start_(&state, whole->stored, whole->stored_size, 0);
    if (status != INGRAIN_OK) return status;
    status = ingrain_zlib_next_(&state, out ? (unsigned char *)out : &nowhere, whole->size, 1);
    inflateEnd(&state.inflater);
    return status;
}

INGRAIN_INLINE_ const ingrain_engine *ingrain_decode_gzip(void) {
    static const ingrain_engine engine = {ingrain_zlib_decode_, ingrain_zlib_measure_, ingrain_zlib_begin_,
                                          ingrain_zlib_next_};
    return &engine;
}

#endif
