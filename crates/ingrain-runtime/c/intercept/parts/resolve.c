/* ---- Where a path leads ---------------------------------------------------------------------- */

typedef enum place_kind {
    ON_DISK, /* No bundle has it. The disk may not either. */
    PACKED_FILE,
    PACKED_FOLDER, /* The disk may have it too, and the two then merge. */
    PARENT_FOLDER, /* On the way to a mount. It is the disk's if the disk has it. */
    UNREACHABLE
} place_kind;

typedef struct place {
    place_kind kind;
    int error; /* If it is unreachable. */
    /* What to give the kernel. They are the program's own, unless those lead through a folder that the disk lacks. */
    int at;
    const char *disk_path;
    clean_path path; /* As the program sees it. Its size is 0 if it is not known. */
    const char *key; /* Its path in the tree: `path` or `alias`. */
    clean_path alias;
    ingrain_fs_info info;
    int must_be_folder;
    int packed_depth;       /* If it is on the disk: how many levels up a packed folder lies, or 0 for none. */
    place_kind folder_kind; /* If it is on the disk: the kind of the folder that holds it. */
} place;

/* Whether the working folder has ever had another path than at the start. */
static int has_moved;

/* The latest working folders, but for the first, from which a relative mount was reached. Each slows a look-up. */
enum { MAX_BASES = 16 };
static const known_folder *bases[MAX_BASES];
static unsigned bases_seen;

static place_kind unreachable_for(place *where, int cause) {
    where->error = cause;
    return where->kind = UNREACHABLE;
}

static place_kind find_key(place *where, const char *key) {
    const mount_tree *tree = LOAD(the_tree);
    const ingrain_status status = ingrain_fs_stat(tree->fs, key, &where->info);
    size_t number;
    where->key = key;
    if (status == INGRAIN_NOT_FOUND) return ON_DISK;
    if (status != INGRAIN_OK) return unreachable_for(where, status == INGRAIN_NO_MEMORY ? ENOMEM : EIO);
    if (!where->info.is_folder) return PACKED_FILE;
    for (number = 0; number < tree->layer_count; number++)
        if (path_under(tree->layers[number].folder, key)) return PACKED_FOLDER;
    return PARENT_FOLDER;
}

static int is_ours(place_kind kind) { return kind != ON_DISK && kind != PARENT_FOLDER; }

/* Looks for the path in each relative mount, as if the program had started in `base`. */
static place_kind find_from_base(place *where, const char *base) {
    const mount_tree *tree = LOAD(the_tree);
    size_t number = tree->layer_count;
    while (number-- > 0) {
        const tree_layer *layer = &tree->layers[number];
        const char *rest;
        place_kind kind;
        if (layer->mount->path[0] == '/') continue;
        if (!follow_steps(&where->alias, base) || !follow_steps(&where->alias, layer->mount->path)) continue;
        rest = path_under(where->alias.text, where->path.text);
        if (!rest || !follow_steps(&where->alias, layer->folder) || !follow_steps(&where->alias, rest)) continue;
        kind = find_key(where, where->alias.text);
        if (is_ours(kind)) return kind;
    }
    return ON_DISK;
}

/* A relative mount follows the program to each working folder that is not inside the mount. */
static place_kind find_after_moving(place *where) {
    place_kind kind = ON_DISK;
    clean_path here;
    known_folder found = {NULL, 0, 0, 0, 0, here.text};
    size_t number;
    for (number = 0; number < MAX_BASES && kind == ON_DISK; number++) {
        const known_folder *base = LOAD(bases[number]);
        if (base) kind = find_from_base(where, base->path);
    }
    if (kind != ON_DISK || folder_of(AT_FDCWD) || !read_working_folder(&here)) return kind;
    kind = find_from_base(where, here.text);
    if (kind == ON_DISK) return kind;
    number = __atomic_fetch_add(&bases_seen, 1, __ATOMIC_RELAXED) % MAX_BASES;
    STORE(bases[number], intern_folder(found));
    return kind;
}

static place_kind find_path(place *where) {
    where->kind = find_key(where, where->path.text);
    if (!is_ours(where->kind) && LOAD(has_moved)) {
        const place_kind kind = find_after_moving(where);
        where->kind = kind != ON_DISK ? kind : find_key(where, where->path.text);
    }
    return where->kind;
}

/* For a path that no bundle has, finds the nearest folder above it that one does have. */
static void find_above(place *where) {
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
        kind = find_path(where);
        if (depth == 0) where->folder_kind = kind;
        path->text[size] = cut;
        depth++;
    } while (kind == ON_DISK && size > 1);
    path->size = whole_size;
    if (kind == PACKED_FILE || ((kind == PACKED_FOLDER || kind == PARENT_FOLDER) && name_size > NAME_MAX))
        unreachable_for(where, kind == PACKED_FILE ? ENOTDIR : ENAMETOOLONG);
    else if (kind != UNREACHABLE)
        where->kind = ON_DISK;
    where->packed_depth = kind == PACKED_FOLDER ? depth : 0;
}

static void find_place(place *where) {
    if (find_path(where) == ON_DISK) find_above(where);
}

static void reroute(place *where) {
    where->at = AT_FDCWD;
    where->disk_path = where->path.text;
}

