/* ---- System calls -----------------------------------------------------------------------------
 *
 * On these machines the C library's struct stat and struct dirent are the kernel's own.
 */

int *__errno_location(void) {
    static int cause;
    return &cause;
}

static long call(long number, long a, long b, long c, long d, long e, long f) {
    const long result = call_kernel(a, b, c, d, e, f, number);
    if (result >= 0 || result < -4095) return result;
    errno = (int)-result;
    return -1;
}

/* Before 1.2.4, musl defines these names of system calls as macros. */
#undef pread64
#undef pwrite64
#undef prlimit64

#define CALL(...) CALL_WITH_SIX(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define CALL_WITH_SIX(name, a, b, c, d, e, f, ...)                                                                     \
    call(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

long syscall(long number, ...) {
    long words[6];
    va_list rest;
    va_start(rest, number);
    for (int at = 0; at < 6; at++) words[at] = va_arg(rest, long);
    va_end(rest);
    return call(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

#define OPEN_AT(at)                                                                                                    \
    va_list rest;                                                                                                      \
    va_start(rest, flags);                                                                                             \
    const int mode = flags & O_CREAT ? va_arg(rest, int) : 0;                                                          \
    va_end(rest);                                                                                                      \
    return CALL(openat, at, path, flags, mode)

int open(const char *path, int flags, ...) { OPEN_AT(AT_FDCWD); }
int openat(int at, const char *path, int flags, ...) { OPEN_AT(at); }
int close(int descriptor) { return CALL(close, descriptor); }
int dup3(int from, int to, int flags) { return CALL(dup3, from, to, flags); }
ssize_t read(int descriptor, void *out, size_t size) { return CALL(read, descriptor, out, size); }
ssize_t pread(int descriptor, void *out, size_t size, off_t at) { return CALL(pread64, descriptor, out, size, at); }
ssize_t write(int descriptor, const void *bytes, size_t size) { return CALL(write, descriptor, bytes, size); }
ssize_t pwrite(int descriptor, const void *in, size_t size, off_t at) {
    return CALL(pwrite64, descriptor, in, size, at);
}
int flock(int descriptor, int operation) { return CALL(flock, descriptor, operation); }
int fsync(int descriptor) { return CALL(fsync, descriptor); }
int syncfs(int descriptor) { return CALL(syncfs, descriptor); }

int fstatat(int at, const char *path, struct stat *out, int flags) { return CALL(newfstatat, at, path, out, flags); }
int stat(const char *path, struct stat *out) { return CALL(newfstatat, AT_FDCWD, path, out); }
int lstat(const char *path, struct stat *out) { return CALL(newfstatat, AT_FDCWD, path, out, AT_SYMLINK_NOFOLLOW); }
int fstat(int descriptor, struct stat *out) { return CALL(fstat, descriptor, out); }
int access(const char *path, int mode) { return CALL(faccessat, AT_FDCWD, path, mode); }
ssize_t readlink(const char *path, char *out, size_t size) { return CALL(readlinkat, AT_FDCWD, path, out, size); }
ssize_t readlinkat(int at, const char *path, char *out, size_t size) { return CALL(readlinkat, at, path, out, size); }

/* Gives only the flags of the mount. */
int statvfs(const char *path, struct statvfs *out) {
    struct statfs found;
    if (CALL(statfs, path, &found) != 0) return -1;
    out->f_flag = (unsigned long)found.f_flags;
    return 0;
}

int mkdir(const char *path, mode_t mode) { return CALL(mkdirat, AT_FDCWD, path, mode); }
int rmdir(const char *path) { return CALL(unlinkat, AT_FDCWD, path, AT_REMOVEDIR); }
int unlink(const char *path) { return CALL(unlinkat, AT_FDCWD, path); }
int symlink(const char *target, const char *path) { return CALL(symlinkat, target, AT_FDCWD, path); }
int chmod(const char *path, mode_t mode) { return CALL(fchmodat, AT_FDCWD, path, mode); }
int fchmod(int descriptor, mode_t mode) { return CALL(fchmod, descriptor, mode); }
int futimens(int descriptor, const struct timespec times[2]) { return CALL(utimensat, descriptor, NULL, times); }
int utimensat(int at, const char *path, const struct timespec times[2], int flags) {
    return CALL(utimensat, at, path, times, flags);
}
int rename(const char *from, const char *to) {
#ifdef SYS_renameat
    return CALL(renameat, AT_FDCWD, from, AT_FDCWD, to);
#else
    return CALL(renameat2, AT_FDCWD, from, AT_FDCWD, to);
#endif
}

void *mmap(void *address, size_t size, int protection, int flags, int descriptor, off_t offset) {
    return (void *)CALL(mmap, address, size, protection, flags, descriptor, offset);
}
int munmap(void *address, size_t size) { return CALL(munmap, address, size); }
int mprotect(void *address, size_t size, int protection) { return CALL(mprotect, address, size, protection); }

uid_t getuid(void) { return CALL(getuid); }
uid_t geteuid(void) { return CALL(geteuid); }
gid_t getgid(void) { return CALL(getgid); }
gid_t getegid(void) { return CALL(getegid); }
int execve(const char *path, char *const words[], char *const variables[]) {
    return CALL(execve, path, words, variables);
}
void _exit(int status) {
    for (;;) CALL(exit_group, status);
}

#ifdef __GLIBC__
int getrlimit(__rlimit_resource_t resource, struct rlimit *out) { return CALL(prlimit64, 0, resource, NULL, out); }
#else
int getrlimit(int resource, struct rlimit *out) { return CALL(prlimit64, 0, resource, NULL, out); }
#endif

int nanosleep(const struct timespec *span, struct timespec *left) { return CALL(nanosleep, span, left); }
int clock_gettime(clockid_t clock, struct timespec *now) { return CALL(clock_gettime, clock, now); }
time_t time(time_t *out) {
    struct timespec now = {0, 0};
    clock_gettime(CLOCK_REALTIME, &now);
    return out ? *out = now.tv_sec : now.tv_sec;
}
