/* ---- Places: what lies at a clean path, with the disk taken into account --------------------- */

typedef struct place {
    place_kind kind;
    int error; /* If it is unreachable. */
    /* What to give the kernel. They are the program's own, unless those lead through something that the disk lacks. */
    int at;
    const char *disk_path;
    clean_path path; /* As the program sees it. Its size is 0 if it is not known. */
    tree_node node;
    int is_closed;          /* It is a closed folder, or is missing from one. */
    int packed_depth;       /* If no bundle has it: how many levels up a packed folder lies, or 0 for none. */
    place_kind folder_kind; /* If no bundle has it: the kind of the folder that holds it. */
    int has_passed_link;
} place;

/* How to resolve a path. */
enum {
    NO_FOLLOW = 0,
    FOLLOW = 1,   /* A link at the end of the path is followed. */
    FOR_CODE = 2, /* The packed file wins, even in a relative mount. */
    TO_WRITE = 4
};

static int how_for(int at_flags) { return at_flags & AT_SYMLINK_NOFOLLOW ? NO_FOLLOW : FOLLOW; }

/* A wrapped program always has a relative mount, and mostly nothing in it. */
static int has_relative_files;

/* Whether the working folder has ever had another path than at the start. */
static int has_moved;

/* The latest working folders, but for the first, from which a relative mount was reached. Each slows a look-up. */
enum { MAX_BASES = 16 };
static const char *bases[MAX_BASES];
static unsigned bases_seen;

static place_kind unreachable_for(place *where, int cause) {
    where->error = cause;
    return where->kind = UNREACHABLE;
}

static int is_in_relative_mount(const char *path, const char *base) {
    size_t number;
    for (number = 0; number < tree.mount_count; number++)
        if (tree.mounts[number].is_relative && path_in_mount(&tree.mounts[number], base, path)) return 1;
    return 0;
}

/* Returns its lasting text, or NULL if memory ran out. */
static const char *add_base(const char *path) {
    const char *base = lasting_text(path);
    STORE(bases[__atomic_fetch_add(&bases_seen, 1, __ATOMIC_RELAXED) % MAX_BASES], base);
    return base;
}

/* A base may have been removed or renamed since. */
static int is_still_on_disk(const char *base) {
    const int cause = errno, is_there = REAL(access)(base, F_OK) == 0;
    errno = cause;
    return is_there;
}

/* A relative mount follows the program to each working folder that is not inside such a mount. */
SLOW_PATH place_kind find_from_later_folders(const clean_path *path, tree_node *node) {
    clean_path here;
    int is_new = read_working_folder(&here) && !is_in_relative_mount(here.text, NULL);
    place_kind kind;
    size_t number;
    for (number = 0; number < MAX_BASES; number++) {
        const char *base = LOAD(bases[number]);
        if (base && (kind = find_node(path, base, node)) != ON_DISK && is_still_on_disk(base)) return kind;
        if (base && is_new) is_new = strcmp(base, here.text) != 0 && !is_in_relative_mount(here.text, base);
    }
    if (!is_new || (kind = find_node(path, here.text, node)) == ON_DISK) return ON_DISK;
    node->base = add_base(here.text);
    return node->base ? kind : UNREACHABLE;
}

/* In a relative mount, what the disk has is the user's own. Folders merge. */
static int is_hidden_by_disk(place *where) {
    const int is_folder = where->kind == PACKED_FOLDER;
    mode_t type;
    if (!is_ours(where->kind) || where->kind == UNREACHABLE || !where->node.mount->disk_wins) return 0;
    type = type_on_disk(&where->path, where->node.link_size, is_folder ? 0 : AT_SYMLINK_NOFOLLOW);
    return type ? !is_folder || !S_ISDIR(type) : errno == ENOTDIR;
}

static place_kind find_path(place *where, int how) {
    where->kind = find_node(&where->path, NULL, &where->node);
    if (!is_ours(where->kind) && has_relative_files && LOAD(has_moved)) {
        const place_kind kind = find_from_later_folders(&where->path, &where->node);
        if (kind != ON_DISK) where->kind = kind;
    }
    if (!(how & FOR_CODE) && is_hidden_by_disk(where)) where->kind = ON_DISK;
    where->is_closed = where->kind == PACKED_FOLDER && is_closed_folder(&where->node, where->path.text);
    return where->kind == UNREACHABLE ? unreachable_for(where, EIO) : where->kind;
}

