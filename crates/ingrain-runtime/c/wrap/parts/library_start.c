/* ---- Setting interception up, and starting packed programs ----------------------------------- */

static int is_hosts_library(const char *name) { return is_listed(from_stub()->hosts_libraries, name); }

static char *join(char *out, const char *name, const char *value) { return strcat(strcpy(out, name), value); }

/* Runs APP again, which loads the packed program in its own place. It may be called after vfork. */
static int start_program(const ingrain_start_ *start) {
    const char *folder = start->working_folder ? start->working_folder : "";
    char file_variable[sizeof CHILD_FILE + strlen(start->packed_path)];
    char path_variable[sizeof CHILD_PATH + strlen(start->path)];
    char folder_variable[sizeof CHILD_FOLDER + strlen(folder)];
    size_t count = 0, base_count = 0;
    while (start->environment && start->environment[count]) count++;
    while (start->bases[base_count]) base_count++;
    char *environment[count + base_count + 4];
    for (size_t at = 0; at < count; at++) environment[at] = start->environment[at];
    for (const char *const *base = start->bases; *base; base++)
        environment[count++] = join(__builtin_alloca(sizeof CHILD_BASE + strlen(*base)), CHILD_BASE, *base);
    environment[count++] = join(file_variable, CHILD_FILE, start->packed_path);
    environment[count++] = join(path_variable, CHILD_PATH, start->path);
    environment[count++] = *folder ? join(folder_variable, CHILD_FOLDER, folder) : NULL;
    environment[count] = NULL;
    return start->run(start, "/proc/self/exe", start->arguments, environment);
}

void ingrain_set_up_(ingrain_setup_ *setup) {
    static const ingrain_decoders decoders = {ingrain_standalone_zstd_, NULL};
    static ingrain_mount_ mounts[4];
    const handover *given = from_stub();
    struct stat app;
    ingrain_from_memory(given->bundle, given->bundle_size, &decoders, &bundle);
    mounts[0] = (ingrain_mount_){&bundle, "/", ROOT_SUBTREE, 0};
    mounts[1] = (ingrain_mount_){&bundle, ".", WORKING_SUBTREE, 0};
    mounts[2] = (ingrain_mount_){&bundle, NULL, INGRAIN_SUBTREE, 1};
    /* An unpacked folder stays open, so that chdir enters the real one, for the host's programs. */
    mounts[3] = (ingrain_mount_){&bundle, given->own_folder, "", !given->is_unpacked};
    setup->mounts = mounts;
    setup->mount_count = sizeof mounts / sizeof *mounts;
    setup->program = given->program;
    setup->bases = given->bases;
    setup->cache_name = given->cache_name;
    if (syscall(SYS_newfstatat, AT_FDCWD, "/proc/self/exe", &app, 0) == 0) setup->modified_at = app.st_mtim;
    setup->library_path = given->library_folders;
    setup->is_hosts_library = is_hosts_library;
    setup->start_program = start_program;
    setup->replace_disk_path = find_hosts_certificates;
    setup->is_libc_packed = given->is_pair_packed;
#ifdef __GLIBC__
    if (given->is_pair_packed && !given->has_cache) setup->load_utf8_locale = load_utf8_locale;
#endif
}

static struct link_map *first_object(void) {
    const Elf64_Phdr *header = (const Elf64_Phdr *)getauxval(AT_PHDR);
    uintptr_t bias = 0;
    for (; header->p_type != PT_DYNAMIC; header++)
        if (header->p_type == PT_PHDR) bias = getauxval(AT_PHDR) - header->p_vaddr;
    const Elf64_Dyn *entry = (const Elf64_Dyn *)(bias + header->p_vaddr);
    while (entry->d_tag != DT_DEBUG) entry++;
    return ((struct r_debug *)entry->d_un.d_ptr)->r_map;
}

/* Not strcmp, which would start AddressSanitizer before its library has the name that it checks. */
static int is_same_text(const char *left, const char *right) {
    for (; *left && *left == *right; left++) right++;
    return *left == *right;
}

/* Closes the libraries' descriptors, and gives each the name that dladdr and debuggers should show. It is the library's
 * entry point, which the stub calls before any constructor. musl has no such moment. */
__attribute__((__visibility__("default"))) void ingrain_tidy_up_(char **environment) {
    static int is_done;
    const handover *given = from_stub();
    if (is_done++) return;
    struct link_map *first = first_object();
    for (const given_library *library = given->libraries; library < given->libraries + given->library_count;
         library++) {
        syscall(SYS_close, library->descriptor);
        for (struct link_map *loaded = first; loaded; loaded = loaded->l_next)
            if (is_same_text(loaded->l_name, library->loader_path)) loaded->l_name = (char *)library->path;
    }
    if (given->preload_slot) *given->preload_slot = given->preload_variable;
    if (given->is_pair_packed) use_only_built_in_name_services();
    /* chdir starts interception, which reads variables before glibc's own constructor has set this. */
    if (!environ) environ = environment;
    if (given->working_folder && chdir(given->working_folder) != 0) {
        static const char message[] = "ingrain: cannot enter the working folder that the parent was in\n";
        syscall(SYS_write, STDERR_FILENO, message, sizeof message - 1);
        _exit(127);
    }
}

__attribute__((__constructor__)) static void finish_starting(void) {
    const handover *given = from_stub();
    const int cause = errno;
    ingrain_tidy_up_(environ);
    for (size_t at = 0; at < given->library_count; at++)
        if (given->libraries[at].path[0] == '/')
            ingrain_note_library_(given->libraries[at].path, given->libraries[at].loader_name);
    /* The program iconv opens converters by a private function. This has interception unpack them beforehand. */
    if (given->uses_private_functions && given->is_pair_packed && given->has_cache) {
        const iconv_t converter = iconv_open("UTF-8", "ISO-8859-1");
        if (converter != (iconv_t)-1) iconv_close(converter);
    }
    errno = cause;
}
