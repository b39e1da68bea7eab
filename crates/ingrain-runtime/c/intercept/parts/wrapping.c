/* ---- Wrappers, and the functions behind them -------------------------------------------------
 *
 * A wrapper has the function's own symbol, and the dynamic loader finds the real one. With INGRAIN_WRAP, for a static
 * program, the linker's --wrap does both: ingrain_intercept.flags is the table of all wrappers.
 * On a 64-bit system each `64` form takes the same types as the plain one.
 */

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)
#define SWAP_IF(variable, expected, value)                                                                             \
    __atomic_compare_exchange_n(&(variable), &(expected), value, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)

#define PER_THREAD static __thread __attribute__((__tls_model__("initial-exec")))
/* For a function that C libraries have gained lately, and that a program may therefore define itself. */
#define WEAK __attribute__((__weak__))
#define UNUSED __attribute__((__unused__))
#define HIDDEN __attribute__((__visibility__("hidden")))

#if defined(__has_feature)
#if __has_feature(memory_sanitizer)
#define HAS_MEMORY_SANITIZER
#include <sanitizer/msan_interface.h>
#endif
#if __has_feature(address_sanitizer) || __has_feature(memory_sanitizer) || __has_feature(thread_sanitizer)
#define HAS_SANITIZER
#endif
#endif

#ifdef __GLIBC__
#define IF_GLIBC(...) __VA_ARGS__
#else
#define IF_GLIBC(...)
#endif

/* Before 2.33, glibc has no symbol for these. */
#if defined(__GLIBC__) && __GLIBC__ == 2 && __GLIBC_MINOR__ < 33
#define IF_IT_HAS_FSTATAT(...)
#define REAL_FSTATAT(at, path, found, flags) ((int)syscall(SYS_newfstatat, at, path, found, flags))
#else
#define IF_IT_HAS_FSTATAT(...) __VA_ARGS__
#define REAL_FSTATAT REAL(fstatat)
#endif

/* A static program has no loader to load a packed library. */
#ifdef INGRAIN_WRAP
#define IF_DYNAMIC(...)
#else
#define IF_DYNAMIC(...) __VA_ARGS__
#endif

IF_GLIBC(INGRAIN_EXTERN_C_ void __vsyslog_chk(int priority, int level, const char *form, va_list rest);)

/* clang-format off */
#define REAL_FUNCTIONS(X)                                                                                              \
    X(access) X(bindtextdomain) X(catopen) X(chdir) X(chmod) X(chown) X(closedir) X(ctime) X(ctime_r) X(dcgettext)     \
    X(dcngettext) X(dirfd) X(dup) X(dup2) X(dup3) X(execve) X(faccessat) X(fchdir) X(fchmod) X(fchmodat) X(fchown)     \
    X(fchownat) X(fcntl) X(fdopendir) X(fexecve) X(flock) X(fopen) X(freopen) X(futimens) X(futimes) X(futimesat) X(getcwd)     \
    X(getdate) X(getxattr) X(glob) X(gmtime) X(gmtime_r) X(iconv_open) X(inotify_add_watch) X(lchown) X(lgetxattr)     \
    X(linkat) X(listxattr) X(llistxattr) X(localtime) X(localtime_r) X(lremovexattr) X(lsetxattr) X(lutimes) X(mkdir)  \
    X(mkdirat) X(mkdtemp) X(mkostemps) X(mktime) X(newlocale) X(nftw) X(openat) X(opendir) X(pathconf) X(pclose)       \
    X(popen) X(posix_spawn) X(posix_spawn_file_actions_addopen) X(posix_spawn_file_actions_destroy) X(readdir)         \
    X(readlink) X(readlinkat) X(realpath) X(remove) X(removexattr) X(renameat) X(rewinddir) X(rmdir) X(scandir)        \
    X(seekdir) X(setlocale) X(setmntent) X(setxattr) X(statfs) X(statvfs) X(strftime) X(strftime_l) X(strptime)        \
    X(symlinkat) X(system) X(telldir) X(textdomain) X(timegm) X(truncate) X(tzset) X(unlink) X(unlinkat) X(utime)      \
    X(utimensat) X(utimes) X(vsyslog) X(wcsftime) X(wcsftime_l) X(fdatasync) X(fsync) X(fremovexattr) X(fsetxattr)     \
    X(clearenv) X(getenv) X(putenv) X(setenv) X(unsetenv) X(posix_spawn_file_actions_adddup2)                          \
    X(posix_spawn_file_actions_init)                                                                                   \
    IF_IT_HAS_FSTATAT(X(fstatat)) IF_DYNAMIC(X(dladdr) X(dlopen) IF_GLIBC(X(dladdr1) X(dlinfo) X(dlmopen)))            \
    IF_GLIBC(X(fts_children) X(fts_close) X(fts_open) X(fts_read) X(getdate_r) X(__vsyslog_chk))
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

static const char linked_wrongly[] = "ingrain: link ingrain_intercept.c into the program, not into a shared library; "
                                     "if the program is static, build it with @ingrain_intercept.flags\n";

