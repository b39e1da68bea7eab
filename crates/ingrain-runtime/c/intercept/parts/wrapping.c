/* ---- Wrappers, and the functions behind them -------------------------------------------------
 *
 * A wrapper has the function's own symbol, and the dynamic loader finds the real one. With INGRAIN_WRAP, for a static
 * program, the linker's --wrap does both. On a 64-bit system each `64` form takes the same types as the plain one.
 */

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)
#define SWAP_IF(variable, expected, value)                                                                             \
    __atomic_compare_exchange_n(&(variable), &(expected), value, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)

/* Before 2.33, glibc has no symbol for fstatat. */
#if defined(__GLIBC__) && __GLIBC__ == 2 && __GLIBC_MINOR__ < 33
#define IF_IT_HAS_FSTATAT(entry)
#define REAL_FSTATAT(at, path, found, flags) ((int)syscall(SYS_newfstatat, at, path, found, flags))
#else
#define IF_IT_HAS_FSTATAT(entry) entry
#define REAL_FSTATAT REAL(fstatat)
#endif

/* clang-format off */
#define REAL_FUNCTIONS(X)                                                                                              \
    X(access) X(chdir) X(chmod) X(chown) X(closedir) X(dirfd) X(dup) X(dup2) X(dup3) X(faccessat) X(fchdir)            \
    X(fchmodat) X(fchownat) X(fcntl) X(fdopendir) X(fopen) X(freopen) X(getcwd) X(glob) X(lchown) X(link) X(linkat)    \
    X(mkdir) X(mkdirat) X(openat) X(opendir) X(readdir) X(readlink) X(readlinkat) X(realpath) X(remove) X(rename)      \
    X(renameat) X(rewinddir) X(rmdir) X(scandir) X(seekdir) X(symlink) X(symlinkat) X(telldir) X(truncate) X(unlink)   \
    X(unlinkat) X(utime) X(utimensat) X(utimes) IF_IT_HAS_FSTATAT(X(fstatat))
/* clang-format on */

#ifdef INGRAIN_WRAP

#define SYMBOL_PREFIX "__wrap_"
#define DECLARE_REAL(name) INGRAIN_EXTERN_C_ __typeof__(name) __real_##name;
REAL_FUNCTIONS(DECLARE_REAL)
#define REAL(name) __real_##name

static void find_real_functions(void) {}

#else

#define SYMBOL_PREFIX ""
#define DECLARE_REAL(name) static void *real_##name;
REAL_FUNCTIONS(DECLARE_REAL)

static void *find_real(void **address, const char *name) {
    static const char message[] = "ingrain: link ingrain_intercept.c into the program, not into a shared library; "
                                  "if the program is static, build it with @ingrain_intercept.flags\n";
    void *found = dlsym(RTLD_NEXT, name);
    if (!found && write(STDERR_FILENO, message, sizeof message - 1) != 0) _exit(127);
    STORE(*address, found);
    return found;
}

#define REAL(name)                                                                                                     \
    (__extension__(__typeof__(&name))(LOAD(real_##name) ? LOAD(real_##name) : find_real(&real_##name, #name)))

/* Called at start-up, since dlsym is not safe in a signal handler, and clears the program's dlerror. */
static void find_real_functions(void) {
#define FIND_REAL(name) find_real(&real_##name, #name);
    REAL_FUNCTIONS(FIND_REAL)
}

#endif

/* Starts a definition. Its name in C differs from its symbol, so the headers' attributes, such as nonnull, do not
 * apply. The build of ingrain reads the names from the lines that start with WRAP. */
#define WRAP(type, name, parameters) WRAP_AS_(type, wrap_##name, #name, parameters)
#define WRAP_AS_(type, function, symbol, parameters)                                                                   \
    INGRAIN_EXTERN_C_ type function parameters __asm__(SYMBOL_PREFIX symbol);                                          \
    __attribute__((__used__, __visibility__("default"))) type function parameters

/* For code that resolves a path. Its buffers must not be on the stack of a call that does not concern us, which may
 * be a signal handler's small one. */
#define SLOW_PATH __attribute__((__noinline__)) static

/* The body that follows runs only if `condition` holds. */
#define WRAP_IF(type, name, parameters, arguments, condition)                                                          \
    SLOW_PATH type slow_##name parameters;                                                                             \
    WRAP_AS_(type, wrap_##name, #name, parameters) {                                                                   \
        return (condition) ? slow_##name arguments : REAL(name) arguments;                                             \
    }                                                                                                                  \
    static type slow_##name parameters

static int fail(int cause) {
    errno = cause;
    return -1;
}

static int close_and_fail(int descriptor) {
    int cause = errno;
    close(descriptor);
    return fail(cause);
}
