/* ---- Making a packed library ready for the loader -------------------------------------------- */

#ifndef INGRAIN_WRAP

typedef struct packed_library {
    struct packed_library *next;
    ino_t inode;           /* 0 once the record must not be used again. */
    const char *path;      /* As the program sees it. */
    const char *needed_as; /* The bare name that first led to it, or "". */
    const char *real_path; /* What the loader is given: a path in the cache, or that of `memfd`. */
    const char *soname;    /* NULL if it has none. */
    kept_descriptor memfd;
    int is_preloaded;
    void *handle; /* Only with musl. */
} packed_library;

/* Records are never freed, and dladdr reads them with no lock. */
static packed_library *packed_libraries;
static process_lock libraries_lock;
/* A wrapper behind ours may call dlopen from within a call that we make under the lock. */
PER_THREAD int holds_libraries_lock;

static void lock_libraries(void) {
    take_lock(&libraries_lock);
    holds_libraries_lock = 1;
}

static void unlock_libraries(void) {
    holds_libraries_lock = 0;
    release_lock(&libraries_lock);
}

/* The records from before the call of dlopen that holds the lock. */
static packed_library *older_libraries;

static packed_library *add_library(const place *where, const char *needed_as) {
    packed_library *library = (packed_library *)lasting_memory(sizeof *library);
    if (!library || !(library->path = lasting_text(where->path.text)) ||
        !(library->needed_as = lasting_text(needed_as)))
        return NULL;
    library->inode = inode_of(&where->node);
    library->next = packed_libraries;
    STORE(packed_libraries, library);
    return library;
}

static packed_library *library_loaded_from(const char *real_path) {
    packed_library *library;
    for (library = LOAD(packed_libraries); library; library = library->next)
        if (LOAD(library->real_path) && strcmp(LOAD(library->real_path), real_path) == 0) return library;
    return NULL;
}

/* `context` is a real path, or a bare name that is compared as the loader does. */
static int match_loaded(struct dl_phdr_info *loaded, UNUSED size_t size, void *context) {
    const char **name = (const char **)context, *path = loaded->dlpi_name ? loaded->dlpi_name : "", *own_name;
    dynamic_view dynamic;
    if (strchr(*name, '/')) return strcmp(path, *name) == 0;
    view_loaded(&dynamic, loaded);
    own_name = dynamic_text(&dynamic, DT_SONAME);
    if (strcmp(own_name ? own_name : last_part(path), *name) != 0) return 0;
    *name = path;
    return 1;
}

static int is_loaded(const char *real_path) { return real_path && dl_iterate_phdr(match_loaded, &real_path); }

/* Whether a library of this bare name is loaded. If it is one that we gave the loader, `*packed` gets its record. */
static int find_loaded(const char *name, packed_library **packed) {
    packed_library *library = packed_libraries;
    while (library &&
           !(strcmp(library->needed_as, name) == 0 && (library->is_preloaded || is_loaded(library->real_path))))
        library = library->next;
    if (!library && !dl_iterate_phdr(match_loaded, &name)) return 0;
    if (!library) library = library_loaded_from(name);
    /* A launcher gives a library another bare name where the loader would not know it by its SONAME. */
    *packed = library && !(library->is_preloaded && strchr(library->real_path, '/')) ? library : NULL;
    return 1;
}

static int is_still_there(const packed_library *library) {
    return library->memfd ? number_of(library->memfd) >= 0 : REAL(access)(library->real_path, R_OK) == 0;
}

/* The program may have closed our descriptors, or a cleaner emptied the cache. A copy names the copies that it needs,
 * so if one that is not loaded has gone, all those are made again. */
static void forget_lost_libraries(void) {
    packed_library *library;
    int is_any_lost = 0;
    for (library = older_libraries; library && !is_any_lost; library = library->next)
        is_any_lost = library->inode && !library->is_preloaded && !is_still_there(library);
    for (library = older_libraries; library && is_any_lost; library = library->next) {
        if (!library->inode || library->is_preloaded || is_loaded(library->real_path)) continue;
        library->inode = 0;
        let_go(library->memfd);
    }
}

static packed_library *find_library_record(packed_library *first, const tree_node *file) {
    while (first && first->inode != inode_of(file)) first = first->next;
    return first;
}

static int give_memfd(packed_library *library) {
    if (library->memfd) return 1;
    library->memfd = keep(new_memfd(MEMFD_CLOEXEC | MEMFD_EXECUTABLE));
    if (library->memfd) STORE(library->real_path, unique_link_to(number_of(library->memfd)));
    return library->memfd && library->real_path;
}

static packed_library *prepare_library(const place *where, const char *needed_as, const library_user *loaded_by);

/* Sets `*path` to what the loader must be told in place of `name`, or to NULL if it finds the right file by itself.
 * `cached_in` is the mount in whose cache the user lies, if it does. Returns whether it succeeded. */
