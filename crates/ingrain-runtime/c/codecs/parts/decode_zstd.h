/* ---- The zstd decoder, on libzstd or on the copy of it in ingrain_zstd.c ----------------------
 *
 *     workspace:  ingrain_zstd_ | the dictionary's tables, if there is one | the context and its buffers
 */

#if (defined(INGRAIN_WITH_ZSTD) || defined(INGRAIN_ZSTD_JOINED_)) && !defined(INGRAIN_ZSTD_H_)
#define INGRAIN_ZSTD_H_

#ifndef INGRAIN_ZSTD_JOINED_
/* Decoding in a workspace is in the second half of zstd.h, which shared builds of libzstd export too. */
#ifdef ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>
#else
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>
#undef ZSTD_STATIC_LINKING_ONLY
#endif
#include <zstd_errors.h>
#endif

typedef struct ingrain_zstd_ {
    ZSTD_DStream *context;
    ZSTD_inBuffer input;
} ingrain_zstd_;

INGRAIN_INLINE_ size_t ingrain_zstd_tables_offset_(void) {
    return sizeof(ingrain_zstd_) + ingrain_padding_(sizeof(ingrain_zstd_));
}

INGRAIN_INLINE_ size_t ingrain_zstd_context_offset_(const ingrain_frame *frame) {
    size_t tables_size = frame->dictionary ? ZSTD_estimateDDictSize(frame->dictionary_size, ZSTD_dlm_byRef) : 0;
    return ingrain_zstd_tables_offset_() + tables_size + ingrain_padding_(tables_size);
}

INGRAIN_INLINE_ ingrain_status ingrain_zstd_measure_(ingrain_frame *frame) {
    const size_t least_window = 1024, most_window = (size_t)1 << ZSTD_WINDOWLOG_LIMIT_DEFAULT;
    size_t stored_size = ZSTD_findFrameCompressedSize(frame->stored, frame->stored_size);
    uint64_t size = ZSTD_getFrameContentSize(frame->stored, frame->stored_size);
    size_t history, least, most, needed;
    if (ZSTD_isError(stored_size) || size >= ZSTD_CONTENTSIZE_ERROR || size > frame->size) return INGRAIN_DAMAGED;
    frame->stored_size = stored_size;
    frame->size = (size_t)size;

    /* Whatever window the frame claims, it cannot refer further back than its own start. */
    history = frame->size < most_window ? frame->size : most_window;
    least = ZSTD_estimateDStreamSize(least_window);
    most = ZSTD_estimateDStreamSize(history > ZSTD_BLOCKSIZE_MAX ? history : ZSTD_BLOCKSIZE_MAX);
    needed = ZSTD_estimateDStreamSize_fromFrame(frame->stored, stored_size);
    needed = needed < least ? least : needed > most ? most : needed;
    frame->workspace_size = ingrain_zstd_context_offset_(frame) + needed;
    return INGRAIN_OK;
}

INGRAIN_INLINE_ ingrain_status ingrain_zstd_begin_(void *workspace, const ingrain_frame *frame) {
    ingrain_zstd_ *state = (ingrain_zstd_ *)workspace;
    size_t tables_offset = ingrain_zstd_tables_offset_(), context_offset = ingrain_zstd_context_offset_(frame);
    const ZSTD_DDict *tables;
    state->input.src = frame->stored;
    state->input.size = frame->stored_size;
    state->input.pos = 0;
    state->context = ZSTD_initStaticDStream((char *)workspace + context_offset, frame->workspace_size - context_offset);
    if (!state->context) return INGRAIN_NO_MEMORY;
    if (!frame->dictionary) return INGRAIN_OK;

    tables = ZSTD_initStaticDDict((char *)workspace + tables_offset, context_offset - tables_offset, frame->dictionary,
                                  frame->dictionary_size, ZSTD_dlm_byRef, ZSTD_dct_auto);
    return tables && !ZSTD_isError(ZSTD_DCtx_refDDict(state->context, tables)) ? INGRAIN_OK : INGRAIN_DAMAGED;
}

INGRAIN_INLINE_ ingrain_status ingrain_zstd_next_(void *workspace, unsigned char *out, size_t size, int is_last) {
    ingrain_zstd_ *state = (ingrain_zstd_ *)workspace;
    ZSTD_outBuffer output;
    size_t result;
    output.dst = out;
    output.size = size;
    output.pos = 0;
    /* It has all of the input, so it stops only when the output is full or the frame has ended. */
    result = ZSTD_decompressStream(state->context, &output, &state->input);
    if (ZSTD_isError(result) || output.pos < size) return INGRAIN_DAMAGED;
    return is_last && result != 0 ? INGRAIN_DAMAGED : INGRAIN_OK;
}

/* The dictionary is used where it lies, so its size adds nothing to the cost of a file. */
INGRAIN_INLINE_ ingrain_status ingrain_zstd_decode_(const ingrain_frame *whole, void *out) {
#ifdef INGRAIN_ZSTD_ON_STACK_
    ZSTD_DCtx on_stack, *context = ZSTD_initStaticDCtx(&on_stack, sizeof on_stack);
#else
    ZSTD_DCtx *context = ZSTD_createDCtx();
#endif
    size_t result;
    if (!context) return INGRAIN_NO_MEMORY;
    result = ZSTD_decompress_usingDict(context, out, whole->size, whole->stored, whole->stored_size, whole->dictionary,
                                       whole->dictionary_size);
#ifndef INGRAIN_ZSTD_ON_STACK_
    ZSTD_freeDCtx(context);
#endif
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) return INGRAIN_NO_MEMORY;
    return !ZSTD_isError(result) && result == whole->size ? INGRAIN_OK : INGRAIN_DAMAGED;
}

INGRAIN_INLINE_ const ingrain_engine *ingrain_decode_zstd(void) {
    static const ingrain_engine engine = {ingrain_zstd_decode_, ingrain_zstd_measure_, ingrain_zstd_begin_,
                                          ingrain_zstd_next_};
    return &engine;
}

#endif
