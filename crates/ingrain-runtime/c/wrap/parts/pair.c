/* ---- The host's loader and C library, or the packed ones --------------------------------------
 *
 * A loader and its C library share private structures, so they are chosen as a pair. The host's pair knows the host's
 * users, resolver and drivers, so it serves whenever it is no older.
 */

#ifdef INGRAIN_WRAP_LOADS

static int is_pair_packed, host_has_other_pair;

static int is_musl(void) { return strstr(file_name(manifest.loader), "musl") != NULL; }

static int is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/* Orders versions such as 2.9 and 2.36. */
static int compare_versions(const char *left, const char *right) {
    while (is_digit(*left) || is_digit(*right)) {
        uint64_t numbers[2] = {0, 0};
        for (; is_digit(*left); left++) numbers[0] = numbers[0] * 10 + (uint64_t)(*left - '0');
        for (; is_digit(*right); right++) numbers[1] = numbers[1] * 10 + (uint64_t)(*right - '0');
        if (numbers[0] != numbers[1]) return numbers[0] < numbers[1] ? -1 : 1;
        left += *left == '.';
        right += *right == '.';
    }
    return 0;
}

/* glibc's loader says "release version 2.36" from 2.33 on. musl's has a string of its own, such as "1.2.3". */
static const char *find_release(const char *bytes, size_t size) {
    static const char mark[] = "release version ";
    const size_t mark_size = sizeof mark - 1;
    const int wants_musl = is_musl();
    for (size_t at = mark_size; at + 8 < size; at++) {
        const char *text = bytes + at;
        if (text[1] != '.' || !is_digit(text[0]) || !is_digit(text[2])) continue;
        if (wants_musl ? !text[-1] && text[3] == '.' && is_digit(text[4]) : !memcmp(text - mark_size, mark, mark_size))
            return cut(text, 8);
    }
    return NULL;
}

/* "" if the loader does not say. Constants follow the code, so this starts at the last segment. */
static const char *release_of(const elf_file *loader) {
    enum { MAX_SEGMENT_SIZE = 16 << 20 };
    const char *release = NULL;
    for (const Elf64_Phdr *load = loader->segments + loader->header.e_phnum; !release && load-- > loader->segments;) {
        if (load->p_type != PT_LOAD || load->p_flags & PF_W || load->p_filesz > MAX_SEGMENT_SIZE) continue;
        char *bytes = read_part(loader, load->p_offset, load->p_filesz);
        release = find_release(bytes, load->p_filesz);
        free(bytes);
    }
    return release ? release : "";
}

static elf_file choose_loader(const char *hosts_path) {
    elf_file hosts;
    const int is_on_host = open_hosts_elf(hosts_path, &hosts);
    const char *file = find_packed(path_of_file(manifest.loader));
    if (!file && !is_on_host) stop("needs ", hosts_path, ", which this machine lacks", NULL);
    if (!file) return hosts;
    const elf_file packed = open_packed_elf(file);
    if (is_on_host) {
        const char *release = release_of(&hosts);
        const int order = *release ? compare_versions(release, release_of(&packed)) : -1;
        /* glibc's own programs, such as iconv, call private functions, which change between releases. */
        if (order == 0 || (order > 0 && !manifest.uses_private)) {
            close(packed.descriptor);
            return hosts;
        }
        close(hosts.descriptor);
        host_has_other_pair = 1;
    }
    is_pair_packed = 1;
    return packed;
}

/* Whether the loader that runs is this library itself. musl's is the whole C library, under each of its names. */
static int is_loader(const char *name) {
    static const char *const musl_names[] = {"libc.", "libpthread.", "librt.", "libm.", "libdl.", "libutil."};
    for (size_t at = 0; is_musl() && at < sizeof musl_names / sizeof *musl_names; at++)
        if (after(musl_names[at], name)) return 1;
    return after("ld-linux", name) || strcmp(name, file_name(manifest.loader)) == 0;
}

#endif
