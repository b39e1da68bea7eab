/* ---- Starting, and passing other paths on quickly -------------------------------------------- */

static int is_set_up;

/* Called after each change of the working folder to one that the disk has. */
SLOW_PATH void note_working_folder(known_folder left) {
    place here;
    set_working_folder(left, no_folder);
    if (tree.takes_every_path || (locate(AT_FDCWD, ".", FOLLOW, &here) != PACKED_FOLDER && !here.packed_depth)) return;
    cut_path(&here.path, here.path.size);
    set_working_folder(no_folder, describe_open_folder(AT_FDCWD, here.path.text, 0, 1));
}

SLOW_PATH void set_up(void) {
    static const char message[] = "ingrain: cannot place the packed files: /proc or memory is missing\n";
    static process_lock lock;
    const int cause = errno;
    take_lock(&lock);
    if (!LOAD(is_set_up)) {
        own_call_depth++;
        if (!set_up_mounts() && write(STDERR_FILENO, message, sizeof message - 1) != 0) _exit(127);
        set_up_bases();
        own_call_depth--;
        STORE(is_set_up, 1);
        note_working_folder(no_folder);
    }
    release_lock(&lock);
    errno = cause;
}

/* Every wrapper asks this before it reads `tree`. A library's constructor may call one before ours has run. */
static int is_programs_call(void) {
    if (own_call_depth) return 0;
    if (!LOAD(is_set_up)) set_up();
    return 1;
}

__attribute__((__constructor__(101))) static void start_before_main(void) {
    find_real_functions();
    is_programs_call();
}

static void replace_if_missing(place *where) {
    const int cause = errno;
    const char *other;
    own_call_depth++;
    other = tree.setup.replace_disk_path(where->path.text);
    own_call_depth--;
    if (other && REAL(faccessat)(where->at, where->disk_path, F_OK, 0) != 0 && errno == ENOENT) {
        follow_steps(&where->path, other);
        reroute(where);
    }
    errno = cause;
}

/* For a path that the program asked for. errno stays as it is. */
static place_kind resolve(int at, const char *path, int how, place *where) {
    const int is_traced = is_programs_call() && tree.trace_path && path && *path;
    locate(at, path, how, where);
    if (where->kind == ON_DISK && where->path.size > 0 && !(how & TO_WRITE) && tree.setup.replace_disk_path)
        replace_if_missing(where);
    if (is_traced) trace(at, path, where);
    return where->kind;
}

static int has_part(const char *path, const char *name) {
    const char *found;
    for (found = strstr(path, name); found; found = strstr(found + 1, name)) {
        const char next = found[strlen(name)];
        if ((found == path || found[-1] == '/') && (next == '/' || !next)) return 1;
    }
    return 0;
}

static int may_be_parent_name(const char *name, size_t size) {
    return size == 0 || is_dot(name, size) || is_dot_dot(name, size) || tree.is_parent_name[name_hash(name, size)];
}

/* False for nearly every path that is not ours, and with no system call. */
static int may_be_ours(int at, const char *path) {
    size_t number;
    if (!path || !*path || !is_programs_call()) return 0;
    if (tree.takes_every_path || (*path == '/' ? after("/proc/self/", path) != NULL : may_hold_packed_names(at)))
        return 1;
    for (number = 0; number < tree.mount_count; number++)
        if (has_part(path, tree.mounts[number].name)) return 1;
    return may_be_parent_name(last_part(path), strlen(last_part(path)));
}

/* The same for a name that is about to be made. Its folder may be on the way to a mount, and missing from the disk. */
static int may_be_made_in_ours(int at, const char *path) {
    const char *end, *name;
    if (may_be_ours(at, path)) return 1;
    end = path && !own_call_depth ? strrchr(path, '/') : NULL;
    if (!end) return 0;
    for (name = end; name > path && name[-1] != '/'; name--) continue;
    return may_be_parent_name(name, (size_t)(end - name));
}

/* After the disk has failed a path that may_be_ours passed on: whether a link may lead from there into a bundle. */
static int may_be_ours_after_all(int at, const char *path) {
    return errno == ENOENT && path && *path && !own_call_depth && may_pass_disk_link(at, path, FOLLOW);
}

/* Returns `direct`, unless `path` may be ours; then it returns `resolving`. A failure is `failed`. */
#define RETURN_FILTERED(type, filter, at, failed, direct, resolving)                                                   \
    do {                                                                                                               \
        if (!filter(at, path)) {                                                                                       \
            type outcome = direct;                                                                                     \
            if (outcome != failed || !may_be_ours_after_all(at, path)) return outcome;                                 \
        }                                                                                                              \
        return resolving;                                                                                              \
    } while (0)

/* Starts the definition of a wrapper that has a parameter `path`, and fails with -1. The body that follows runs only
 * for a path that may be ours. */
#define WRAP_PATH(type, name, at, parameters, arguments)                                                               \
    SLOW_PATH type slow_##name parameters;                                                                             \
    WRAP_AS_(type, wrap_##name, #name, parameters) {                                                                   \
        RETURN_FILTERED(type, may_be_ours, at, -1, REAL(name) arguments, slow_##name arguments);                       \
    }                                                                                                                  \
    static type slow_##name parameters

#ifndef INGRAIN_WRAP
enum { SMALL_STACK = 128 << 10, LOOK_UP_STACK = 32 << 10 };

/* A thread that asks for a small stack has not counted on our look-ups. Before glibc 2.34, a program with no threads
 * lacks the real function, so it is not looked for at start-up. */
WRAP(WEAK int, pthread_attr_setstacksize, (pthread_attr_t * attributes, size_t size)) {
    typedef int (*size_setter)(pthread_attr_t *, size_t);
    const size_setter real = __extension__(size_setter) dlsym(RTLD_NEXT, "pthread_attr_setstacksize");
    const int error = real ? real(attributes, size) : ENOSYS;
    return error || size >= SMALL_STACK ? error : real(attributes, size + LOOK_UP_STACK);
}
#endif