/* Takes a ".." step as the kernel would: only out of a folder, and out of a link's target. Sets errno if it fails. */
static int step_out(place *where) {
    clean_path *path = &where->path;
    struct stat found;
    int cause = 0;
    find_place(where);
    if (where->kind == UNREACHABLE) return fail(where->error);
    if (where->kind == PACKED_FILE) return fail(ENOTDIR);
    if (REAL_FSTATAT(AT_FDCWD, path->text, &found, AT_SYMLINK_NOFOLLOW) != 0 ||
        (S_ISLNK(found.st_mode) && (!resolve_links(path) || REAL_FSTATAT(AT_FDCWD, path->text, &found, 0) != 0)))
        cause = errno;
    else if (!S_ISDIR(found.st_mode))
        cause = ENOTDIR;
    if (cause && where->kind == ON_DISK) return fail(cause);
    if (cause) reroute(where);
    cut_path(path, parent_size(path->text, path->size));
    return 0;
}

static int start_from_working_folder(clean_path *path) {
    if (!read_working_folder(path)) return 0;
    /* chdir is not the only way: someone may rename the folder. */
    if (!LOAD(has_moved) && strcmp(path->text, LOAD(the_tree)->first_working_folder.text) != 0) STORE(has_moved, 1);
    return 1;
}

/* Sets the path to that of `where->at`, and returns whether it has one. */
static int start_from_descriptor(place *where) {
    const known_folder *folder = folder_of(where->at);
    descriptor_link link_path;
    ssize_t size;
    if (folder && folder->is_stand_in) reroute(where);
    if (folder) return follow_steps(&where->path, folder->path);
    if (where->at == AT_FDCWD) return start_from_working_folder(&where->path);
    size = REAL(readlink)(link_to(where->at, link_path), where->path.text, PATH_MAX);
    if (size <= 0 || size == PATH_MAX || where->path.text[0] != '/') return 0;
    cut_path(&where->path, (size_t)size);
    return 1;
}

/* Returns -1 and sets errno if the path leads nowhere, or to where we cannot follow. */
static int walk(place *where, const char *steps) {
    if (!LOAD(the_tree) || !LOAD(the_tree)->is_whole) return fail(EIO);
    if (strlen(steps) >= PATH_MAX) return fail(ENAMETOOLONG);
    if (*steps == '/' ? !follow_steps(&where->path, "/") : !start_from_descriptor(where)) return fail(ENOENT);
    while (*steps) {
        const size_t size = strcspn(steps, "/");
        const int is_name = size > 0 && !is_dot(steps, size) && !is_dot_dot(steps, size);
        if (is_name && !push_name(&where->path, steps, size)) return fail(ENAMETOOLONG);
        if (is_dot_dot(steps, size) && step_out(where) != 0) return -1;
        where->must_be_folder = !is_name || steps[size];
        steps += steps[size] ? size + 1 : size;
    }
    return 0;
}

/* errno stays as it is. */
static place_kind resolve(int at, const char *path, place *where) {
    const int cause = errno;
    where->kind = where->folder_kind = ON_DISK;
    where->at = at;
    where->disk_path = path;
    where->must_be_folder = where->packed_depth = 0;
    where->path.size = 0;
    if (!path || !*path) return ON_DISK;
    if (walk(where, path) != 0) {
        /* The kernel gives the right error, unless a bundle was involved. */
        if (errno == EIO || is_ours(where->kind) || where->packed_depth || where->disk_path != path)
            unreachable_for(where, errno);
        else
            where->kind = ON_DISK;
        where->path.size = 0;
    } else {
        find_place(where);
        if (where->must_be_folder && where->kind == PACKED_FILE) unreachable_for(where, ENOTDIR);
        if (where->must_be_folder && where->kind == ON_DISK) memcpy(where->path.text + where->path.size, "/", 2);
    }
    errno = cause;
    return where->kind;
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

/* Whether the folder that holds the place is the tree's, and perhaps not the disk's. errno stays as it is. */
static int may_lack_folder(place *where) {
    const int cause = errno;
    char *slash;
    int is_absent;
    if (where->folder_kind != PARENT_FOLDER) return where->folder_kind == PACKED_FOLDER;
    slash = where->path.text + parent_size(where->path.text, where->path.size);
    if (*slash != '/') return 0; /* It is the root. */
    *slash = '\0';
    is_absent = REAL(access)(where->path.text, F_OK) != 0 && errno == ENOENT;
    *slash = '/';
    errno = cause;
    return is_absent;
}

/* Gives the disk a folder of the tree. A failure shows in the call that needs the folder. */
static void put_folder_on_disk(place *where, mode_t mode) {
    if (make_folders_above(where)) REAL(mkdir)(where->path.text, mode);
}

/* Called at the start, and after each change of the working folder to one that the disk has. */
SLOW_PATH void note_working_folder(void) {
    const int cause = errno;
    place here;
    set_folder_of(AT_FDCWD, NULL);
    if (resolve(AT_FDCWD, ".", &here) == PACKED_FOLDER || here.packed_depth) {
        cut_path(&here.path, here.path.size);
        remember_folder(AT_FDCWD, here.path.text, 0, 1);
    }
    errno = cause;
}