static void *find_real(void **address, const char *name) {
    void *found = NULL;
#ifdef HAS_MEMORY_SANITIZER
    /* Our wrapper displaced the sanitizer's own, which tells it what the function has written. */
    char displaced[64] = "__interceptor_";
    found = dlsym(RTLD_DEFAULT, strcat(displaced, name));
#endif
    if (!found) found = dlsym(RTLD_NEXT, name);
    if (!found && write(STDERR_FILENO, linked_wrongly, sizeof linked_wrongly - 1) != 0) _exit(127);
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

/* A program may have its own timegm or mkstemps, which then wins. But a sanitizer's own weak definitions come first on
 * the linker's command line, so the basic file functions are never weak. */
#define BINDING
#ifdef HAS_SANITIZER
#define YIELDING
#else
#define YIELDING WEAK
#endif

/* For code that a sanitizer runs before it has set itself up. */
#if defined(HAS_SANITIZER) && defined(__clang__) && __clang_major__ >= 14
#define UNCHECKED __attribute__((__disable_sanitizer_instrumentation__))
#elif defined(HAS_SANITIZER) && defined(__clang__)
#define UNCHECKED __attribute__((__no_sanitize__("address", "memory", "thread")))
#elif defined(__SANITIZE_HWADDRESS__)
#define UNCHECKED __attribute__((__no_sanitize__("hwaddress")))
#else
#define UNCHECKED __attribute__((__no_sanitize_address__, __no_sanitize_thread__))
#endif

typedef struct listed_wrapper {
    const char *name;
    void (*function)(void);
} listed_wrapper;

/* For binding.c and roots.c, the linker gathers the wrappers. The entries are not const: clang++ would make
 * read-only just those whose cast changes nothing, and then refuse to put both kinds in one section. */
#ifndef INGRAIN_WRAP
#define LIST_WRAPPER(function, symbol)                                                                                 \
    INGRAIN_RETAINED_                                                                                                  \
    __attribute__((__used__, __section__("ingrain_wrappers"))) static listed_wrapper listed_##function = {             \
        symbol, (void (*)(void))function};
#else
#define LIST_WRAPPER(function, symbol)
#endif

/* Starts a definition. Its name in C differs from its symbol, so the headers' attributes, such as nonnull, do not
 * apply. The symbol is only an alias: where the program has its own, GCC's LTO would drop a body of that name. */
#define WRAP(type, name, parameters) WRAP_AS_(type, wrap_##name, #name, parameters)
#define WRAP_AS_(type, function, symbol, parameters)                                                                   \
    INGRAIN_EXTERN_C_ HIDDEN type ingrain_own_##function parameters;                                                   \
    INGRAIN_EXTERN_C_ BINDING type function parameters __asm__(SYMBOL_PREFIX symbol)                                   \
        __attribute__((__used__, __visibility__("default"), __alias__("ingrain_own_" #function)));                     \
    LIST_WRAPPER(ingrain_own_##function, symbol)                                                                       \
    type ingrain_own_##function parameters

/* For code that resolves a path. Its buffers must not be on the stack of a call that does not concern us, which may
 * be a signal handler's small one. */
#define SLOW_PATH __attribute__((__noinline__)) static

/* While this is not 0, the thread's calls are our own, and go straight to the disk. */
PER_THREAD int own_call_depth;

static int fail(int cause) {
    errno = cause;
    return -1;
}

static int close_and_fail(int descriptor) {
    const int cause = errno;
    close(descriptor);
    return fail(cause);
}

/* Whoever starts a setuid program chooses its environment and working folder. */
static int is_setuid(void) {
    const int cause = errno, is_secure = getauxval(AT_SECURE) != 0;
    errno = cause;
    return is_secure;
}

static const char *trusted_variable(const char *name) {
    const char *value = getenv(name);
    return value && *value && !is_setuid() ? value : NULL;
}

INGRAIN_EXTERN_C_ __attribute__((__weak__)) const char dynamic_section[] __asm__("_DYNAMIC");

#if !defined(INGRAIN_WRAP) && !defined(INGRAIN_PRELOADED)
/* Every program refers to this function. So the linker takes this file from a static library even if only shared
 * libraries open files, and then reports that the mounts are missing. No C library takes more than seven arguments. */
WRAP(UNCHECKED int, __libc_start_main, (void *a, void *b, void *c, void *d, void *e, void *f, void *g)) {
    typedef int (*start_main)(void *, void *, void *, void *, void *, void *, void *);
    void *real = dynamic_section ? dlsym(RTLD_NEXT, "__libc_start_main") : NULL;
    if (real) return (__extension__(start_main) real)(a, b, c, d, e, f, g);
    /* The C library has not been set up, so only bare system calls work. */
    syscall(SYS_write, STDERR_FILENO, linked_wrongly, sizeof linked_wrongly - 1);
    return (int)syscall(SYS_exit_group, 127);
}
#endif
