/* ---- The compiler and the system ------------------------------------------------------------- */

#include <stddef.h>
#include <stdint.h>

/* A cross compiler with no C library still claims to be hosted, unless it is told otherwise. */
#if __STDC_HOSTED__ && defined(__has_include)
#if __has_include(<stdlib.h>)
#define INGRAIN_HOSTED_
#endif
#elif __STDC_HOSTED__
#define INGRAIN_HOSTED_
#endif

#ifdef INGRAIN_HOSTED_
#include <stdlib.h>
#include <string.h>
#if defined(_WIN32)
#define INGRAIN_WINDOWS_
#elif defined(__unix__) || defined(__APPLE__) || defined(__wasi__) || defined(__HAIKU__)
#define INGRAIN_POSIX_
#endif
#endif

#if defined(INGRAIN_WINDOWS_) || defined(INGRAIN_POSIX_)
#define INGRAIN_HAS_OS_
#endif

/* Only the overlay needs the system's headers, which declare common words such as `pause` and `link`. */
#if defined(INGRAIN_HAS_OS_) && !defined(INGRAIN_NO_OVERLAY)
#define INGRAIN_OVERLAY_
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#ifdef INGRAIN_WINDOWS_
#include <io.h>
#define INGRAIN_CLOSE_ _close
#else
#include <unistd.h>
#define INGRAIN_CLOSE_ close
#endif
#endif

#if defined(__GNUC__) || defined(__clang__)
#define INGRAIN_MAYBE_UNUSED_ __attribute__((__unused__))
#else
#define INGRAIN_MAYBE_UNUSED_
#endif
#define INGRAIN_INLINE_ INGRAIN_MAYBE_UNUSED_ static inline

#ifdef INGRAIN_OVERLAY_
INGRAIN_INLINE_ void ingrain_close_keeping_errno_(int descriptor) {
    int cause = errno;
    INGRAIN_CLOSE_(descriptor);
    errno = cause;
}
#endif

#ifdef __cplusplus
#define INGRAIN_EXTERN_C_ extern "C"
#else
#define INGRAIN_EXTERN_C_ extern
#endif

/* For macros that expand in the user's code, where clang would ask for nullptr in place of NULL. */
#if defined(__clang__) && defined(__cplusplus)
#define INGRAIN_ALLOWING_NULL_(...)                                                                                    \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wzero-as-null-pointer-constant\"")           \
        __VA_ARGS__ _Pragma("clang diagnostic pop")
#else
#define INGRAIN_ALLOWING_NULL_(...) __VA_ARGS__
#endif
