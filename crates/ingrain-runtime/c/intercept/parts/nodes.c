/* ---- What the mounts have at a clean path ---------------------------------------------------- */

typedef enum place_kind {
    ON_DISK, /* No bundle has it. The disk may not either. */
    PACKED_FILE,
    PACKED_LINK,   /* The path is a link, or leads through one. */
    PACKED_FOLDER, /* The disk may have it too, and the two then merge. */
    PARENT_FOLDER, /* On the way to a mount. It is the disk's if the disk has it. */
    UNREACHABLE
} place_kind;

static int is_ours(place_kind kind) { return kind != ON_DISK && kind != PARENT_FOLDER; }

/* A packed file, link or folder. */
typedef struct tree_node {
    tree_mount *mount;
    const char *base; /* The working folder from which a relative mount was reached; NULL for the first. */
    size_t position;  /* Of a file, in the index. */
    ingrain_file file;
    const char *mark; /* Its value, or "". */
    size_t link_size; /* Of the part of the path that names a link. */
} tree_node;

/* The rest of `path` if it lies in the mount, as placed from the working folder `base`; else NULL. */
static const char *path_in_mount(const tree_mount *mount, const char *base, const char *path) {
    size_t size, level;
    if (!base) return path_under(mount->folder, mount->folder_size, path);
    if (!mount->is_relative) return NULL;
    for (size = strlen(base), level = 0; level < mount->levels_up; level++) size = parent_size(base, size);
    return path_under(base, size, path) ? path_under(mount->tail, strlen(mount->tail), path + (size > 1 ? size : 0))
                                        : NULL;
}

/* Writes the path in the bundle to PATH_MAX bytes. Returns whether the mount shows that path. */
static int make_key(const tree_mount *mount, const char *rest, char *key) {
    const char *subtree = mount->given->subtree;
    size_t number;
    for (number = 0; !*subtree && number < tree.setup.mount_count; number++) {
        const ingrain_mount_ *other = &tree.setup.mounts[number];
        const char *inside =
            *other->subtree && other->bundle == mount->given->bundle ? after(other->subtree, rest) : NULL;
        if (inside && (*inside == '/' || !*inside)) return 0;
    }
    return join(key, subtree, strlen(subtree), rest);
}

static int key_of(const tree_node *node, const char *path, char *key) {
    return make_key(node->mount, path_in_mount(node->mount, node->base, path), key);
}

static place_kind describe_entry_at(tree_node *node, size_t position) {
    size_t size;
    const unsigned char *path = ingrain_path_(&node->mount->index, position, &size);
    const ingrain_status status =
        path ? ingrain_describe_(&node->mount->index, position, path, &node->file) : INGRAIN_DAMAGED;
    node->position = position;
    return status == INGRAIN_OK || status == INGRAIN_COMPRESSED ? PACKED_FILE : UNREACHABLE;
}

static int holds_files(const ingrain_index_ *index, const unsigned char *folder, size_t folder_size) {
    size_t first = 0, size;
    const unsigned char *path;
    if (ingrain_bisect_(index, &first, index->count, folder, folder_size, 0) != INGRAIN_OK) return 0;
    path = first < index->count ? ingrain_path_(index, first, &size) : NULL;
    return path && ingrain_compare_(path, size, folder, folder_size) == 0;
}

/* The index holds a copy of all that lies behind a link, for readers that know no links. So the marks come first. */
static place_kind find_key(tree_node *node, const char *key, size_t path_size) {
    const ingrain_index_ *index = &node->mount->index;
    const unsigned char *wanted = (const unsigned char *)key, *found;
    const size_t size = strlen(key);
    const mark_search marked = search_marks(&node->mount->marks, key, size);
    size_t position = 0;
    ingrain_status status;
    node->mark = marked.value;
    node->link_size = path_size - (size - marked.size);
    if (size == 0) return PACKED_FOLDER;
    if (*marked.value == MARK_LINK) return size - marked.size < path_size ? PACKED_LINK : UNREACHABLE;
    status = index->slot_count ? ingrain_search_slots_(index, wanted, size, &position, &found)
                               : ingrain_search_entries_(index, wanted, size, &position, &found);
    if (status != INGRAIN_NOT_FOUND) return status == INGRAIN_OK ? describe_entry_at(node, position) : UNREACHABLE;
    if (*marked.value == MARK_EXECUTABLE || *marked.value == MARK_TIME) return ON_DISK; /* Of a removed file. */
    return *marked.value || marked.has_marks_under || holds_files(index, wanted, size) ? PACKED_FOLDER : ON_DISK;
}

