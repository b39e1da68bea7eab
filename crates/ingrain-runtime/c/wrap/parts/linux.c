/* ---- Starting the program on Linux ------------------------------------------------------------ */

#ifdef INGRAIN_WRAP_LOADS

static handover *make_handover(const command *run) {
    handover *made = allocate(sizeof *made);
    size_t count = 0;
    for (const object *library = objects.first->next; library; library = library->next) count++;
    given_library *given = allocate(count * sizeof *given);
    for (const object *library = objects.first->next; library; library = library->next)
        if (library->file)
            given[made->library_count++] = (given_library){library->path, loader_path_of(library),
                                                           name_for_loader(library), library->elf.descriptor};
    made->libraries = given;

    made->hosts_libraries = concatenate(manifest.host, ":", is_pair_packed ? "" : manifest.pair);
    for (const object *hosts = hosts_needs.first; hosts; hosts = hosts->next)
        if (hosts->path && !hosts->file) made->hosts_libraries = concatenate(made->hosts_libraries, ":", hosts->name);
    made->library_folders = expand(concatenate(manifest.library_path, ":", manifest.system_path), own_folder);
    made->certificate_files = manifest.certificates;
    made->bundle = app->locate_(&made->bundle_size);
    made->cache_name = manifest.name;
    made->own_folder = own_folder;
    made->program = run->path;
    made->working_folder = run->working_folder;
    made->bases = run->bases.items;
    made->is_unpacked = manifest.unpack != NULL;
    made->is_pair_packed = is_pair_packed;
    made->has_cache = *cache_folder_path != '\0';
    made->uses_private_functions = manifest.uses_private != NULL;
    return made;
}

/* `name` is what ps and top call the process. */
__attribute__((__noreturn__)) static void load_and_run(const command *run, const char *name) {
    object *program = add_object(&objects, "", NULL);
    elf_file *elf = &program->elf;
    program->path = run->path;
    program->file = run->file;
    const Elf64_Phdr *interpreter = read_elf(open_code(run->file), elf) ? find_segment(elf, PT_INTERP) : NULL;
    const char *hosts_loader = interpreter ? read_part(elf, interpreter->p_offset, PATH_MAX) : "";
    /* A static program, or one for another C library or machine, is the kernel's to run. */
    if (strcmp(file_name(hosts_loader), file_name(manifest.loader)) != 0)
        execute(concatenate(DESCRIPTORS, "/", number_text(elf->descriptor)), run);
    if (access(DESCRIPTORS, F_OK) != 0 && errno == ENOENT) stop("needs /proc, which is not mounted", NULL);

    const elf_file loader = choose_loader(hosts_loader);
    gather_libraries(program, run);

    const Elf64_Phdr *stack = find_segment(elf, PT_GNU_STACK);
    entry_state state = {.header_count = elf->header.e_phnum, .needs_executable_stack = stack && stack->p_flags & PF_X};
    state.program = map_image(elf, run->path);
    state.loader = map_image(&loader, hosts_loader);
    state.program_entry = state.program.bias + elf->header.e_entry;
    state.loader_entry = state.loader.bias + loader.header.e_entry;
    state.headers = give_new_needs(program, state.program.bias);
    state.for_library = make_handover(run);
    syscall(SYS_prctl, PR_SET_NAME, name, 0L, 0L, 0L);
    enter(run, &state);
}

static int copy_app(const char *to) {
    const char *draft = concatenate(to, ".", number_text((int)syscall(SYS_getpid)));
    const int from = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    const int copy = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0500);
    long size;
    while ((size = syscall(SYS_sendfile, copy, from, NULL, 1L << 30)) > 0) continue;
    if (size == 0 && sync_file(copy) && close(copy) == 0 && rename(draft, to) == 0) return 1;
    remove_tree(draft);
    return 0;
}

/* A program that makes its own system calls finds its data through the kernel's /proc/self/exe. So an unpacked one is
 * loaded by a copy of APP that lies beside it. */
static const char *path_of_copy(void) {
    const char *program = concatenate(own_folder, "/", manifest.unpack);
    return concatenate(cut(program, (size_t)(file_name(program) - program)), ".", file_name(program));
}

static int is_running_from(const char *path) {
    struct stat running, found;
    return stat("/proc/self/exe", &running) == 0 && stat(path, &found) == 0 && running.st_dev == found.st_dev &&
           running.st_ino == found.st_ino;
}

__attribute__((__noreturn__)) static void start_dynamic(command *run) {
    /* The program may start itself with a system call of its own, which our library does not see. */
    int is_first_start = !run->file && strcmp((const char *)getauxval(AT_EXECFN), "/proc/self/exe") != 0;
    if (!manifest.pair || !manifest.host || !manifest.library_path || !manifest.system_path)
        stop("has damaged settings", NULL);
    if (manifest.unpack) {
        own_folder = unpack_or_stop(manifest.unpack);
        if (is_first_start && !is_running_from(path_of_copy())) {
            own_folder = unpack_or_stop("");
            const char *copy = path_of_copy();
            if (access(copy, F_OK) != 0 && !copy_app(copy)) stop("cannot write ", copy, NULL);
            add_own_words(run, path_of_file(manifest.program), own_folder);
            execute(copy, run);
        }
        is_first_start = 0;
    }

    const char *path = run->file && run->path ? run->path : path_of_file(run->file ? run->file : manifest.program);
    if (is_first_start) add_own_words(run, path, own_folder);
    if (!run->file) {
        run->file = find_packed(path);
        if (!run->file) stop(manifest.program, " is no longer in it", NULL);
        run->working_folder = NULL;
        run->bases = (text_list){0};
        run->path = path_of_file(run->file);
    }
    if (!run->path) run->path = path;
    load_and_run(run, file_name(path));
}

#endif

#ifdef __linux__

int main(int argument_count, char **arguments, char **environment) {
    command run = read_command(arguments, environment);
    (void)argument_count;
    read_manifest();
#ifdef INGRAIN_WRAP_LOADS
    if (manifest.loader) start_dynamic(&run);
#endif
    const char *folder = unpack_or_stop("");
    add_own_words(&run, concatenate(folder, "/", manifest.program), folder);
    execute(concatenate(folder, "/", manifest.unpack), &run);
}

#endif