/* A child keeps its parent's bases, and so its files. The folder that it starts in is one more, unless that is packed. */
SLOW_PATH void set_up_bases(void) {
    const char *const *inherited = tree.setup.bases;
    int is_new;
    place here;
    for (size_t number = 0; number < tree.mount_count; number++)
        has_relative_files |= tree.mounts[number].is_relative && !is_empty_mount(&tree.mounts[number]);
    if (!inherited || !*inherited) return;
    has_moved = 1;
    is_new = read_working_folder(&here.path);
    while (*++inherited) {
        add_base(*inherited);
        is_new = is_new && strcmp(*inherited, here.path.text) != 0;
    }
    if (is_new && !(find_path(&here, FOR_CODE) == PACKED_FOLDER && here.node.mount->is_relative))
        add_base(here.path.text);
}

/* For a child. `out` has room for the first working folder, the later ones from the oldest on, and NULL. */
static void list_bases(const char **out) {
    if (has_relative_files) *out++ = tree.first_working_folder;
    for (size_t step = 0, oldest = LOAD(bases_seen); step < MAX_BASES; step++)
        if ((*out = LOAD(bases[(oldest + step) % MAX_BASES])) != NULL) out++;
    *out = NULL;
}

/* For a path that no bundle has, finds the nearest folder above it that one does have. */
static void find_above(place *where, int how) {
    clean_path *path = &where->path;
    const size_t whole_size = path->size;
    size_t size = whole_size, name_size;
    place_kind kind;
    int depth = 0;
    do {
        char cut;
        name_size = size - parent_size(path->text, size) - 1;
        size = parent_size(path->text, size);
        cut = path->text[size];
        cut_path(path, size);
        kind = find_path(where, how);
        if (depth++ == 0) where->folder_kind = kind;
        path->text[size] = cut;
    } while (kind == ON_DISK && size > 1);
    path->size = whole_size;
    where->packed_depth = kind == PACKED_FOLDER ? depth : 0;
    if (kind == PACKED_FILE)
        unreachable_for(where, ENOTDIR);
    else if ((kind == PACKED_FOLDER || kind == PARENT_FOLDER) && name_size > NAME_MAX)
        unreachable_for(where, ENAMETOOLONG);
    else if (where->is_closed)
        unreachable_for(where, ENOENT);
    else if (kind != UNREACHABLE)
        where->kind = ON_DISK;
}

static void find_place(place *where, int how) {
    where->packed_depth = 0;
    where->folder_kind = ON_DISK;
    if (find_path(where, how) == ON_DISK) find_above(where, how);
}

static void reroute(place *where) {
    where->at = AT_FDCWD;
    where->disk_path = where->path.text;
}

static int is_rerouted(const place *where) { return where->disk_path == where->path.text; }

/* Whether a walk from this place could meet a packed file. */
static int touches_tree(const place *where) {
    return where->kind != ON_DISK || where->packed_depth || is_rerouted(where);
}

/* Whether a name cannot be made only because its folder is closed. */
static int is_missing_from_closed_folder(const place *where) {
    return where->kind == UNREACHABLE && where->error == ENOENT && where->is_closed && where->packed_depth == 1;
}

/* Makes each folder above the place on the disk. Returns whether it succeeded, and otherwise sets errno. */
static int make_folders_above(place *where) {
    char *text = where->path.text, *slash;
    for (slash = strchr(text + 1, '/'); slash && slash < text + where->path.size; slash = strchr(slash + 1, '/')) {
        int is_there;
        *slash = '\0';
        is_there = REAL(access)(text, F_OK) == 0 || REAL(mkdir)(text, 0777) == 0 || errno == EEXIST;
        *slash = '/';
        if (!is_there) return 0;
    }
    return 1;
}

/* Gives the disk the folder that holds the place, if only the tree has it. Returns as make_folders_above does. */
static int provide_folder(place *where) {
    const int cause = errno;
    const int is_needed = where->path.size > 0 && (where->kind != ON_DISK || where->folder_kind != ON_DISK) &&
                          !type_on_disk(&where->path, parent_size(where->path.text, where->path.size), 0) &&
                          errno == ENOENT;
    if (is_needed && !make_folders_above(where)) return 0;
    errno = cause;
    return 1;
}

/* Gives the disk a folder of the tree. A failure shows in the call that needs the folder. */
static void put_folder_on_disk(place *where, mode_t mode) {
    if (!where->is_closed && make_folders_above(where)) REAL(mkdir)(where->path.text, mode);
}
