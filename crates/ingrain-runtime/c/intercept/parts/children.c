/* ---- The names that the mounts have in a folder ---------------------------------------------- */

/* It lies in a bundle or a mount's path, and need not end with a NUL. */
typedef struct listed_name {
    const char *text;
    size_t size;
} listed_name;

typedef struct name_list {
    listed_name *names; /* On the heap. */
    size_t count, capacity;
} name_list;

static int compare_names(const void *left, const void *right) {
    const listed_name *first = (const listed_name *)left, *second = (const listed_name *)right;
    const int order = memcmp(first->text, second->text, first->size < second->size ? first->size : second->size);
    return order ? order : (first->size > second->size) - (first->size < second->size);
}

/* Adds the first part of `path`. These functions return whether they succeeded, and otherwise set errno. */
static int add_name(name_list *list, const char *path) {
    const listed_name name = {path, strcspn(path, "/")};
    if (list->count == list->capacity) {
        void *larger = realloc(list->names, (list->capacity = 2 * list->capacity + 64) * sizeof name);
        if (!larger) return 0;
        list->names = (listed_name *)larger;
    }
    list->names[list->count++] = name;
    return 1;
}

static int add_indexed_names(name_list *list, const tree_mount *mount, const char *key) {
    ingrain_listing listing;
    ingrain_entry entry;
    ingrain_status status = ingrain_list(mount->given->bundle, key, &listing);
    while (status == INGRAIN_OK && (status = ingrain_next(&listing, &entry)) == INGRAIN_OK)
        if (!add_name(list, entry.name)) return 0;
    return status == INGRAIN_END || status == INGRAIN_NOT_FOUND || fail(EIO) == 0;
}

/* The index lacks empty folders, and links that lead to no file. */
static int add_marked_names(name_list *list, const mark_table *marks, const char *key) {
    const size_t size = strlen(key), name_at = size > 0 ? size + 1 : 0;
    const char *previous, *mark = bisect_marks(marks, key, size, MARK_UNDER, &previous);
    while (mark < marks->end && order_of_mark(mark, key, size) == MARK_UNDER) {
        const char *path = path_of_mark(mark), *next = next_mark(marks, mark);
        const size_t child_size = name_at + strcspn(path + name_at, "/");
        if (!add_name(list, path + name_at)) return 0;
        mark = path[child_size] ? bisect_marks(marks, path, child_size, MARK_AFTER, &previous) : next;
        if (mark < next) return fail(EIO) == 0;
    }
    return 1;
}

/* Sorted, with each name once. */
SLOW_PATH int list_names(const place *folder, name_list *list) {
    const char *base = folder->kind == PACKED_FOLDER ? folder->node.base : NULL;
    char key[PATH_MAX];
    size_t number, kept = 0;
    for (number = 0; number < tree.mount_count; number++) {
        const tree_mount *mount = &tree.mounts[number];
        const char *rest = path_in_mount(mount, mount->is_relative ? base : NULL, folder->path.text);
        const char *way = rest ? NULL : path_under(folder->path.text, folder->path.size, mount->folder);
        if (way && !add_name(list, way)) return 0;
        if (rest && make_key(mount, rest, key) &&
            !(add_indexed_names(list, mount, key) && add_marked_names(list, &mount->marks, key)))
            return 0;
    }
    if (list->count > 0) qsort(list->names, list->count, sizeof *list->names, compare_names);
    for (number = 0; number < list->count; number++)
        if (kept == 0 || compare_names(&list->names[kept - 1], &list->names[number]) != 0)
            list->names[kept++] = list->names[number];
    list->count = kept;
    return 1;
}
