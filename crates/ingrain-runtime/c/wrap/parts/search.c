/* ---- Looking for a library as the loader does, in the bundle or on the host ------------------- */

#ifdef INGRAIN_WRAP_LOADS

/* A program or library that the process will have. */
typedef struct object {
    struct object *next;
    const struct object *needer; /* The first that asked for it. */
    const char *name;            /* As it was asked for. */
    const char *path;            /* As the program sees it. NULL if the loader is to search for it. */
    const char *file;            /* In the bundle. NULL for one of the host's. */
    const char *runpath, *rpath; /* With $ORIGIN replaced. */
    elf_file elf;
    int is_asked_for_by_number;
} object;

/* LD_LIBRARY_PATH, or NULL. */
static const char *variables_folders;

/* Fills in the object if the path leads to a library, and returns whether it did. */
typedef int (*candidate_test)(const char *path, object *library);

static const char *with_origin(const char *text, const char *path) {
    if (!text || !strchr(text, '$')) return text;
    const char *origin = cut(path, (size_t)(file_name(path) - path - 1));
    return replace_all(replace_all(text, "${ORIGIN}", origin), "$ORIGIN", origin);
}

static void read_search_paths(object *loaded) {
    loaded->runpath = with_origin(name_of(&loaded->elf, DT_RUNPATH), loaded->path);
    loaded->rpath = loaded->runpath ? NULL : with_origin(name_of(&loaded->elf, DT_RPATH), loaded->path);
}

static int search_folders(const char *folders, candidate_test test, object *library) {
    size_t size;
    for (const char *folder; (folder = next_item(&folders, &size));)
        if (test(concatenate(cut(folder, size), "/", file_name(library->name)), library)) return 1;
    return 0;
}

/* An RPATH serves the libraries that an object needs, and theirs too. With glibc, a RUNPATH serves only the first. */
static int search_from_needer(candidate_test test, object *library) {
    const object *needer = library->needer;
    if (strchr(library->name, '/')) return test(with_origin(library->name, needer->path), library);
    for (const object *up = needer; up && (is_musl() || !needer->runpath); up = up->needer)
        if (search_folders(is_musl() && up->runpath ? up->runpath : up->rpath, test, library)) return 1;
    return search_folders(variables_folders, test, library) || search_folders(needer->runpath, test, library);
}

static int is_packed_library(const char *path, object *library) {
    library->file = find_packed(path);
    library->path = library->file ? path : NULL;
    return library->file != NULL;
}

static int find_packed_library(object *library) {
    return search_folders(expand(manifest.library_path, own_folder), is_packed_library, library) ||
           search_from_needer(is_packed_library, library) ||
           search_folders(expand(manifest.system_path, own_folder), is_packed_library, library);
}

static int is_hosts_library(const char *path, object *library) {
    library->path = open_hosts_elf(path, &library->elf) ? path : NULL;
    return library->path != NULL;
}

/* /etc/ld.so.cache:  [a table in the old format]  header  entries  strings */
static int search_loaders_cache(object *library) {
    static const char old_magic[] = "ld.so-1.7.0", magic[] = "glibc-ld.so.cache1.1";
    enum { OLD_HEADER_SIZE = 16, OLD_ENTRY_SIZE = 12, HEADER_SIZE = 48, ENTRY_SIZE = 24 };
    static file_mapping cache;
    if (!cache.bytes && map_file("/etc/ld.so.cache", &cache) != INGRAIN_OK) cache = (file_mapping){.bytes = &cache};
    const unsigned char *bytes = cache.bytes;
    size_t start = 0;
    if (cache.size >= HEADER_SIZE && memcmp(bytes, old_magic, sizeof old_magic - 1) == 0)
        start = (OLD_HEADER_SIZE + (size_t)ingrain_u32_(bytes + 12) * OLD_ENTRY_SIZE + 7) & ~(size_t)7;
    if (start + HEADER_SIZE > cache.size || memcmp(bytes + start, magic, sizeof magic - 1) != 0) return 0;

    const unsigned char *table = bytes + start, *entry = table + HEADER_SIZE;
    const size_t size = cache.size - start, count = ingrain_u32_(table + 20);
    for (size_t at = 0; at < count && HEADER_SIZE + count * ENTRY_SIZE <= size; at++, entry += ENTRY_SIZE) {
        const size_t name = ingrain_u32_(entry + 4), path = ingrain_u32_(entry + 8);
        const int needs_cpu_features = ingrain_u64_(entry + 16) != 0;
        if (!needs_cpu_features && name < size && path < size &&
            strcmp((const char *)table + name, library->name) == 0 &&
            is_hosts_library((const char *)table + path, library))
            return 1;
    }
    return 0;
}

static int find_hosts_library(object *library) {
    return search_from_needer(is_hosts_library, library) || search_loaders_cache(library) ||
           search_folders(manifest.system_path, is_hosts_library, library) ||
           search_folders("/lib64:/usr/lib64:/lib:/usr/lib", is_hosts_library, library);
}

typedef struct object_list {
    object *first, *last;
} object_list;

static object *find_object(const object_list *list, const char *name) {
    object *found = list->first;
    while (found && strcmp(found->name, name) != 0) found = found->next;
    return found;
}

static object *add_object(object_list *list, const char *name, const object *needer) {
    object *added = allocate(sizeof *added);
    added->name = name;
    added->needer = needer;
    *(list->last ? &list->last->next : &list->first) = added;
    return list->last = added;
}

#endif
