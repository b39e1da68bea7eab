/* ---- How Zstandard is configured ------------------------------------------------------------- */

/* The program's warnings are not meant for another project's code. */
#if defined(__clang__)
#pragma clang diagnostic ignored "-Weverything"
#elif defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wcast-qual"
#pragma GCC diagnostic ignored "-Wcast-align"
#pragma GCC diagnostic ignored "-Wredundant-decls"
#pragma GCC diagnostic ignored "-Wswitch-default"
#pragma GCC diagnostic ignored "-Wswitch-enum"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-macros"
#pragma GCC diagnostic ignored "-Wunused-const-variable"
#elif defined(_MSC_VER)
#pragma warning(push, 1)
#endif

/* A program that also builds libzstd may set these for all of its sources. */
#undef DEBUGLEVEL
#undef XXH_NAMESPACE
#undef ZSTD_DLL_EXPORT
#undef ZSTD_DLL_IMPORT
#undef ZSTD_LEGACY_SUPPORT

#define DEBUGLEVEL 0
#define FSE_STATIC_LINKING_ONLY
#define XXH_INLINE_ALL
#define XXH_NO_STDLIB
#define ZSTD_DISABLE_ASM 1
#define ZSTD_LEGACY_SUPPORT 0
#define ZSTD_STATIC_LINKING_ONLY
#define ZSTD_STRIP_ERROR_STRINGS
#define ZSTD_TRACE 0

/* This lets the compiler drop what ingrain does not call. */
#define ZSTDERRORLIB_VISIBLE static
#define ZSTDLIB_VISIBLE static

/* What follows takes the place of zstd_deps.h. */
#include <limits.h>

#define ZSTD_div64(dividend, divisor) ((dividend) / (divisor))

#ifdef INGRAIN_HOSTED_
#define ZSTD_malloc(size) malloc(size)
#define ZSTD_calloc(count, size) calloc(count, size)
#define ZSTD_free(block) free(block)
#if defined(__GNUC__) || defined(__clang__)
#define ZSTD_memcpy __builtin_memcpy
#define ZSTD_memmove __builtin_memmove
#define ZSTD_memset __builtin_memset
#else
#define ZSTD_memcpy memcpy
#define ZSTD_memmove memmove
#define ZSTD_memset memset
#endif

#else
/* With no heap, ingrain_read puts the context on the stack. The smallest buffer for literals keeps it to 31 KiB. */
#define INGRAIN_ZSTD_ON_STACK_
#define ZSTD_DECODER_INTERNAL_BUFFER 64
#define ZSTD_NO_INTRINSICS
#define ZSTD_malloc(size) NULL
#define ZSTD_calloc(count, size) NULL
#define ZSTD_free(block) ((void)(block))

/* Clang's <intrin.h>, which is included for MSVC, needs <stdlib.h>. */
#ifdef __clang__
#undef _MSC_VER
#endif

/* Volatile, or the loops become calls to the C library. */
static void *ingrain_move_bytes_(void *to, const void *from, size_t size) {
    volatile unsigned char *out = (unsigned char *)to;
    const unsigned char *in = (const unsigned char *)from;
    if ((uintptr_t)to < (uintptr_t)from)
        while (size-- > 0) *out++ = *in++;
    else
        while (size-- > 0) out[size] = in[size];
    return to;
}

static void *ingrain_set_bytes_(void *to, int value, size_t size) {
    while (size-- > 0) ((volatile unsigned char *)to)[size] = (unsigned char)value;
    return to;
}

#define memcpy ingrain_move_bytes_
#define memset ingrain_set_bytes_
#define ZSTD_memcpy ingrain_move_bytes_
#define ZSTD_memmove ingrain_move_bytes_
#define ZSTD_memset ingrain_set_bytes_
#endif
