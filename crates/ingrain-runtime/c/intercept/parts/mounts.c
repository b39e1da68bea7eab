/* ---- The tree of all bundles -----------------------------------------------------------------
 *
 * One ingrain_fs, whose top is the root folder. A relative mount is placed from the folder that the program starts in.
 */

INGRAIN_EXTERN_C_ __attribute__((__weak__, __visibility__("hidden")))
const ingrain_mount_ *const __start_ingrain_mounts[];
INGRAIN_EXTERN_C_ __attribute__((__weak__, __visibility__("hidden")))
const ingrain_mount_ *const __stop_ingrain_mounts[];

static size_t mount_count(void) {
    return ((uintptr_t)__stop_ingrain_mounts - (uintptr_t)__start_ingrain_mounts) / sizeof *__start_ingrain_mounts;
}

typedef struct tree_layer {
    const ingrain_mount_ *mount;
    char *folder;      /* Absolute and clean. */
    ino_t first_inode; /* A file's is this plus the offset of its path among the bundle's names. */
    const char *names;
} tree_layer;

enum { NAME_KINDS = 1024 };

typedef struct mount_tree {
    ingrain_fs *fs;
    tree_layer *layers; /* As in `fs`. */
    size_t layer_count;
    clean_path first_working_folder;
    int is_whole;                    /* Not if memory ran out, or a bundle's header is damaged. */
    struct timespec modified_at;     /* The program's own, so that what caches by time sees an update. */
    char is_parent_name[NAME_KINDS]; /* By `name_hash`: whether a folder on the way to a mount may have the name. */
} mount_tree;

static mount_tree *the_tree;

/* A hash that reads only three things. `size` is not 0. */
static size_t name_hash(const char *name, size_t size) {
    return ((size_t)(unsigned char)name[0] * 131 + (size_t)(unsigned char)name[size - 1] * 17 + size) % NAME_KINDS;
}

static int add_layer(mount_tree *tree, tree_layer layer, const char *folder) {
    const char *name;
    layer.folder = strdup(folder);
    if (!layer.folder) return 0;
    tree->layers[tree->layer_count++] = layer;
    for (name = folder; name && name[1]; name = strchr(name + 1, '/'))
        tree->is_parent_name[name_hash(name + 1, strcspn(name + 1, "/"))] = 1;
    return ingrain_fs_add_bundle(tree->fs, folder, layer.mount->bundle) == INGRAIN_OK;
}

/* Where a link lies on the way to the mount, the kernel names the place otherwise, as in getcwd and /proc/self/exe.
 * So it gets a second layer under that name. */
static int add_mount(mount_tree *tree, tree_layer layer) {
    clean_path given = tree->first_working_folder, resolved;
    size_t existing;
    if (!follow_steps(&given, layer.mount->path) || !add_layer(tree, layer, given.text)) return 0;
    existing = given.size;
    do {
        existing = parent_size(given.text, existing);
        memcpy(resolved.text, given.text, existing);
        cut_path(&resolved, existing);
    } while (existing > 1 && !resolve_links(&resolved));
    if (existing == 1 || !follow_steps(&resolved, given.text + existing + 1)) return 1;
    return strcmp(given.text, resolved.text) == 0 || add_layer(tree, layer, resolved.text);
}

static void fill_tree(mount_tree *tree) {
    tree_layer layer = {NULL, NULL, 1, NULL};
    struct stat program;
    size_t number;
    if (!read_working_folder(&tree->first_working_folder)) follow_steps(&tree->first_working_folder, "/");
    tree->fs = ingrain_fs_new();
    tree->layers = (tree_layer *)calloc(2 * mount_count() + 1, sizeof *tree->layers);
    tree->is_whole = tree->fs && tree->layers;
    for (number = 0; tree->is_whole && number < mount_count(); number++) {
        ingrain_index_ table;
        layer.mount = __start_ingrain_mounts[number];
        tree->is_whole = ingrain_load_(layer.mount->bundle, &table) == INGRAIN_OK;
        if (!tree->is_whole) break;
        layer.names = (const char *)table.names;
        tree->is_whole = add_mount(tree, layer);
        layer.first_inode += table.names_size;
    }
    if (REAL_FSTATAT(AT_FDCWD, "/proc/self/exe", &program, 0) == 0) tree->modified_at = program.st_mtim;
}

static void free_tree(mount_tree *tree) {
    while (tree->layer_count > 0) free(tree->layers[--tree->layer_count].folder);
    ingrain_fs_free(tree->fs);
    free(tree->layers);
    free(tree);
}

/* Threads may race to do this. Returns whether this one's tree is now in use. */
static int build_tree(void) {
    mount_tree *tree = (mount_tree *)calloc(1, sizeof *tree), *none = NULL;
    if (!tree) return 0;
    fill_tree(tree);
    if (SWAP_IF(the_tree, none, tree)) return 1;
    free_tree(tree);
    return 0;
}
