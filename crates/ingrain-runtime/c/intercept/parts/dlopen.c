/* ---- dlopen, dladdr and dlinfo --------------------------------------------------------------- */

#ifndef INGRAIN_WRAP

typedef struct caller_search {
    uintptr_t address;
    library_user program, caller;
} caller_search;

/* musl's dlopen searches as if the program itself had called it. */
#ifdef __GLIBC__
#define SEARCHES_FROM_CALLER 1
#else
#define SEARCHES_FROM_CALLER 0
#endif

/* The program comes first. */
static int match_caller(struct dl_phdr_info *loaded, UNUSED size_t size, void *context) {
    caller_search *search = (caller_search *)context;
    const packed_library *packed;
    size_t number;
    if (!search->program.dynamic.entries) {
        view_loaded(&search->program.dynamic, loaded);
        return 0;
    }
    for (number = 0; SEARCHES_FROM_CALLER && number < loaded->dlpi_phnum; number++) {
        const Elf64_Phdr *segment = &loaded->dlpi_phdr[number];
        if (segment->p_type != PT_LOAD || search->address - loaded->dlpi_addr - segment->p_vaddr >= segment->p_memsz)
            continue;
        packed = library_loaded_from(loaded->dlpi_name);
        search->caller.path = packed ? packed->path : loaded->dlpi_name;
        search->caller.loaded_by = &search->program;
        view_loaded(&search->caller.dynamic, loaded);
        return 1;
    }
    return 0;
}

/* A path at which the loader finds nothing, for its message. The disk's file of that name must not be loaded. */
static const char *unloadable(const char *name) {
    char path[PATH_MAX];
    const char *lasting = join(path, "/proc/self/packed", 17, name + (*name == '/')) ? lasting_text(path) : NULL;
    return lasting ? lasting : "/proc/self/packed";
}

/* The code at `address`. `program` gets the text that the result may point to. */
static const library_user *find_caller(const void *address, caller_search *search, clean_path *program) {
    memset(search, 0, sizeof *search);
    search->address = (uintptr_t)address;
    search->program.path = read_program_path(program) ? program->text : "";
    return dl_iterate_phdr(match_caller, search) ? &search->caller : &search->program;
}

/* What to give the loader for `name`, which the code at `caller` asks for. */
SLOW_PATH const char *name_for_loader(const char *name, const void *caller) {
    const int cause = errno;
    const char *real_path = NULL;
    caller_search search;
    clean_path program;
    place where;
    int is_ready;
    if (!name || !*name || holds_libraries_lock || !is_programs_call()) return name;
    lock_libraries();
    older_libraries = packed_libraries;
    is_ready = prepare_need(name, find_caller(caller, &search, &program), NULL, &real_path);
    unlock_libraries();
    if (is_ready && !real_path && strchr(name, '/') && !after_origin(name)) {
        is_ready = locate(AT_FDCWD, name, FOLLOW | FOR_CODE, &where) != UNREACHABLE || !where.is_closed;
        if (tree.trace_path && REAL(access)(name, F_OK) != 0) trace(AT_FDCWD, name, &where);
    }
    /* The loader would take $ORIGIN for the folder of the launcher, where a stranger may have put a library. */
    if (!real_path && after_origin(name) && tree.setup.program) is_ready = 0;
    errno = cause;
    return !is_ready ? unloadable(name) : real_path ? real_path : name;
}

/* Plug-ins find their data by their own path. */
static int name_as_packed(int is_found, Dl_info *found) {
    const packed_library *library = is_found && found->dli_fname ? library_loaded_from(found->dli_fname) : NULL;
    if (library) found->dli_fname = library->path;
    return is_found;
}

WRAP(int, dladdr, (const void *address, Dl_info *found)) { return name_as_packed(REAL(dladdr)(address, found), found); }

#ifdef __GLIBC__

SLOW_PATH void *open_with_companions(const char *path, const void *caller, int flags) {
    const int cause = errno;
    caller_search search;
    clean_path program;
    void *handle;
    if (!path || !*path || flags & RTLD_NOLOAD || holds_libraries_lock || !is_programs_call()) return NULL;
    handle = open_through_root(path, find_caller(caller, &search, &program), flags);
    errno = cause;
    return handle;
}

WRAP_LOADER(global, , dlopen, (const char *name, int flags)) {
    void *(*const real)(const char *, int) = REAL(dlopen);
    const char *path = name_for_loader(name, CALLER);
    void *handle = open_with_companions(path, CALLER, flags);
    if (handle) return handle;
    JUMP(real, path, flags);
}

WRAP_LOADER(global, , dlmopen, (Lmid_t space, const char *name, int flags)) {
    void *(*const real)(Lmid_t, const char *, int) = REAL(dlmopen);
    const char *path = name_for_loader(name, CALLER);
    void *handle = space == LM_ID_BASE ? open_with_companions(path, CALLER, flags) : NULL;
    if (handle) return handle;
    /* Another namespace has a C library of its own, through which a packed library would miss its files. */
    if (space != LM_ID_BASE && path && library_loaded_from(path)) path = unloadable(name);
    JUMP(real, space, path, flags);
}

/* The path that the program sees for a loaded object; or NULL if that is not packed. */
static const char *packed_path_of(const struct link_map *object) {
    const packed_library *library = library_loaded_from(object->l_name);
    if (!*object->l_name) return tree.setup.program;
    if (library) return library->path;
    /* A launcher has given its libraries their paths as names. */
    for (library = LOAD(packed_libraries); library; library = library->next)
        if (strcmp(library->path, object->l_name) == 0) return library->path;
    return NULL;
}

WRAP(int, dlinfo, (void *handle, int request, void *out)) {
    const char *path =
        request == RTLD_DI_ORIGIN && is_programs_call() ? packed_path_of((struct link_map *)handle) : NULL;
    size_t size;
    if (!path) return REAL(dlinfo)(handle, request, out);
    size = parent_size(path, strlen(path));
    ((char *)memcpy(out, path, size))[size] = '\0';
    return 0;
}

WRAP(int, dladdr1, (const void *address, Dl_info *found, void **extra, int flags)) {
    return name_as_packed(REAL(dladdr1)(address, found, extra, flags), found);
}

#else

/* musl opens the path even of a library that is loaded, and the program may have closed our memfd since. musl never
 * unloads a library, so its first handle stays good. */
WRAP(void *, dlopen, (const char *name, int flags)) {
    const char *real_path = name_for_loader(name, NULL);
    packed_library *library = real_path ? library_loaded_from(real_path) : NULL;
    void *handle = library && LOAD(library->handle) && !is_still_there(library) ? LOAD(library->handle)
                                                                                : REAL(dlopen)(real_path, flags);
    if (library && handle) STORE(library->handle, handle);
    return handle;
}

#endif

#endif
