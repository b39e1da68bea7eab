/* ---- Stand-ins for folders that the disk lacks -----------------------------------------------
 *
 * Such a folder cannot be opened or entered, so the kernel is given the folder in /proc of a process that has ended.
 * Every look-up from there fails, even "..". So a call that is not wrapped finds nothing, and changes nothing.
 */

/* Where no process can be made, as under qemu. Nothing can be made in it, but ".." leads out. */
#define LIVE_STAND_IN "/proc/self/task"

#ifdef __GLIBC__
/* The same as clone, which ThreadSanitizer would take for a fork. */
INGRAIN_EXTERN_C_ int __clone(int (*body)(void *), void *stack, int flags, void *argument, ...);
#define CLONE __clone
#else
#define CLONE clone
#endif

static int end_at_once(UNUSED void *nothing) { return 0; }

static int enter_or_open(const char *path, int flags) {
    return flags < 0 ? REAL(chdir)(path) : REAL(openat)(AT_FDCWD, path, flags | O_DIRECTORY | O_CLOEXEC);
}

/* Opens a new stand-in; or enters it, if `flags` is -1. */
SLOW_PATH int reach_stand_in(int flags) {
    __attribute__((__aligned__(16))) char stack[2048];
    char path[sizeof "/proc/2147483647"];
    const int cause = errno;
    sigset_t all, before;
    int result = -1;
    pid_t child;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    /* It copies nothing, sends no signal, and is not seen by the program's calls of wait. */
    child = CLONE(end_at_once, stack + sizeof stack, CLONE_VM | CLONE_VFORK | CLONE_FILES | CLONE_FS, NULL);
    if (child > 0) {
        snprintf(path, sizeof path, "/proc/%d", (int)child);
        result = enter_or_open(path, flags);
        syscall(SYS_wait4, child, NULL, __WCLONE, NULL);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    /* With the /proc of another namespace, the number may be a live process's. */
    if (result < 0 || REAL(faccessat)(flags < 0 ? AT_FDCWD : result, "stat", F_OK, 0) == 0) {
        if (result >= 0 && flags >= 0) close(result);
        result = enter_or_open(LIVE_STAND_IN, flags);
    }
    if (result >= 0) errno = cause;
    return result;
}

static int enter_stand_in(void) { return reach_stand_in(-1); }

/* A stand-in cannot be opened again, so descriptors are duplicates. Those share O_NONBLOCK, hence two originals. */
static int open_stand_in(int flags) {
    static kept_descriptor originals[2];
    kept_descriptor *slot = &originals[(flags & O_NONBLOCK) != 0], original = LOAD(*slot);
    int number = number_of(original);
    descriptor_link link_path;
    if (number < 0) {
        const kept_descriptor made = keep(reach_stand_in(flags & O_NONBLOCK));
        if (!made) return -1;
        if (SWAP_IF(*slot, original, made))
            original = made;
        else
            let_go(made);
        number = (int)(original & NUMBER_MASK);
    }
    if (flags & O_PATH) return REAL(openat)(AT_FDCWD, link_to(number, link_path), flags & (O_PATH | O_CLOEXEC));
    return REAL(fcntl)(number, flags & O_CLOEXEC ? F_DUPFD_CLOEXEC : F_DUPFD, 0);
}
