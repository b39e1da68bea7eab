/* ---- Copying a packed file to a memfd -------------------------------------------------------- */

/* The kernel's values, which older headers lack. */
enum { MEMFD_CLOEXEC = 1, MEMFD_SEALABLE = 2, MEMFD_EXECUTABLE = 16, ADD_SEALS = 1033 };
enum { SEAL_SEALS_AND_SIZE = 1 | 2 | 4, SEAL_WRITES = 8, SEAL_NEW_WRITES = 16 };

/* A write past the limit would kill the program with SIGXFSZ, even to a memfd. Sets errno if the file is too large. */
static int fits_size_limit(uint64_t size) {
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &limit);
    return size <= limit.rlim_cur || fail(EFBIG) == 0;
}

static int write_contents(const tree_node *file, int descriptor) {
    return fits_size_limit(file->file.size) &&
           ingrain_copy_out_(file->mount->given->bundle, file->file.path, descriptor);
}

static int stamp_copy(const tree_node *file, int descriptor) {
    const struct timespec times[2] = {{0, UTIME_OMIT}, time_of_copy(file)};
    return REAL(futimens)(descriptor, times) == 0;
}

/* Linux 6.3 lets a system make memfds that cannot be run unless that is asked for. Older ones refuse the flag. */
static int new_memfd(int flags) {
    const int memfd = (int)syscall(SYS_memfd_create, "ingrain", flags | MEMFD_SEALABLE);
    return memfd < 0 && flags & MEMFD_EXECUTABLE ? new_memfd(flags & ~MEMFD_EXECUTABLE) : forget_folder_of(memfd);
}

static int copy_to_memfd(const tree_node *file, int flags) {
    const int memfd = new_memfd(flags);
    return memfd < 0 || (write_contents(file, memfd) && stamp_copy(file, memfd)) ? memfd : close_and_fail(memfd);
}

/* Before Linux 6.7, SEAL_WRITES also forbids a shared mapping that only reads. SEAL_NEW_WRITES came with 5.1. */
static int seal(int memfd) {
    return REAL(fcntl)(memfd, ADD_SEALS, SEAL_SEALS_AND_SIZE | SEAL_NEW_WRITES) == 0 ||
           REAL(fcntl)(memfd, ADD_SEALS, SEAL_SEALS_AND_SIZE | SEAL_WRITES) == 0;
}