SLOW_PATH int is_empty_mount(tree_mount *mount) {
    char key[PATH_MAX];
    tree_node node;
    node.mount = mount;
    return mount->is_whole && make_key(mount, "", key) && find_key(&node, key, strlen(key)) == ON_DISK;
}

/* With a `base`, it looks only in relative mounts. UNREACHABLE means that a bundle is damaged. */
SLOW_PATH place_kind find_node(const clean_path *path, const char *base, tree_node *node) {
    place_kind kind = ON_DISK;
    size_t number = tree.mount_count;
    char key[PATH_MAX];
    node->base = base;
    while (number-- > 0) {
        tree_mount *mount = node->mount = &tree.mounts[number];
        const char *rest = path_in_mount(mount, base, path->text);
        place_kind found = ON_DISK;
        /* Only the first working folder lists the names of a mount at ".". */
        if (base && rest && !*rest && !*mount->name) continue;
        if (rest && make_key(mount, rest, key)) found = mount->is_whole ? find_key(node, key, path->size) : UNREACHABLE;
        if (found != ON_DISK) return found;
        if (!rest && !base && path_under(path->text, path->size, mount->folder)) kind = PARENT_FOLDER;
    }
    return kind;
}

/* Whether the packed folder at `path`, or one above it, hides the disk's files. */
SLOW_PATH int is_closed_folder(const tree_node *folder, const char *path) {
    const tree_mount *mount = folder->mount;
    char key[PATH_MAX];
    size_t size;
    if (mount->given->is_closed || *folder->mark == MARK_CLOSED) return 1;
    if (mount->marks.start == mount->marks.end || !key_of(folder, path, key)) return 0;
    for (size = strlen(key); size-- > 0;)
        if (key[size] == '/' && *search_marks(&mount->marks, key, size).value == MARK_CLOSED) return 1;
    return 0;
}

static int is_executable(const tree_node *file) { return *file->mark == MARK_EXECUTABLE; }

static ino_t inode_of(const tree_node *file) { return (ino_t)file->mount->stamp << 24 | file->position; }

/* An open file is a copy. So that fstat can agree with stat, the copy's time of modification says which file it is. */
static struct timespec time_of_copy(const tree_node *file) {
    const struct timespec stamped = {(time_t)file->position, file->mount->stamp};
    return stamped;
}

/* Returns whether `found` describes a copy of a packed file. */
static int find_original(const struct stat *found, tree_node *node) {
    size_t number = tree.mount_count;
    while (S_ISREG(found->st_mode) && number-- > 0) {
        const char *subtree = tree.mounts[number].given->subtree;
        node->mount = &tree.mounts[number];
        node->base = NULL;
        if (found->st_mtim.tv_nsec != node->mount->stamp || (size_t)found->st_mtim.tv_sec >= node->mount->index.count)
            continue;
        if (describe_entry_at(node, (size_t)found->st_mtim.tv_sec) != PACKED_FILE || !after(subtree, node->file.path))
            continue;
        node->mark = search_marks(&node->mount->marks, node->file.path, strlen(node->file.path)).value;
        return node->file.size == (size_t)found->st_size;
    }
    return 0;
}

/* Gives the path at which the program sees the packed file that a descriptor is open for, if there is one. */
SLOW_PATH int find_path_of_copy(int descriptor, clean_path *path) {
    struct stat found;
    tree_node original, node;
    size_t number = tree.mount_count;
    if (REAL_FSTATAT(descriptor, "", &found, AT_EMPTY_PATH) != 0 || !find_original(&found, &original)) return 0;
    while (number-- > 0) {
        const char *rest = after(tree.mounts[number].given->subtree, original.file.path);
        if (rest && follow_steps(path, tree.mounts[number].folder) && follow_steps(path, rest + (*rest == '/')) &&
            find_node(path, NULL, &node) == PACKED_FILE && inode_of(&node) == inode_of(&original))
            return 1;
    }
    return 0;
}
