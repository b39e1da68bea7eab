/* ---- Starting a program, for exec and posix_spawn alike --------------------------------------
 *
 * These functions return 0 or an errno. They may run in a child of vfork, so they leave nothing on the heap.
 */

/* The kernel's limits for a line that starts with "#!". */
enum { HEAD_SIZE = 256, MAX_INTERPRETERS = 5 };

/* Fills HEAD_SIZE + 1 bytes with the start of an executable file, and zeros. */
static void read_head(const place *where, char *head) {
    struct stat found;
    ingrain_stream stream;
    size_t got;
    int descriptor;
    memset(head, 0, HEAD_SIZE + 1);
    if (where->kind == PACKED_FILE) {
        if (ingrain_stream_open(where->node.mount->given->bundle, where->node.file.path, &stream) == INGRAIN_OK)
            ingrain_stream_read(&stream, head, HEAD_SIZE, &got);
        ingrain_stream_close(&stream);
    } else if (stat_place(where, &found, 0) == 0 && S_ISREG(found.st_mode) &&
               REAL(faccessat)(where->at, where->disk_path, X_OK, 0) == 0 &&
               (descriptor = REAL(openat)(where->at, where->disk_path, O_RDONLY | O_CLOEXEC)) >= 0) {
        if (read(descriptor, head, HEAD_SIZE) < 0) *head = '\0';
        close(descriptor);
    }
}

/* Splits a "#!" line as the kernel does, into the interpreter and at most one argument. Gives their count. */
static size_t split_interpreter_line(char *head, char **words) {
    char *end = head + strcspn(head, "\n"), *gap;
    if (!after("#!", head)) return 0;
    while (end[-1] == ' ' || end[-1] == '\t') end--;
    *end = '\0';
    words[0] = head + 2 + strspn(head + 2, " \t");
    gap = words[0] + strcspn(words[0], " \t");
    if (!*gap) return *words[0] != '\0';
    *gap++ = '\0';
    words[1] = gap + strspn(gap, " \t");
    return 2;
}

SLOW_PATH int is_packed_code(const char *path) {
    place where;
    return is_programs_call() && locate(AT_FDCWD, path, FOLLOW | FOR_CODE, &where) == PACKED_FILE;
}

/* Writes the key of the outermost closed folder that holds the file, and returns whether there is one. */
static int find_closed_folder(const tree_node *file, char *out) {
    const char *key = file->file.path;
    for (const char *end = strchr(key, '/'); end; end = strchr(end + 1, '/'))
        if (*search_marks(&file->mount->marks, key, (size_t)(end - key)).value == MARK_CLOSED)
            return snprintf(out, PATH_MAX, "%.*s", (int)(end - key), key) < PATH_MAX;
    return 0;
}

/* Writes a path for a program that sees only the disk. In the cache the file has its mount around it, since programs
 * and scripts look for their libraries and data beside themselves. Otherwise `*memfd` is set, and must be let go. */
static int copy_for_child(const place *where, int is_script, char *out, kept_descriptor *memfd) {
    const tree_node *file = &where->node;
    tree_mount *mount = file->mount;
    struct rlimit limit = {0, 0};
    getrlimit(RLIMIT_FSIZE, &limit);
    if (cache_may_hold_code(mount)) {
        /* A mount at the root holds a whole system, of which only the script's input folder is unpacked. */
        if (limit.rlim_cur == RLIM_INFINITY && mount->folder_size > 1)
            unpack(mount, mount->given->subtree);
        else if (limit.rlim_cur == RLIM_INFINITY && is_script && find_closed_folder(file, out))
            unpack(mount, out);
        if (find_cached(file, out)) return 0;
    }
    *memfd = keep(copy_to_memfd(file, MEMFD_CLOEXEC | MEMFD_EXECUTABLE));
    if (!*memfd) return errno;
    /* An interpreter opens its script after the exec. */
    if (is_script) REAL(fcntl)(number_of(*memfd), F_SETFD, 0);
    link_to(number_of(*memfd), out);
    return 0;
}

static int start_file(ingrain_start_ *start, const char *path, char *const *arguments, int depth);

/* `words` are the interpreter and its argument, if it has one. */
static int start_interpreter(ingrain_start_ *start, char *const *words, size_t word_count, const char *script,
                             char *const *arguments, int depth) {
    const size_t count = count_texts(arguments), passed = count > 0 ? count - 1 : 0;
    char **all = (char **)__builtin_alloca((word_count + passed + 2) * sizeof *all);
    memcpy(all, words, word_count * sizeof *all);
    all[word_count] = (char *)(uintptr_t)script;
    if (passed > 0) memcpy(all + word_count + 1, arguments + 1, passed * sizeof *all);
    all[word_count + 1 + passed] = NULL;
    return depth < MAX_INTERPRETERS ? start_file(start, words[0], all, depth + 1) : ELOOP;
}

/* The child may start in another folder, so it gets a relative INGRAIN_TRACE in full. `out` has room for all. */
static char *const *with_full_trace_path(char *const *environment, char **out) {
    size_t number;
    for (number = 0; environment[number]; number++) {
        const char *path = after("INGRAIN_TRACE=", environment[number]);
        out[number] = path && *path && *path != '/' ? (char *)(uintptr_t)tree.trace_variable : environment[number];
    }
    out[number] = NULL;
    return out;
}

