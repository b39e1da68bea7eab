/* ---- Loading a library with companions -------------------------------------------------------
 *
 * With RTLD_DEEPBIND, a library would find the C library's functions before our wrappers. And the loader would miss a
 * packed library that one on the disk needs. Either is loaded as the need of an empty library that we make, the root:
 *
 *     the root | the library | the wrappers' symbols | packed needs | other needs, with the C library
 */

#if !defined(INGRAIN_WRAP) && defined(__GLIBC__)

enum { MAX_WRAPPERS = 256, MAX_ENTRIES = 128 };

/* A shared library with no code, in one segment. */
typedef struct made_library {
    Elf64_Ehdr header;
    Elf64_Phdr segments[3];
    Elf64_Dyn dynamic[MAX_ENTRIES];
    Elf64_Sym symbols[MAX_WRAPPERS];
    Elf_Symndx bucket_count, chain_count, bucket, chain[MAX_WRAPPERS];
    char strings[4 * PATH_MAX];
    size_t strings_size, entry_count;
} made_library;

static uint32_t add_string(made_library *made, const char *text) {
    const size_t start = made->strings_size;
    made->strings_size += strlen(strcpy(made->strings + start, text)) + 1;
    return (uint32_t)start;
}

static void add_entry(made_library *made, int64_t tag, uint64_t value) {
    made->dynamic[made->entry_count].d_tag = tag;
    made->dynamic[made->entry_count++].d_un.d_val = value;
}

/* To be freed. */
static made_library *new_made_library(void) {
    const uint64_t size = sizeof(made_library), dynamic = offsetof(made_library, dynamic);
    const uint64_t dynamic_size = MAX_ENTRIES * sizeof(Elf64_Dyn);
    const Elf64_Phdr segments[3] = {{PT_LOAD, PF_R | PF_W, 0, 0, 0, size, size, getauxval(AT_PAGESZ)},
                                    {PT_DYNAMIC, PF_R | PF_W, dynamic, dynamic, dynamic, dynamic_size, dynamic_size, 8},
                                    {PT_GNU_STACK, PF_R | PF_W, 0, 0, 0, 0, 0, 16}};
    made_library *made = (made_library *)calloc(1, sizeof *made);
    Dl_info own;
    if (!made) return NULL;
    /* This file's own header names the machine. */
    if (REAL(dladdr)(&tree, &own)) made->header = *(const Elf64_Ehdr *)own.dli_fbase;
    made->header.e_type = ET_DYN;
    made->header.e_phoff = offsetof(made_library, segments);
    made->header.e_phnum = 3;
    made->header.e_entry = made->header.e_shoff = made->header.e_shnum = made->header.e_shstrndx = 0;
    memcpy(made->segments, segments, sizeof segments);
    add_entry(made, DT_HASH, offsetof(made_library, bucket_count));
    add_entry(made, DT_SYMTAB, offsetof(made_library, symbols));
    add_entry(made, DT_STRTAB, offsetof(made_library, strings));
    add_entry(made, DT_STRSZ, sizeof made->strings);
    made->strings_size = made->bucket_count = made->chain_count = 1;
    return made;
}

static struct link_map *load_made_library(const made_library *made, int flags) {
    const kept_descriptor memfd = fits_size_limit(sizeof *made) ? keep(new_memfd(MEMFD_CLOEXEC | MEMFD_EXECUTABLE)) : 0;
    const int number = number_of(memfd);
    const char *path = number >= 0 && write_at(number, 0, made, sizeof *made) ? unique_link_to(number) : NULL;
    void *handle = path ? REAL(dlopen)(path, flags) : NULL;
    let_go(memfd);
    return (struct link_map *)handle;
}

/* A symbol's value counts from where its library lies, so the symbols are added once that is known. */
static const char *load_wrappers_symbols(void) {
    made_library *made = new_made_library();
    const struct link_map *loaded = made ? load_made_library(made, RTLD_NOW) : NULL;
    free(made);
    if (!loaded) return NULL;
    made = (made_library *)loaded->l_addr;
    FOR_EACH_WRAPPER(wrapper) {
        Elf64_Sym *symbol = &made->symbols[made->chain_count];
        if (made->chain_count == MAX_WRAPPERS) break;
        symbol->st_name = add_string(made, wrapper->name);
        symbol->st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC);
        symbol->st_shndx = 1;
        symbol->st_value = (uintptr_t)wrapper->function - loaded->l_addr;
        made->chain[made->chain_count] = made->bucket;
        made->bucket = made->chain_count++;
    }
    return loaded->l_name;
}

