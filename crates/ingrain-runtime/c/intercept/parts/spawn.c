/* ---- posix_spawn -----------------------------------------------------------------------------
 *
 * The child carries its file actions out with no wrapper, so their paths are resolved when they are added.
 */

typedef posix_spawn_file_actions_t spawn_actions;

/* The folder that a list of actions changes to, from which its later paths and the program's are found. */
typedef struct spawn_folder {
    const spawn_actions *actions; /* NULL in a free slot. */
    const char *path;
    int is_only_packed; /* Then the list has no such action, and only a launcher can start the program there. */
} spawn_folder;

enum { MAX_SPAWN_FOLDERS = 64 };

static spawn_folder spawn_folders[MAX_SPAWN_FOLDERS];

static spawn_folder *folder_of_actions(const spawn_actions *actions) {
    size_t number;
    for (number = 0; actions && number < MAX_SPAWN_FOLDERS; number++)
        if (LOAD(spawn_folders[number].actions) == actions) return &spawn_folders[number];
    return NULL;
}

static spawn_folder *claim_spawn_folder(const spawn_actions *actions) {
    size_t number;
    if (folder_of_actions(actions)) return folder_of_actions(actions);
    for (number = 0; number < MAX_SPAWN_FOLDERS; number++) {
        const spawn_actions *none = NULL;
        if (SWAP_IF(spawn_folders[number].actions, none, actions)) return &spawn_folders[number];
    }
    return NULL;
}

/* `out` has PATH_MAX bytes. */
static const char *path_after_actions(const spawn_actions *actions, const char *path, char *out) {
    const spawn_folder *folder = folder_of_actions(actions);
    return folder && *path && *path != '/' && join(out, folder->path, strlen(folder->path), path) ? out : path;
}

WRAP(int, posix_spawn_file_actions_destroy, (spawn_actions * actions)) {
    spawn_folder *folder = folder_of_actions(actions);
    if (folder) STORE(folder->actions, (const spawn_actions *)NULL);
    return REAL(posix_spawn_file_actions_destroy)(actions);
}

WRAP(int, posix_spawn_file_actions_addopen,
     (spawn_actions * actions, int descriptor, const char *path, int flags, mode_t mode)) {
    char joined[PATH_MAX], buffer[PATH_MAX];
    const char *opened = path_to_open(path_after_actions(actions, path, joined), flags, buffer);
    /* A missing file is posix_spawn's to report. */
    if (!opened && errno != ENOENT) return errno;
    if (opened == buffer) flags &= ~O_NOFOLLOW;
    return REAL(posix_spawn_file_actions_addopen)(actions, descriptor, opened ? opened : "", flags, mode);
}

/* It came with glibc 2.29 and musl 1.1.24. */
static int real_addchdir(spawn_actions *actions, const char *path) {
    typedef int (*adder)(spawn_actions *, const char *);
#if !defined(INGRAIN_WRAP)
    const adder add = __extension__(adder) dlsym(RTLD_NEXT, "posix_spawn_file_actions_addchdir_np");
#elif defined(__GLIBC__) && __GLIBC__ == 2 && __GLIBC_MINOR__ < 29
    adder add = NULL;
#else
    extern int linked_addchdir(spawn_actions *, const char *) __asm__("__real_posix_spawn_file_actions_addchdir_np");
    adder add = linked_addchdir;
#endif
    return add ? add(actions, path) : ENOSYS;
}

/* `where` is the folder as the program sees it, and `disk_path` as the child should name it. */
static int add_move(spawn_actions *actions, const place *where, const char *disk_path) {
    const char *lasting = lasting_text(where->path.size > 0 ? where->path.text : ".");
    spawn_folder *folder = lasting ? claim_spawn_folder(actions) : NULL;
    struct stat found;
    if (!folder) return real_addchdir(actions, disk_path);
    folder->path = lasting;
    folder->is_only_packed = is_only_packed(where, &found, 0) > 0 && S_ISDIR(found.st_mode);
    return folder->is_only_packed ? 0 : real_addchdir(actions, disk_path);
}

WRAP(int, posix_spawn_file_actions_addchdir_np, (spawn_actions * actions, const char *path)) {
    char joined[PATH_MAX];
    place where;
    resolve(AT_FDCWD, path_after_actions(actions, path, joined), FOLLOW, &where);
    return add_move(actions, &where, where.disk_path);
}

/* The child goes by the link in /proc, since an earlier action may open the descriptor. */
WRAP(int, posix_spawn_file_actions_addfchdir_np, (spawn_actions * actions, int descriptor)) {
    descriptor_link link_path;
    place where;
    if (descriptor < 0) return EBADF;
    resolve(descriptor, ".", FOLLOW, &where);
    return add_move(actions, &where, is_rerouted(&where) ? where.disk_path : link_to(descriptor, link_path));
}

typedef struct spawning {
    ingrain_start_ start;
    pid_t *child;
    const spawn_actions *actions;
    const posix_spawnattr_t *attributes;
} spawning;

static int run_by_spawn(const ingrain_start_ *start, const char *path, char *const *arguments,
                        char *const *environment) {
    const spawning *spawn = (const spawning *)(const void *)start;
    const spawn_folder *folder = folder_of_actions(spawn->actions);
    int result;
    /* Only a start that has been offered to a launcher has a path. */
    if (folder && folder->is_only_packed && !start->path) return ENOENT;
    own_call_depth++;
    result = REAL(posix_spawn)(spawn->child, path, spawn->actions, spawn->attributes, arguments, environment);
    own_call_depth--;
    return result;
}

#define SPAWN_PARAMETERS                                                                                               \
    pid_t *child, const char *path, const spawn_actions *actions, const posix_spawnattr_t *attributes,                 \
        char *const *arguments, char *const *environment

static int spawn_file(int searches, SPAWN_PARAMETERS) {
    const spawn_folder *folder = folder_of_actions(actions);
    const int cause = errno;
    char joined[PATH_MAX];
    spawning spawn;
    int result;
    begin_start(&spawn.start, environment);
    if (folder) spawn.start.working_folder = folder->is_only_packed ? folder->path : NULL;
    spawn.start.is_spawn = 1;
    spawn.start.run = run_by_spawn;
    spawn.child = child;
    spawn.actions = actions;
    spawn.attributes = attributes;
    if (searches && !strchr(path, '/'))
        result = start_from_search_path(&spawn.start, path, arguments);
    else
        result = start_file(&spawn.start, path_after_actions(actions, path, joined), arguments, 0);
    errno = cause;
    return result;
}

WRAP(int, posix_spawn, (SPAWN_PARAMETERS)) {
    return spawn_file(0, child, path, actions, attributes, arguments, environment);
}

WRAP(int, posix_spawnp, (SPAWN_PARAMETERS)) {
    return spawn_file(1, child, path, actions, attributes, arguments, environment);
}
