/* ---- Which folder a descriptor, or the working folder, means ---------------------------------
 *
 * Closing is not seen, so an entry counts only while the descriptor has the identity that it had.
 */

typedef struct known_folder {
    const char *path; /* A lasting text; NULL in an empty slot. */
    uint64_t identity;
    int is_stand_in;           /* Or STANDS_FOR_LINK, for a link that was opened with O_PATH. */
    int may_hold_packed_names; /* Not so in a folder of the disk's on the way to a mount. */
} known_folder;

enum { STANDS_FOR_LINK = 2, MAX_DESCRIPTORS = 1 << 16 };

static const known_folder no_folder = {NULL, 0, 0, 0};
static known_folder folder_slots[MAX_DESCRIPTORS];

/* A child of vfork shares our memory. So the working folder that a process inherited is kept beside its own. */
static struct {
    known_folder folder;
    pid_t process;
} own_working_folder, inherited_working_folder;

static known_folder read_slot(const known_folder *slot) {
    known_folder folder = no_folder;
    folder.path = LOAD(slot->path);
    if (!folder.path) return folder;
    folder.identity = LOAD(slot->identity);
    folder.is_stand_in = LOAD(slot->is_stand_in);
    folder.may_hold_packed_names = LOAD(slot->may_hold_packed_names);
    return folder;
}

/* An empty slot is not written with nothing, so its page stays untouched. */
static void write_slot(known_folder *slot, known_folder folder) {
    if (!folder.path && !LOAD(slot->path)) return;
    STORE(slot->identity, folder.identity);
    STORE(slot->is_stand_in, folder.is_stand_in);
    STORE(slot->may_hold_packed_names, folder.may_hold_packed_names);
    STORE(slot->path, folder.path);
}

/* What `descriptor` meant once. */
static known_folder last_folder_of(int descriptor) {
    return descriptor >= 0 && descriptor < MAX_DESCRIPTORS ? read_slot(&folder_slots[descriptor]) : no_folder;
}

/* Returns `descriptor`, which may be the -1 of a failure. */
static int set_folder_of(int descriptor, known_folder folder) {
    if (descriptor >= 0 && descriptor < MAX_DESCRIPTORS) write_slot(&folder_slots[descriptor], folder);
    return descriptor;
}

static int forget_folder_of(int descriptor) { return set_folder_of(descriptor, no_folder); }

/* `at` is a descriptor or AT_FDCWD. This makes no system call. */
static int may_hold_packed_names(int at) {
    if (at != AT_FDCWD) return last_folder_of(at).may_hold_packed_names;
    return LOAD(own_working_folder.folder.path) || LOAD(inherited_working_folder.folder.path);
}

static known_folder folder_of(int at) {
    const known_folder first = at == AT_FDCWD ? read_slot(&own_working_folder.folder) : last_folder_of(at);
    const known_folder second = at == AT_FDCWD ? read_slot(&inherited_working_folder.folder) : no_folder;
    const uint64_t identity = first.path || second.path ? identity_of(at) : 0;
    return first.path && first.identity == identity ? first : second.identity == identity ? second : no_folder;
}

/* Its path is NULL if memory ran out. */
static known_folder describe_open_folder(int at, const char *path, int is_stand_in, int is_packed) {
    const known_folder folder = {lasting_text(path), identity_of(at), is_stand_in, is_stand_in || is_packed};
    return folder;
}

/* Returns `descriptor`; or closes it, and gives -1 and errno. */
static int remember_folder(int descriptor, const char *path, int is_stand_in, int is_packed) {
    const known_folder folder = describe_open_folder(descriptor, path, is_stand_in, is_packed);
    if (descriptor >= MAX_DESCRIPTORS) errno = EMFILE;
    return folder.path && descriptor < MAX_DESCRIPTORS ? set_folder_of(descriptor, folder) : close_and_fail(descriptor);
}

/* `left` is what folder_of gave before the working folder changed. */
static void set_working_folder(known_folder left, known_folder entered) {
    const pid_t process = getpid(), previous = LOAD(own_working_folder.process);
    if (LOAD(inherited_working_folder.process) == process) {
        write_slot(&inherited_working_folder.folder, no_folder);
        STORE(inherited_working_folder.process, 0);
    } else if (previous != process && left.path && left.identity == LOAD(own_working_folder.folder.identity)) {
        write_slot(&inherited_working_folder.folder, left);
        STORE(inherited_working_folder.process, previous);
    }
    write_slot(&own_working_folder.folder, entered);
    STORE(own_working_folder.process, process);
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
IF_GLIBC(WRAP_FCNTL(fcntl64))
