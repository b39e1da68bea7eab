/* ---- The mounts ------------------------------------------------------------------------------
 *
 * They are set up once, at the first call, in a time that does not depend on what the bundles hold.
 */

typedef struct tree_mount {
    const ingrain_mount_ *given;
    const char *folder; /* Absolute and clean. A relative mount is placed from the folder that the program starts in. */
    size_t folder_size;
    const char *name; /* A part that every path into the mount has; "" if there is none. */

    int is_relative;
    size_t levels_up; /* A relative mount's path is this many ".." and then `tail`, which starts with a slash. */
    const char *tail;
    int disk_wins;

    int is_whole; /* Not if the bundle's header is damaged. */
    ingrain_index_ index;
    mark_table marks;
    long stamp;        /* Tells the bundle from others. It is not 0, and fits a time's nanoseconds. */
    const char *cache; /* The bundle's folder in the cache. NULL until it is needed, and "" if there is none. */
} tree_mount;

enum { NAME_KINDS = 1024 };

typedef struct mount_tree {
    ingrain_setup_ setup;
    tree_mount *mounts;
    size_t mount_count;
    const char *first_working_folder;
    const char *trace_path, *trace_variable; /* The second is an assignment of the first, if that was relative. */
    uid_t user;
    gid_t group;
    int takes_every_path;            /* No look at a path's text can tell that it leads to no packed file. */
    char is_parent_name[NAME_KINDS]; /* By `name_hash`: whether a folder on the way to a mount may have the name. */
} mount_tree;

static mount_tree tree;

/* A hash that reads only three things. `size` is not 0. */
static size_t name_hash(const char *name, size_t size) {
    return ((size_t)(unsigned char)name[0] * 131 + (size_t)(unsigned char)name[size - 1] * 17 + size) % NAME_KINDS;
}

static int read_program_path(clean_path *path) {
    return tree.setup.program ? follow_steps(path, tree.setup.program) : read_link("/proc/self/exe", path);
}

#ifdef INGRAIN_PRELOADED

static int read_setup(ingrain_setup_ *setup) {
    ingrain_set_up_(setup);
    return 1;
}

#else

INGRAIN_EXTERN_C_ HIDDEN const ingrain_linked_mount_ *const __start_ingrain_mounts_not_in_a_static_library[];
INGRAIN_EXTERN_C_ HIDDEN const ingrain_linked_mount_ *const __stop_ingrain_mounts_not_in_a_static_library[];

static int read_setup(ingrain_setup_ *setup) {
    const ingrain_linked_mount_ *const *linked = __start_ingrain_mounts_not_in_a_static_library;
    const size_t count =
        ((uintptr_t)__stop_ingrain_mounts_not_in_a_static_library - (uintptr_t)linked) / sizeof *linked;
    ingrain_mount_ *mounts = (ingrain_mount_ *)lasting_memory(count * sizeof *mounts);
    struct stat program;
    if (!mounts) return 0;
    for (setup->mounts = mounts; setup->mount_count < count; setup->mount_count++)
        mounts[setup->mount_count] = linked[setup->mount_count]->mount;
    /* Packed files take the program's time, so that whatever caches by time notices an update. */
    if (REAL_FSTATAT(AT_FDCWD, "/proc/self/exe", &program, 0) == 0) setup->modified_at = program.st_mtim;
    return 1;
}

#endif

static int place_mount(tree_mount *mount, const clean_path *folder) {
    const char *part;
    mount->folder = lasting_text(folder->text);
    mount->folder_size = folder->size;
    if (!mount->folder) return 0;
    mount->name = last_part(mount->is_relative ? mount->tail : mount->folder);
    for (part = mount->folder; part && part[1]; part = strchr(part + 1, '/'))
        tree.is_parent_name[name_hash(part + 1, strcspn(part + 1, "/"))] = 1;
    tree.mounts[tree.mount_count++] = *mount;
    return 1;
}