SLOW_PATH int prepare_need(const char *name, const library_user *user, const tree_mount *cached_in, const char **path) {
    const int is_bare = !strchr(name, '/');
    packed_library *library = NULL;
    library_search search;
    const place *where = &search.where;
    int is_found;
    *path = NULL;
    if (is_bare && find_loaded(name, &library) && !library) return 1;
    is_found = search_library(name, user, &search);
    if (!library && is_found && where->kind == ON_DISK && (search.origin || is_rerouted(where)) && where->path.size > 0)
        return (*path = lasting_text(where->path.text)) != NULL;
    if (!library && (!is_found || where->kind == ON_DISK)) return 1;
    if (!library && !(library = prepare_library(where, is_bare ? name : "", user))) return 0;
    /* The cache mirrors the bundle, so $ORIGIN leads from one cached file to another. */
    if (!is_found || search.origin != user || where->kind != PACKED_FILE || where->has_passed_link || library->memfd ||
        library->is_preloaded || where->node.mount != cached_in || library->inode != inode_of(&where->node))
        *path = library->real_path;
    return 1;
}

/* Prepares all that the library needs, and changes a copy in a memfd if the loader would miss any of it. */
static int prepare_needs(packed_library *library, const tree_node *file, const elf_file *elf, const char *cached,
                         const library_user *loaded_by) {
    const library_user user = {library->path, elf->dynamic, loaded_by};
    const char **paths = (const char **)calloc(elf->dynamic.count + 1, sizeof *paths);
    int is_ready = paths != NULL, must_change = 0;
    /* A copy that is changed lies in no folder, so then every need is named. */
    for (int pass = 0; pass < 2 && (pass == 0 || (cached && (must_change || library->memfd))); pass++) {
        for (size_t number = 0; is_ready && number < elf->dynamic.count; number++) {
            const Elf64_Dyn *entry = &elf->dynamic.entries[number];
            const char *name = entry->d_tag == DT_NEEDED ? dynamic_string(&elf->dynamic, entry->d_un.d_val) : NULL;
            if (name) is_ready = prepare_need(name, &user, cached && pass == 0 ? file->mount : NULL, &paths[number]);
            must_change |= paths[number] != NULL;
        }
    }
    /* Copying the cached file saves decompressing it again. */
    if (is_ready && cached && (must_change || library->memfd))
        is_ready = give_memfd(library) && fits_size_limit(elf->size) &&
                   pwrite(number_of(library->memfd), elf->bytes, elf->size, 0) == (ssize_t)elf->size;
    if (is_ready && must_change) is_ready = rename_needs(elf, number_of(library->memfd), paths);
    if (is_ready && !library->memfd) STORE(library->real_path, cached);
    free(paths);
    return is_ready;
}

SLOW_PATH const char *find_cached_code(const tree_node *file) {
    char path[PATH_MAX];
    return cache_may_hold_code(file->mount) && find_cached(file, path) ? lasting_text(path) : NULL;
}

static int fill_library(packed_library *library, const tree_node *file, const library_user *loaded_by) {
    const char *cached = find_cached_code(file);
    void *mapped = NULL;
    elf_file elf;
    int descriptor, is_ready;
    if (!cached && !(give_memfd(library) && write_contents(file, number_of(library->memfd)))) return 0;
    descriptor = REAL(openat)(AT_FDCWD, cached ? cached : library->real_path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return 0;
    if (file->file.size > 0) mapped = mmap(NULL, file->file.size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (mapped == MAP_FAILED) return 0;
    elf.bytes = (const unsigned char *)mapped;
    elf.size = file->file.size;
    view_file(&elf);
    if (dynamic_text(&elf.dynamic, DT_SONAME)) library->soname = lasting_text(dynamic_text(&elf.dynamic, DT_SONAME));
    is_ready = prepare_needs(library, file, &elf, cached, loaded_by);
    if (mapped) munmap(mapped, elf.size);
    return is_ready;
}

/* Call it with libraries_lock. Gives NULL if it fails. */
static packed_library *prepare_library(const place *where, const char *needed_as, const library_user *loaded_by) {
    packed_library *const older = packed_libraries, *library = find_library_record(older_libraries, &where->node);
    if (library && !library->is_preloaded && !is_loaded(library->real_path)) forget_lost_libraries();
    library = find_library_record(packed_libraries, &where->node);
    /* One with no real path yet needs itself, through others. A memfd can be named before it is filled. */
    if (library) return library->real_path || give_memfd(library) ? library : NULL;
    library = add_library(where, needed_as);
    if (library && fill_library(library, &where->node, loaded_by)) return library;
    for (library = packed_libraries; library != older; library = library->next) {
        library->inode = 0;
        let_go(library->memfd);
    }
    return NULL;
}

#ifdef INGRAIN_PRELOADED
void ingrain_note_library_(const char *path, const char *loaded_name) {
    packed_library *library;
    place where;
    if (!is_programs_call() || locate(AT_FDCWD, path, FOLLOW | FOR_CODE, &where) != PACKED_FILE) return;
    lock_libraries();
    library = add_library(&where, last_part(path));
    if (library) library->is_preloaded = 1;
    if (library) STORE(library->real_path, lasting_text(loaded_name));
    unlock_libraries();
}
#endif

#endif
