/* ---- The zstd decoder, from libzstd: link with -lzstd ---------------------------------------- */

#include <zstd.h>
#include <zstd_errors.h>

INGRAIN_INLINE_ ingrain_status ingrain_decode_zstd(const void *stored, size_t stored_size, void *out, size_t out_size) {
    size_t result = ZSTD_decompress(out, out_size, stored, stored_size);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) return INGRAIN_NO_MEMORY;
    return !ZSTD_isError(result) && result == out_size ? INGRAIN_OK : INGRAIN_DAMAGED;
}
