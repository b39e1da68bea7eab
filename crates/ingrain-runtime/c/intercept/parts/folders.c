/* ---- Descriptors of folders, and the working folder ------------------------------------------
 *
 * A folder that the disk lacks cannot be opened or entered, so another stands in for it. A table says which folder
 * each descriptor means. Closing is not seen, so an entry counts only while the descriptor has the inode that it had.
 */

/* Nothing can be made or removed there, so a call that is not wrapped fails and does no harm. */
#define STAND_IN "/proc/self/task"

/* It never changes and is never freed, so threads can share it. There is one for each folder that was opened. */
typedef struct known_folder {
    struct known_folder *next;
    dev_t device;
    ino_t inode;
    int is_stand_in;
    int may_hold_packed_names; /* Whether any name in it may be ours. Not so in a folder of the disk's on the way to a mount. */
    char *path;
} known_folder;

enum { MAX_DESCRIPTORS = 1 << 16, FOLDER_BUCKETS = 1 << 10 };

static known_folder *all_folders[FOLDER_BUCKETS];
static const known_folder *folder_slots[MAX_DESCRIPTORS], *working_folder_slot;

/* The one lasting copy of `wanted`; or NULL and errno. */
static const known_folder *intern_folder(known_folder wanted) {
    const size_t size = strlen(wanted.path);
    known_folder **bucket = &all_folders[ingrain_path_hash_((const unsigned char *)wanted.path, size) % FOLDER_BUCKETS];
    known_folder *folder;
    for (folder = LOAD(*bucket); folder; folder = folder->next)
        if (folder->device == wanted.device && folder->inode == wanted.inode &&
            folder->may_hold_packed_names == wanted.may_hold_packed_names && strcmp(folder->path, wanted.path) == 0)
            return folder;
    folder = (known_folder *)malloc(sizeof *folder + size + 1);
    if (!folder) return NULL;
    *folder = wanted;
    folder->path = (char *)memcpy(folder + 1, wanted.path, size + 1);
    folder->next = LOAD(*bucket);
    while (!SWAP_IF(*bucket, folder->next, folder)) continue;
    return folder;
}

/* `at` is a descriptor or AT_FDCWD. NULL if the table has no room for it. */
static const known_folder **slot_of(int at) {
    return at == AT_FDCWD ? &working_folder_slot : at >= 0 && at < MAX_DESCRIPTORS ? &folder_slots[at] : NULL;
}

/* What `at` meant once. */
static const known_folder *last_folder_of(int at) { return slot_of(at) ? LOAD(*slot_of(at)) : NULL; }

/* Returns `at`, which may be the -1 of a failure. An empty slot is not written, so its page stays untouched. */
static int set_folder_of(int at, const known_folder *folder) {
    if (slot_of(at) && last_folder_of(at) != folder) STORE(*slot_of(at), folder);
    return at;
}

static int is_folder(const known_folder *folder, const struct stat *found) {
    return folder && folder->device == found->st_dev && folder->inode == found->st_ino;
}

static const known_folder *folder_of(int at) {
    const known_folder *folder = last_folder_of(at);
    const int cause = errno;
    struct stat found;
    if (!folder || (REAL_FSTATAT(at, "", &found, AT_EMPTY_PATH) == 0 && is_folder(folder, &found))) return folder;
    set_folder_of(at, NULL);
    errno = cause;
    return NULL;
}

/* Returns whether it succeeded, and otherwise sets errno. */
static int remember_folder(int at, char *path, int is_stand_in, int is_packed) {
    known_folder wanted = {NULL, 0, 0, is_stand_in, is_stand_in || is_packed, path};
    const known_folder *folder;
    struct stat found;
    if (!slot_of(at)) return !wanted.may_hold_packed_names || fail(EMFILE) == 0;
    if (REAL_FSTATAT(at, "", &found, AT_EMPTY_PATH) != 0) return 0;
    wanted.device = found.st_dev;
    wanted.inode = found.st_ino;
    folder = intern_folder(wanted);
    set_folder_of(at, folder);
    return folder != NULL;
}

WRAP(int, dup, (int from)) { return set_folder_of(REAL(dup)(from), last_folder_of(from)); }

WRAP(int, dup2, (int from, int to)) { return set_folder_of(REAL(dup2)(from, to), last_folder_of(from)); }

WRAP(int, dup3, (int from, int to, int flags)) {
    return set_folder_of(REAL(dup3)(from, to, flags), last_folder_of(from));
}

/* The C libraries, too, take the third argument whether or not it was given. */
#define WRAP_FCNTL(name)                                                                                               \
    WRAP(int, name, (int descriptor, int command, ...)) {                                                              \
        va_list rest;                                                                                                  \
        int result;                                                                                                    \
        va_start(rest, command);                                                                                       \
        result = REAL(fcntl)(descriptor, command, va_arg(rest, void *));                                               \
        va_end(rest);                                                                                                  \
        if (command == F_DUPFD || command == F_DUPFD_CLOEXEC) set_folder_of(result, last_folder_of(descriptor));       \
        return result;                                                                                                 \
    }

WRAP_FCNTL(fcntl)
#ifdef __GLIBC__
WRAP_FCNTL(fcntl64)
#endif