static int split_relative_path(tree_mount *mount) {
    const char *steps = mount->given->path;
    clean_path tail;
    follow_steps(&tail, "/");
    while (*steps) {
        const size_t size = strcspn(steps, "/");
        if (is_dot_dot(steps, size) && tail.size == 1) mount->levels_up++;
        if (is_dot_dot(steps, size))
            cut_path(&tail, parent_size(tail.text, tail.size));
        else if (size > 0 && !is_dot(steps, size) && !push_name(&tail, steps, size))
            return 0;
        steps += steps[size] ? size + 1 : size;
    }
    mount->tail = lasting_text(tail.text);
    return mount->tail != NULL;
}

static int find_mount_folder(const char *path, clean_path *folder) {
    const char *from_origin = after_origin(path);
    if (!from_origin) return follow_steps(folder, tree.first_working_folder) && follow_steps(folder, path);
    if (!read_program_path(folder)) return 0;
    cut_path(folder, parent_size(folder->text, folder->size));
    return follow_steps(folder, from_origin + strspn(from_origin, "/"));
}

/* Where a link lies on the way to the mount, the kernel names the place otherwise, as in getcwd and /proc/self/exe.
 * So the mount is placed a second time, under that name. */
static int place_behind_links(tree_mount *mount, const clean_path *folder) {
    size_t existing = folder->size;
    clean_path resolved;
    do {
        existing = parent_size(folder->text, existing);
        memcpy(resolved.text, folder->text, existing);
        cut_path(&resolved, existing);
    } while (existing > 1 && !resolve_links(&resolved));
    if (existing == 1 || !follow_steps(&resolved, folder->text + existing + 1)) return 1;
    return strcmp(folder->text, resolved.text) == 0 || place_mount(mount, &resolved);
}

static int add_mount(const ingrain_mount_ *given) {
    tree_mount mount;
    clean_path folder;
    memset(&mount, 0, sizeof mount);
    mount.given = given;
    mount.is_whole = ingrain_load_(given->bundle, &mount.index) == INGRAIN_OK &&
                     load_marks(given->bundle, &mount.index, &mount.marks);
    if (mount.is_whole)
        mount.stamp =
            (long)(ingrain_u64_(mount.index.bytes + INGRAIN_HEADER_SIZE_ - INGRAIN_HASH_SIZE) % 999999999) + 1;
    mount.is_relative = given->path[0] != '/' && !after_origin(given->path);
    mount.disk_wins = mount.is_relative && !is_setuid();
    if (mount.is_relative && !split_relative_path(&mount)) return 0;
    if (!find_mount_folder(given->path, &folder) || !place_mount(&mount, &folder)) return 0;
    /* If the disk has the folder too, a link elsewhere may lead to a file that the bundle hides. */
    if (!tree.takes_every_path)
        tree.takes_every_path = !*mount.name || (!mount.disk_wins && type_on_disk(&folder, folder.size, 0));
    return given->is_closed || place_behind_links(&mount, &folder);
}

/* Returns whether it succeeded. */
SLOW_PATH int set_up_mounts(void) {
    const char *trace = trusted_variable("INGRAIN_TRACE");
    char *variable;
    clean_path path;
    size_t number;
    if (!read_working_folder(&path)) follow_steps(&path, "/");
    tree.first_working_folder = lasting_text(path.text);
    if (trace && follow_steps(&path, trace)) tree.trace_path = lasting_text(path.text);
    if (tree.trace_path && *trace != '/' &&
        (variable = (char *)lasting_memory(sizeof "INGRAIN_TRACE=" + path.size)) != NULL)
        tree.trace_variable = strcat(strcpy(variable, "INGRAIN_TRACE="), tree.trace_path);
    tree.takes_every_path = tree.trace_path != NULL;
    tree.user = geteuid();
    tree.group = getegid();
    if (!tree.first_working_folder || !read_setup(&tree.setup)) return 0;
    if (tree.setup.bases && *tree.setup.bases) tree.first_working_folder = *tree.setup.bases;
    tree.mounts = (tree_mount *)lasting_memory(2 * tree.setup.mount_count * sizeof *tree.mounts);
    for (number = 0; tree.mounts && number < tree.setup.mount_count; number++)
        if (tree.setup.mounts[number].path && !add_mount(&tree.setup.mounts[number])) return 0;
    return tree.mounts != NULL;
}
