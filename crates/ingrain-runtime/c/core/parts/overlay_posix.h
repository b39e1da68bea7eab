/* ---- Opening a file below a folder on POSIX -------------------------------------------------- */

#if defined(INGRAIN_OVERLAY_) && !defined(INGRAIN_WINDOWS_)

/* -std=c99 or _POSIX_C_SOURCE can hide these flags, and it is too late here to ask for them. Their
 * values are part of each system's ABI. */
#if defined(O_NOFOLLOW) && defined(O_DIRECTORY) && defined(O_CLOEXEC)
enum { INGRAIN_O_NOFOLLOW_ = O_NOFOLLOW, INGRAIN_O_DIRECTORY_ = O_DIRECTORY, INGRAIN_O_CLOEXEC_ = O_CLOEXEC };
#elif defined(__GLIBC__)
enum { INGRAIN_O_NOFOLLOW_ = __O_NOFOLLOW, INGRAIN_O_DIRECTORY_ = __O_DIRECTORY, INGRAIN_O_CLOEXEC_ = __O_CLOEXEC };
#elif defined(__APPLE__)
enum { INGRAIN_O_NOFOLLOW_ = 0x100, INGRAIN_O_DIRECTORY_ = 0x100000, INGRAIN_O_CLOEXEC_ = 0x1000000 };
#elif defined(__FreeBSD__)
enum { INGRAIN_O_NOFOLLOW_ = 0x100, INGRAIN_O_DIRECTORY_ = 0x20000, INGRAIN_O_CLOEXEC_ = 0x100000 };
#elif defined(__NetBSD__)
enum { INGRAIN_O_NOFOLLOW_ = 0x100, INGRAIN_O_DIRECTORY_ = 0x200000, INGRAIN_O_CLOEXEC_ = 0x400000 };
#elif defined(__OpenBSD__)
enum { INGRAIN_O_NOFOLLOW_ = 0x100, INGRAIN_O_DIRECTORY_ = 0x20000, INGRAIN_O_CLOEXEC_ = 0x10000 };
#else
#error "ingrain.h needs O_NOFOLLOW: define _POSIX_C_SOURCE as 200809L, or define INGRAIN_NO_OVERLAY"
#endif
#define INGRAIN_OPEN_FOLDER_ (O_RDONLY | INGRAIN_O_CLOEXEC_ | INGRAIN_O_DIRECTORY_)
#define INGRAIN_OPEN_FILE_ (O_RDONLY | INGRAIN_O_CLOEXEC_ | O_NONBLOCK | O_NOCTTY)

/* Every system hides openat together with AT_FDCWD. */
#ifndef AT_FDCWD
INGRAIN_EXTERN_C_ int openat(int, const char *, int, ...);
#endif

typedef struct stat ingrain_stat_;
#define INGRAIN_FSTAT_ fstat
#define INGRAIN_IS_REGULAR_(mode) S_ISREG(mode)
#define INGRAIN_READ_(descriptor, buffer, size) read(descriptor, buffer, size)

/* Whether errno says that no regular file is there. Systems differ in the errno for a refused link. */
INGRAIN_INLINE_ int ingrain_is_absent_(void) {
#ifdef EFTYPE
    if (errno == EFTYPE) return 1;
#endif
    return errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG || errno == EILSEQ || errno == ELOOP ||
           errno == EMLINK || errno == ENXIO || errno == ENODEV || errno == EOPNOTSUPP;
}

/* Opens one part of the path at a time, so that not even a link that is made meanwhile is followed.
 * Returns the folder that holds the last part, and sets `*name` to that part; or returns -1. */
INGRAIN_INLINE_ int ingrain_open_parent_(const char *folder, int follows_links, char *path, const char **name) {
    int descriptor = open(folder, INGRAIN_OPEN_FOLDER_);
    char *slash;
    while (descriptor >= 0 && (slash = strchr(path, '/')) != NULL) {
        int parent = descriptor;
        *slash = 0;
        descriptor = openat(parent, path, INGRAIN_OPEN_FOLDER_ | (follows_links ? 0 : INGRAIN_O_NOFOLLOW_));
        *slash = '/';
        path = slash + 1;
        ingrain_close_keeping_errno_(parent);
    }
    *name = *path ? path : ".";
    return descriptor;
}

/* Returns a descriptor, or -1. A FIFO or terminal in a file's place does no harm. */
INGRAIN_INLINE_ int ingrain_open_below_(const char *folder, int follows_links, char *path) {
    const char *name;
    int parent = ingrain_open_parent_(folder, follows_links, path, &name), descriptor;
    if (parent < 0) return -1;
    descriptor = openat(parent, name, INGRAIN_OPEN_FILE_ | (follows_links ? 0 : INGRAIN_O_NOFOLLOW_));
    ingrain_close_keeping_errno_(parent);
    return descriptor;
}

#endif
