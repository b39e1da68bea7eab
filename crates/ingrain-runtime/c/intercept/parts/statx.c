/* ---- statx ----------------------------------------------------------------------------------- */

/* Older headers lack the number. The architectures that are not named here got the call late, or have new headers. */
#if defined(SYS_statx)
#define STATX_CALL SYS_statx
#elif defined(__x86_64__)
#define STATX_CALL 332
#elif defined(__aarch64__)
#define STATX_CALL 291
#else
#define STATX_CALL -1
#endif

typedef struct extended_time {
    int64_t seconds;
    uint32_t nanoseconds, unused;
} extended_time;

/* The kernel's struct statx. */
typedef struct extended_status {
    uint32_t mask, block_size;
    uint64_t attributes;
    uint32_t link_count, user, group;
    uint16_t mode, unused;
    uint64_t inode, size, blocks, attributes_mask;
    extended_time accessed, born, changed, modified;
    uint32_t special_major, special_minor, device_major, device_minor;
    uint64_t later_fields[14];
} extended_status;

enum { BASIC_FIELDS = 0x7ff };

static int convert_to_statx(const struct stat *found, extended_status *out) {
    memset(out, 0, sizeof *out);
    out->mask = BASIC_FIELDS;
    out->block_size = (uint32_t)found->st_blksize;
    out->link_count = (uint32_t)found->st_nlink;
    out->user = found->st_uid;
    out->group = found->st_gid;
    out->mode = (uint16_t)found->st_mode;
    out->inode = found->st_ino;
    out->size = (uint64_t)found->st_size;
    out->blocks = (uint64_t)found->st_blocks;
    out->modified.seconds = found->st_mtim.tv_sec;
    out->modified.nanoseconds = (uint32_t)found->st_mtim.tv_nsec;
    out->accessed = out->changed = out->modified;
    out->special_major = major(found->st_rdev);
    out->special_minor = minor(found->st_rdev);
    out->device_major = major(found->st_dev);
    out->device_minor = minor(found->st_dev);
    return 0;
}

#if (defined(__x86_64__) || defined(__aarch64__)) && !defined(INGRAIN_WRAP) && !defined(HAS_MEMORY_SANITIZER)
#define WRAPS_SYSCALL

/* As the C library's syscall, which allocators call before dlsym can find it. */
static long call_kernel(long number, long a, long b, long c, long d, long e, long f) {
#ifdef __x86_64__
    register long fourth __asm__("r10") = d, fifth __asm__("r8") = e, sixth __asm__("r9") = f;
    long result = number;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
#else
    register long result __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c, x3 __asm__("x3") = d,
                         x4 __asm__("x4") = e, x5 __asm__("x5") = f, x8 __asm__("x8") = number;
    __asm__ volatile("svc 0" : "+r"(result) : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x8) : "memory");
#endif
    return (unsigned long)result > -4096UL ? fail((int)-result) : result;
}
#else
#define call_kernel syscall
#endif

/* On a kernel with no statx, the C libraries answer from fstatat too. */
static int real_statx(int at, const char *path, int flags, unsigned mask, extended_status *out) {
    struct stat found;
    if (call_kernel(STATX_CALL, at, (long)path, flags, mask, (long)out, 0) == 0) {
#ifdef HAS_MEMORY_SANITIZER
        __msan_unpoison(out, sizeof *out);
#endif
        return 0;
    }
    flags &= AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW;
    return errno == ENOSYS && REAL_FSTATAT(at, path, &found, flags) == 0 ? convert_to_statx(&found, out) : -1;
}

SLOW_PATH int resolve_and_statx(int at, const char *path, int flags, unsigned mask, extended_status *out) {
    struct stat found;
    place where;
    int is_packed;
    resolve(at, path, how_for(flags), &where);
    is_packed = is_only_packed(&where, &found, flags & AT_SYMLINK_NOFOLLOW);
    if (is_packed) return is_packed < 0 ? -1 : convert_to_statx(&found, out);
    return real_statx(where.at, where.disk_path, flags, mask, out);
}

WRAP(int, statx, (int at, const char *path, int flags, unsigned mask, extended_status *out)) {
    struct stat found;
    if (!is_descriptor_meant(path, flags))
        RETURN_FILTERED(int, may_be_ours, at, -1, real_statx(at, path, flags, mask, out),
                        resolve_and_statx(at, path, flags, mask, out));
    if (real_statx(at, path, flags, mask, out) != 0) return -1;
    /* The seconds of a copy's time are a position in an index. */
    if ((uint64_t)out->modified.seconds > INGRAIN_POSITION_MASK_ && !may_hold_packed_names(at)) return 0;
    if (stat_descriptor(at, &found, AT_EMPTY_PATH) != 0) return -1;
    return found.st_dev == PACKED_DEVICE ? convert_to_statx(&found, out) : 0;
}

#ifdef WRAPS_SYSCALL
/* libuv, and so Node, opens files through the C library, but calls statx by its number. On these machines a variadic
 * call passes its arguments as a plain one does, unless it is inlined. */
WRAP(WEAK __attribute__((__noinline__)) long, syscall, (long number, long a, long b, long c, long d, long e, long f)) {
    if (number != STATX_CALL || !e) return call_kernel(number, a, b, c, d, e, f);
    return wrap_statx((int)a, (const char *)b, (int)c, (unsigned)d, (extended_status *)e);
}
#endif
