/* ---- posix_spawn -----------------------------------------------------------------------------
 *
 * The child carries its file actions out with no wrapper, so their paths are resolved when they are added.
 */

typedef posix_spawn_file_actions_t spawn_actions;

/* What an action will have done in the child to a descriptor, or with AT_FDCWD to the working folder. */
typedef struct action_note {
    struct action_note *next;
    const spawn_actions *actions;
    int descriptor;
    int at; /* With `path`, where it leads, in the parent's terms. */
    char *path;
    int is_only_packed; /* Of a working folder. The list then lacks the action, and only a launcher can start there. */
} action_note;

/* The newest first. */
static action_note *action_notes;
static process_lock action_notes_lock;

static const action_note *note_of(const spawn_actions *actions, int descriptor) {
    const action_note *note;
    take_lock(&action_notes_lock);
    for (note = action_notes; note && (note->actions != actions || note->descriptor != descriptor);) note = note->next;
    release_lock(&action_notes_lock);
    return note;
}

/* Returns 0 or an errno. */
static int add_note(const spawn_actions *actions, int descriptor, int at, const char *path, int is_only_packed) {
    action_note *note = (action_note *)malloc(sizeof *note + strlen(path) + 1);
    if (!note) return ENOMEM;
    note->actions = actions;
    note->descriptor = descriptor;
    note->at = at;
    note->path = strcpy((char *)(note + 1), path);
    note->is_only_packed = is_only_packed;
    take_lock(&action_notes_lock);
    note->next = action_notes;
    action_notes = note;
    release_lock(&action_notes_lock);
    return 0;
}

static void drop_notes(const spawn_actions *actions) {
    action_note **link = &action_notes, *note;
    take_lock(&action_notes_lock);
    while ((note = *link) != NULL) {
        if (note->actions == actions) {
            *link = note->next;
            free(note);
        } else {
            link = &note->next;
        }
    }
    release_lock(&action_notes_lock);
}

/* `out` has PATH_MAX bytes. */
static const char *path_after_actions(const spawn_actions *actions, const char *path, char *out) {
    const action_note *folder = note_of(actions, AT_FDCWD);
    return folder && *path && *path != '/' && join(out, folder->path, strlen(folder->path), path) ? out : path;
}

/* An earlier list at this address may never have been destroyed. */
WRAP(int, posix_spawn_file_actions_init, (spawn_actions * actions)) {
    drop_notes(actions);
    return REAL(posix_spawn_file_actions_init)(actions);
}

WRAP(int, posix_spawn_file_actions_destroy, (spawn_actions * actions)) {
    drop_notes(actions);
    return REAL(posix_spawn_file_actions_destroy)(actions);
}

WRAP(int, posix_spawn_file_actions_addopen,
     (spawn_actions * actions, int descriptor, const char *path, int flags, mode_t mode)) {
    char joined[PATH_MAX], buffer[PATH_MAX];
    const char *named = path_after_actions(actions, path, joined), *opened = path_to_open(named, flags, buffer);
    int error;
    /* A missing file is posix_spawn's to report. */
    if (!opened && errno != ENOENT) return errno;
    if (opened == buffer) flags &= ~O_NOFOLLOW;
    error = REAL(posix_spawn_file_actions_addopen)(actions, descriptor, opened ? opened : "", flags, mode);
    return error ? error : add_note(actions, descriptor, AT_FDCWD, named, 0);
}

WRAP(int, posix_spawn_file_actions_adddup2, (spawn_actions * actions, int from, int to)) {
    const int error = REAL(posix_spawn_file_actions_adddup2)(actions, from, to);
    const action_note *source = note_of(actions, from);
    return error ? error : add_note(actions, to, source ? source->at : from, source ? source->path : ".", 0);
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
    struct stat found;
    const int is_packed = is_only_packed(where, &found, 0) > 0 && S_ISDIR(found.st_mode);
    const int error = is_packed ? 0 : real_addchdir(actions, disk_path);
    return error ? error
                 : add_note(actions, AT_FDCWD, AT_FDCWD, where->path.size > 0 ? where->path.text : ".", is_packed);
}

WRAP(int, posix_spawn_file_actions_addchdir_np, (spawn_actions * actions, const char *path)) {
    char joined[PATH_MAX];
    place where;
    resolve(AT_FDCWD, path_after_actions(actions, path, joined), FOLLOW, &where);
    return add_move(actions, &where, where.disk_path);
}

/* The child goes by the link in /proc, since an earlier action may open the descriptor. */
WRAP(int, posix_spawn_file_actions_addfchdir_np, (spawn_actions * actions, int descriptor)) {
    const action_note *note = note_of(actions, descriptor);
    descriptor_link link_path;
    place where;
    if (descriptor < 0) return EBADF;
    resolve(note ? note->at : descriptor, note ? note->path : ".", FOLLOW, &where);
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
    const action_note *folder = note_of(spawn->actions, AT_FDCWD);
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
    const action_note *folder = note_of(actions, AT_FDCWD);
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