static int offer_to_launcher(ingrain_start_ *start, const place *where, char *const *arguments) {
    char *const *const environment = start->environment;
    const char *all_bases[MAX_BASES + 2];
    int result;
    list_bases(all_bases);
    start->bases = all_bases;
    if (tree.trace_variable && environment)
        start->environment = with_full_trace_path(
            environment, (char **)__builtin_alloca((count_texts(environment) + 1) * sizeof *environment));
    start->path = where->path.text;
    start->bundle = where->node.mount->given->bundle;
    start->packed_path = where->node.file.path;
    start->arguments = arguments;
    result = tree.setup.start_program(start);
    start->path = NULL;
    start->bases = NULL;
    start->environment = environment;
    return result;
}

static int start_file(ingrain_start_ *start, const char *path, char *const *arguments, int depth) {
    char head[HEAD_SIZE + 1], copy[PATH_MAX], *words[2];
    kept_descriptor memfd = 0;
    size_t word_count;
    place where;
    int is_interpreter_packed, result;
    if (resolve(AT_FDCWD, path, FOLLOW | FOR_CODE, &where) == UNREACHABLE) return where.error;
    if (where.kind != ON_DISK && (where.kind != PACKED_FILE || !is_executable(&where.node))) return EACCES;
    read_head(&where, head);
    word_count = split_interpreter_line(head, words);
    is_interpreter_packed = word_count > 0 && is_packed_code(words[0]);
    /* A launcher's programs all see the packed files. */
    if (is_interpreter_packed && (where.kind == ON_DISK || tree.setup.start_program))
        return start_interpreter(start, words, word_count, path, arguments, depth);
    if (where.kind == ON_DISK) return start->run(start, where.disk_path, arguments, start->environment);
    if (word_count == 0 && !after(ELFMAG, head)) return ENOEXEC;
    if (word_count == 0 && tree.setup.start_program && (result = offer_to_launcher(start, &where, arguments)) >= 0)
        return result;
    result = copy_for_child(&where, word_count > 0, copy, &memfd);
    if (result == 0)
        result = is_interpreter_packed ? start_interpreter(start, words, word_count, copy, arguments, depth)
                                       : start->run(start, copy, arguments, start->environment);
    let_go(memfd);
    return result;
}

#ifdef __GLIBC__
/* glibc's execvp gives the shell a file that the kernel does not know. */
SLOW_PATH int start_through_shell(ingrain_start_ *start, const char *path, char *const *arguments) {
    char shell[] = "/bin/sh", *words[] = {shell}, copy[PATH_MAX];
    kept_descriptor memfd = 0;
    place where;
    int result = 0;
    if (locate(AT_FDCWD, path, FOLLOW | FOR_CODE, &where) == PACKED_FILE &&
        !(tree.setup.start_program && is_packed_code(shell))) {
        result = copy_for_child(&where, 1, copy, &memfd);
        path = copy;
    }
    if (result == 0) result = start_interpreter(start, words, 1, path, arguments, 0);
    let_go(memfd);
    return result;
}
#endif

static int start_found(ingrain_start_ *start, const char *path, char *const *arguments) {
    const int result = start_file(start, path, arguments, 0);
#ifdef __GLIBC__
    if (result == ENOEXEC && !start->is_spawn) return start_through_shell(start, path, arguments);
#endif
    return result;
}

/* A failed posix_spawn costs a process, so the disk is asked first. */
SLOW_PATH int check_candidate(const char *path) {
    place where;
    if (locate(AT_FDCWD, path, FOLLOW | FOR_CODE, &where) != ON_DISK) return 0;
    return REAL(faccessat)(where.at, where.disk_path, F_OK, 0) == 0 ? 0 : errno;
}

static int start_from_search_path(ingrain_start_ *start, const char *name, char *const *arguments) {
    const char *folders = getenv("PATH");
    char path[PATH_MAX];
    int outcome = ENOENT;
    if (!*name || strchr(name, '/')) return start_found(start, name, arguments);
    if (strlen(name) > NAME_MAX) return ENAMETOOLONG;
#ifdef __GLIBC__
    if (!folders) folders = "/bin:/usr/bin";
#else
    if (!folders) folders = "/usr/local/bin:/bin:/usr/bin";
#endif
    while (folders) {
        const char *folder = folders;
        int result = join(path, folder, take_entry(&folders), name) ? check_candidate(path) : ENOENT;
        if (result == 0) result = start_found(start, path, arguments);
        if (result == EACCES)
            outcome = EACCES;
        else if (result != ENOENT && result != ENOTDIR && result != ESTALE && result != ENODEV && result != ETIMEDOUT)
            return result;
    }
    return outcome;
}

static void begin_start(ingrain_start_ *start, char *const *environment) {
    known_folder folder;
    try_to_leave_stand_in();
    folder = is_programs_call() ? folder_of(AT_FDCWD) : no_folder;
    memset(start, 0, sizeof *start);
    start->environment = environment && environment == LOAD(lent_environment) ? environment + 1 : environment;
    start->working_folder = folder.is_stand_in ? folder.path : NULL;
}
