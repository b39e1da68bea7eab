/* ---- Descriptors that we keep ----------------------------------------------------------------
 *
 * The program may close any descriptor, and reuse its number. So each is checked before use.
 */

typedef char descriptor_link[sizeof "/proc/self/fd/-2147483648"];

static const char *link_to(int descriptor, descriptor_link link_path) {
    snprintf(link_path, sizeof(descriptor_link), "/proc/self/fd/%d", descriptor);
    return link_path;
}

/* A hash of the device and inode, which is never 0. */
static uint64_t identity_in(const struct stat *found) {
    return ingrain_mix_(ingrain_mix_(0, found->st_dev), found->st_ino) | UINT64_C(1) << 63;
}

/* `at` may be AT_FDCWD. Gives 0 if it is not open. errno stays as it is. */
static uint64_t identity_of(int at) {
    const int cause = errno;
    struct stat found;
    const int is_open = REAL_FSTATAT(at, "", &found, AT_EMPTY_PATH) == 0;
    errno = cause;
    return is_open ? identity_in(&found) : 0;
}

/* The number in the low bits, and the file's identity above them, so that threads can swap both at once. 0 is none. */
typedef uint64_t kept_descriptor;

#define NUMBER_MASK UINT64_C(0xffffff)

/* Programs expect `open` to give low numbers in order. The kernel's first table has 64, and is slow to grow. */
enum { FIRST_KEPT_NUMBER = 48 };

/* Moves a descriptor that is closed on exec out of the program's way. Gives 0 for -1. */
static kept_descriptor keep(int descriptor) {
    const int moved = descriptor < 0 ? -1 : REAL(fcntl)(descriptor, F_DUPFD_CLOEXEC, FIRST_KEPT_NUMBER);
    if (descriptor < 0) return 0;
    if (moved >= 0) close(descriptor);
    if (moved >= 0) descriptor = moved;
    return (identity_of(descriptor) & ~NUMBER_MASK) | (uint64_t)descriptor;
}

/* The number, or -1 if the descriptor is no longer ours. */
static int number_of(kept_descriptor kept) {
    const int number = (int)(kept & NUMBER_MASK);
    return kept && (identity_of(number) & ~NUMBER_MASK) == (kept & ~NUMBER_MASK) ? number : -1;
}

static void let_go(kept_descriptor kept) {
    const int number = number_of(kept);
    if (number >= 0) close(number);
}

/* A lasting path for the descriptor that no earlier one had; or NULL. The loader and tzset take an equal path for the
 * same file, so a number that comes again gets a serial number, spelled in binary with "//" and "/.". */
static const char *unique_link_to(int descriptor) {
    static int highest;
    static unsigned repeats;
    char path[128] = "/proc/self/fd";
    int seen = LOAD(highest);
    unsigned serial = 0;
    if (descriptor <= seen || !SWAP_IF(highest, seen, descriptor))
        serial = __atomic_add_fetch(&repeats, 1, __ATOMIC_RELAXED);
    for (; serial > 0; serial >>= 1) strcat(path, serial & 1 ? "/." : "//");
    snprintf(path + strlen(path), sizeof path - strlen(path), "/%d", descriptor);
    return lasting_text(path);
}