static int add_need(made_library *root, const char *path) {
    if (root->entry_count + 1 == MAX_ENTRIES || strlen(path) >= sizeof root->strings - root->strings_size) return 0;
    add_entry(root, DT_NEEDED, add_string(root, path));
    return 1;
}

/* The libraries of the disk's that have been looked into. */
typedef struct disk_libraries {
    uint64_t identities[MAX_ENTRIES];
    size_t count;
} disk_libraries;

static int is_unseen(disk_libraries *seen, const struct stat *found) {
    for (size_t number = 0; number < seen->count; number++)
        if (seen->identities[number] == identity_in(found)) return 0;
    return seen->count < MAX_ENTRIES && (seen->identities[seen->count++] = identity_in(found)) != 0;
}

/* Where the user's RUNPATH or LD_LIBRARY_PATH leads for a bare name that is not loaded: a real path, or NULL. */
SLOW_PATH const char *find_along_run_paths(const char *name, const library_user *user) {
    packed_library *packed;
    library_search search;
    if (!name || strchr(name, '/') || (tree.setup.is_hosts_library && tree.setup.is_hosts_library(name))) return NULL;
    if (find_loaded(name, &packed) || !search_run_paths(name, user, &search)) return NULL;
    if (search.where.kind == ON_DISK) return search.where.path.size > 0 ? lasting_text(search.where.path.text) : NULL;
    packed = prepare_library(&search.where, name, user);
    return packed && packed->soname && strcmp(packed->soname, name) == 0 ? packed->real_path : NULL;
}

/* For the disk's library at `path`, and those of the disk's that it brings. The loader matches by SONAME. */
static void add_packed_needs(made_library *root, const char *path, const library_user *loaded_by,
                             disk_libraries *seen) {
    const int descriptor = REAL(openat)(AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    void *mapped = MAP_FAILED;
    struct stat found;
    elf_file elf;
    if (descriptor < 0) return;
    if (REAL_FSTATAT(descriptor, "", &found, AT_EMPTY_PATH) == 0 && is_unseen(seen, &found))
        mapped = mmap(NULL, (size_t)found.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (mapped == MAP_FAILED) return;
    elf.bytes = (const unsigned char *)mapped;
    elf.size = (size_t)found.st_size;
    view_file(&elf);
    for (size_t number = 0; number < elf.dynamic.count; number++) {
        const library_user user = {path, elf.dynamic, loaded_by};
        const Elf64_Dyn *entry = &elf.dynamic.entries[number];
        const char *need = entry->d_tag == DT_NEEDED
                               ? find_along_run_paths(dynamic_string(&elf.dynamic, entry->d_un.d_val), &user)
                               : NULL;
        if (need && library_loaded_from(need))
            add_need(root, need);
        else if (need)
            add_packed_needs(root, need, &user, seen);
    }
    munmap(mapped, elf.size);
}

/* Returns whether the library at `path`, which `user` asks for, has any companion. `symbols` may be NULL. */
static int fill_root(made_library *root, const char *path, const library_user *user, const char *symbols) {
    disk_libraries seen;
    const char *found;
    size_t alone;
    seen.count = 0;
    lock_libraries();
    older_libraries = packed_libraries;
    /* The loader would search the root's RUNPATH, and not the user's. */
    found = find_along_run_paths(path, user);
    if (found) path = found;
    alone = root->entry_count + 1;
    if (add_need(root, path) && (!symbols || add_need(root, symbols)) && strchr(path, '/') &&
        !library_loaded_from(path) && !is_loaded(path))
        add_packed_needs(root, path, user, &seen);
    unlock_libraries();
    return root->entry_count > alone;
}

/* As dlopen. NULL leaves the library to the loader: it needs no root, or the loader has a message to give. */
static void *open_through_root(const char *path, const library_user *user, int flags) {
    static const char *symbols;
    const int is_deep = flags & RTLD_DEEPBIND;
    made_library *made = new_made_library();
    void *root = NULL, *handle;
    int is_bound = 1;
    if (is_deep && !LOAD(symbols)) STORE(symbols, load_wrappers_symbols());
    if (made && fill_root(made, path, user, is_deep ? LOAD(symbols) : NULL)) {
        root = load_made_library(made, is_deep ? (flags & ~RTLD_LAZY) | RTLD_NOW : flags);
        is_bound = root != NULL;
        if (!root && is_deep && !(flags & RTLD_NOW)) root = load_made_library(made, flags);
    }
    handle = root ? REAL(dlopen)(made->strings + 1, flags) : NULL; /* The first string is the library's path. */
    free(made);
    /* The root keeps the library loaded, so it stays only if functions are still to be bound through it. */
    if (handle && is_bound) dlclose(root);
    return handle;
}

#endif
