/* ---- The libraries that the loader is given ---------------------------------------------------
 *
 * The program's list of needs gains every library at its start, in the loader's own breadth-first order, by
 * the path of a descriptor. When a library then asks for another, glibc finds it loaded, by its SONAME.
 *
 * That fails for a library with no SONAME, and musl never matches one. Such a library is asked for by its descriptor's
 * number, which overwrites its name in a copy of the file that needs it.
 */

#ifdef INGRAIN_WRAP_LOADS

/* The loader remembers these paths after the descriptors are closed. The dot keeps them apart from those of dlopen. */
#define DESCRIPTORS "/proc/self/./fd"

static object_list objects, hosts_needs;
static object *own_library;
/* If not NULL, the loader sees this in place of the variable at that position. */
static const char *loaders_preloads;
static size_t preload_position;

static const char *number_text(int number) {
    char text[16];
    return cut(text, (size_t)snprintf(text, sizeof text, "%lu", (unsigned long)number));
}

static object *find_by_file(const char *file) {
    object *found = objects.first->next;
    while (found && found->file != file) found = found->next;
    return found;
}

/* Returns NULL for the loader. A library that is not packed is left for the loader to find, or to report. */
static object *need(const char *name, const object *needer) {
    object *known = find_object(&objects, name), wanted = {.name = name, .needer = needer};
    if (known || is_loader(name)) return known;
    const object *hosts = find_object(&hosts_needs, name);
    const int is_hosts = (hosts && hosts->path && !hosts->file) || is_listed(manifest.host, name) ||
                         (!is_pair_packed && is_listed(manifest.pair, name));
    if (!is_hosts && find_packed_library(&wanted) && (known = find_by_file(wanted.file))) return known;

    object *library = add_object(&objects, name, needer);
    library->path = is_hosts && hosts ? hosts->path : wanted.path;
    library->file = wanted.file;
    if (library->file) {
        library->elf = open_packed_elf(library->file);
        read_search_paths(library);
        library->is_asked_for_by_number = is_musl();
    }
    return library;
}

static void write_number_over_name(object *needer, const Elf64_Dyn *entry, const object *library, int *is_copy) {
    const char *number = number_text(library->elf.descriptor);
    const size_t size = strlen(number) + 1;
    if (!*is_copy) {
        /* Others may know the needer by its number already. */
        const int copy = copy_to_memory(needer->file);
        *is_copy = dup3(copy, needer->elf.descriptor, O_CLOEXEC) >= 0 && close(copy) == 0;
    }
    if (!*is_copy || size > strlen(name_in(&needer->elf, entry)) + 1 ||
        pwrite(needer->elf.descriptor, number, size, (off_t)offset_of_name(&needer->elf, entry)) < 0)
        stop("cannot give ", needer->path, " its library ", library->name, NULL);
}

static void add_needs_of(object *needer) {
    int is_copy = 0;
    FOR_EACH_NEED(entry, &needer->elf) {
        const char *name = name_in(&needer->elf, entry);
        object *library = need(name, needer);
        const char *soname = library && library->file ? name_of(&library->elf, DT_SONAME) : name;
        /* The loader would expand $ORIGIN to a folder of the disk before it compares names. */
        const int is_found_by_soname = !is_musl() && soname && strcmp(soname, name) == 0 && !strchr(name, '$');
        if (!library || !library->file || is_found_by_soname) continue;
        library->is_asked_for_by_number = 1;
        write_number_over_name(needer, entry, library, &is_copy);
    }
}

static void need_if_packed(const char *names, const object *program) {
    size_t size;
    for (const char *name; (name = next_item(&names, &size));) {
        object wanted = {.name = cut(name, size), .needer = program};
        if (find_packed_library(&wanted)) need(wanted.name, program);
    }
}

/* Returns the last object that it has looked at. */
static object *add_needs_after(object *done) {
    for (; done->next; done = done->next)
        if (done->next->file) add_needs_of(done->next);
    return done;
}

/* The loader cannot open the packed ones in LD_PRELOAD. Returns the variable without them, or NULL if it has none. */
static const char *take_packed_preloads(const char *list, const object *program) {
    const char *others = "LD_PRELOAD=", *names = list ? replace_all(list, " ", ":") : NULL;
    const object *const last = objects.last;
    size_t size;
    for (const char *name; (name = next_item(&names, &size));) {
        object wanted = {.name = cut(name, size), .needer = program};
        const object *library = find_packed_library(&wanted) ? need(wanted.name, program) : NULL;
        if (!library || !library->file) others = concatenate(others, ":", wanted.name);
    }
    return objects.last != last ? others : NULL;
}

/* Our own library comes early, so that its functions take the place of the C library's. */
static void gather_libraries(object *program, const command *run) {
    size_t unused;
    variables_folders = loaders_variable(run, "LD_LIBRARY_PATH=", &unused);
    read_search_paths(program);
    hosts_needs = survey_hosts_libraries(program);
    loaders_preloads = take_packed_preloads(loaders_variable(run, "LD_PRELOAD=", &preload_position), program);
    /* AddressSanitizer refuses to start unless it is the first. */
    const char *first = name_of(&program->elf, DT_NEEDED);
    if (first && (after("libasan.", first) || after("libclang_rt.", first))) need(first, program);

    own_library = add_object(&objects, "", program);
    own_library->path = "ingrain-wrap.so";
    own_library->elf = open_packed_elf(own_library->file = INGRAIN_SUBTREE "/wrap.so");
    add_needs_of(program);
    object *done = add_needs_after(program);

    /* These the loader would look for on the disk, later: for the C library itself, or for a library of the host's. */
    need_if_packed(manifest.also_load, program);
    if (host_has_other_pair) need_if_packed(manifest.pair, program);
    for (const object *shared = hosts_needs.first; shared; shared = shared->next)
        if (shared->file) need(shared->name, program);
    add_needs_after(done);
}

/* What the program's list of needs says for a library. */
static const char *name_for_loader(const object *library) {
    if (!library->file) return library->path ? library->path : library->name;
    const char *number = number_text(library->elf.descriptor);
    return library->is_asked_for_by_number ? number : concatenate(DESCRIPTORS, "/", number);
}

#endif
