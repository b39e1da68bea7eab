/* ---- Passing other paths on quickly ---------------------------------------------------------- */

static void start(void) {
    const int cause = errno;
    if (!LOAD(the_tree) && build_tree()) note_working_folder();
    errno = cause;
}

__attribute__((__constructor__(101))) static void start_before_main(void) {
    find_real_functions();
    start();
}

static int has_part(const char *path, const char *name) {
    const char *found;
    if (!*name) return 1;
    for (found = strstr(path, name); found; found = strstr(found + 1, name)) {
        const char after = found[strlen(name)];
        if ((found == path || found[-1] == '/') && (after == '/' || !after)) return 1;
    }
    return 0;
}

static int names_a_mount(const char *path) {
    size_t number;
    for (number = 0; number < mount_count(); number++)
        if (has_part(path, __start_ingrain_mounts[number]->name)) return 1;
    return 0;
}

static int may_be_parent_name(const mount_tree *tree, const char *name, size_t size) {
    return size == 0 || is_dot(name, size) || is_dot_dot(name, size) || tree->is_parent_name[name_hash(name, size)];
}

static int may_name_a_parent(const mount_tree *tree, const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    return may_be_parent_name(tree, name, strlen(name));
}

/* False for nearly every path that is not ours, and with no system call. */
static int may_be_ours(int at, const char *path) {
    const mount_tree *tree = LOAD(the_tree);
    const known_folder *folder;
    if (!path || !*path) return 0;
    if (!tree) {
        /* An allocator may be reading its settings, and so cannot serve us yet. */
        if (*path == '/' && !names_a_mount(path)) return 0;
        start();
        return 1;
    }
    if (names_a_mount(path)) return 1;
    folder = *path == '/' ? NULL : last_folder_of(at);
    return tree->is_whole && ((folder && folder->may_hold_packed_names) || may_name_a_parent(tree, path));
}

/* The same for a name that is about to be made. Its folder may be on the way to a mount, and missing from the disk. */
static int may_be_made_in_ours(int at, const char *path) {
    const mount_tree *tree = LOAD(the_tree);
    const char *end, *name;
    if (may_be_ours(at, path)) return 1;
    end = path && tree && tree->is_whole ? strrchr(path, '/') : NULL;
    if (!end) return 0;
    for (name = end; name > path && name[-1] != '/'; name--) continue;
    return may_be_parent_name(tree, name, (size_t)(end - name));
}
