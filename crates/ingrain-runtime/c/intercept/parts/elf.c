/* ---- A library's dynamic section -------------------------------------------------------------
 *
 * The loader opens what a library needs by itself, and would miss a packed one. Then a copy of the library is changed,
 * so that its DT_NEEDED gives a real path:
 *
 *     the file | zeros | a new segment: the program headers, one more than before | the paths
 */

#ifndef INGRAIN_WRAP

/* Of a file, or of a library that is loaded. */
typedef struct dynamic_view {
    const Elf64_Dyn *entries;
    size_t count;
    const char *strings;
    size_t strings_size;
} dynamic_view;

static uint64_t dynamic_value(const dynamic_view *view, int64_t tag) {
    size_t number;
    for (number = 0; number < view->count; number++)
        if (view->entries[number].d_tag == tag) return view->entries[number].d_un.d_val;
    return 0;
}

/* NULL for an offset of 0, and for one outside the strings. */
static const char *dynamic_string(const dynamic_view *view, uint64_t offset) {
    return offset > 0 && offset < view->strings_size ? view->strings + offset : NULL;
}

static const char *dynamic_text(const dynamic_view *view, int64_t tag) {
    return dynamic_string(view, dynamic_value(view, tag));
}

static void view_entries(dynamic_view *view, const void *entries, size_t size) {
    view->entries = (const Elf64_Dyn *)entries;
    view->count = view->strings_size = 0;
    while (view->count < size / sizeof(Elf64_Dyn) && view->entries[view->count].d_tag != DT_NULL) view->count++;
}

/* Where a pointer in a dynamic section leads. Some loaders have relocated it, and some have not. gVisor and some
 * kernels link their vDSO at the top of memory. */
UNCHECKED static const void *loaded_address(uint64_t pointer, uint64_t bias) {
    return (const void *)(pointer < bias || pointer > INT64_MAX ? pointer + bias : pointer);
}

static void view_loaded(dynamic_view *view, const struct dl_phdr_info *loaded) {
    size_t number;
    view_entries(view, NULL, 0);
    for (number = 0; number < loaded->dlpi_phnum; number++) {
        const Elf64_Phdr *segment = &loaded->dlpi_phdr[number];
        if (segment->p_type == PT_DYNAMIC)
            view_entries(view, (const void *)(loaded->dlpi_addr + segment->p_vaddr), segment->p_memsz);
    }
    view->strings = (const char *)loaded_address(dynamic_value(view, DT_STRTAB), loaded->dlpi_addr);
    view->strings_size = dynamic_value(view, DT_STRSZ);
}

typedef struct elf_file {
    const unsigned char *bytes;
    size_t size;
    const Elf64_Ehdr *header;
    const Elf64_Phdr *segments;
    dynamic_view dynamic;
} elf_file;

static const void *bytes_at_offset(const elf_file *file, uint64_t offset, uint64_t size, uint64_t alignment) {
    return part_of_mapping(file->bytes, file->size, offset, size, alignment);
}

static const void *bytes_at_address(const elf_file *file, uint64_t address, uint64_t size, uint64_t alignment) {
    const Elf64_Phdr *segment;
    for (segment = file->segments; segment < file->segments + file->header->e_phnum; segment++)
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
            return bytes_at_offset(file, segment->p_offset + (address - segment->p_vaddr), size, alignment);
    return NULL;
}

/* A file that is not understood gets an empty dynamic section. The loader then says what is wrong with it. */
static void view_file(elf_file *file) {
    dynamic_view *view = &file->dynamic;
    const Elf64_Ehdr *header = file->header = (const Elf64_Ehdr *)bytes_at_offset(file, 0, sizeof(Elf64_Ehdr), 8);
    size_t number, strings_size;
    view_entries(view, NULL, 0);
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_ident[EI_CLASS] != ELFCLASS64) return;
    file->segments =
        (const Elf64_Phdr *)bytes_at_offset(file, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr), 8);
    for (number = 0; file->segments && number < header->e_phnum; number++) {
        const Elf64_Phdr *segment = &file->segments[number];
        const void *entries = bytes_at_offset(file, segment->p_offset, segment->p_filesz, 8);
        if (segment->p_type == PT_DYNAMIC && entries) view_entries(view, entries, segment->p_filesz);
    }
    strings_size = dynamic_value(view, DT_STRSZ);
    if (strings_size == 0) return;
    view->strings = (const char *)bytes_at_address(file, dynamic_value(view, DT_STRTAB), strings_size, 1);
    if (view->strings && !view->strings[strings_size - 1]) view->strings_size = strings_size;
}

static int write_at(int copy, uint64_t offset, const void *bytes, size_t size) {
    return pwrite(copy, bytes, size, (off_t)offset) == (ssize_t)size;
}

static int overwrite(const elf_file *file, int copy, const void *field, const void *value, size_t size) {
    return write_at(copy, (uint64_t)((const unsigned char *)field - file->bytes), value, size);
}

/* The loader finds the library behind a symbol version by its name in DT_NEEDED. */
static int rename_version_need(const elf_file *file, int copy, const char *name, uint32_t new_name) {
    uint64_t address = dynamic_value(&file->dynamic, DT_VERNEED);
    while (address) {
        const Elf64_Verneed *need = (const Elf64_Verneed *)bytes_at_address(file, address, sizeof *need, 4);
        const char *needed = need ? dynamic_string(&file->dynamic, need->vn_file) : NULL;
        if (needed && strcmp(needed, name) == 0) return overwrite(file, copy, &need->vn_file, &new_name, 4);
        address = need && need->vn_next ? address + need->vn_next : 0;
    }
    return 1;
}

static int write_program_headers(const elf_file *file, int copy, uint64_t start, uint64_t size) {
    const size_t count = file->header->e_phnum;
    const Elf64_Phdr added = {PT_LOAD, PF_R, start, start, start, size, size, getauxval(AT_PAGESZ)};
    Elf64_Ehdr header = *file->header;
    size_t number;
    for (number = 0; number <= count; number++) {
        Elf64_Phdr segment = number < count ? file->segments[number] : added;
        if (segment.p_type == PT_PHDR) {
            segment.p_offset = segment.p_vaddr = segment.p_paddr = start;
            segment.p_filesz = segment.p_memsz = (count + 1) * sizeof segment;
        }
        if (!write_at(copy, start + number * sizeof segment, &segment, sizeof segment)) return 0;
    }
    header.e_phoff = start;
    header.e_phnum++;
    return write_at(copy, 0, &header, sizeof header);
}

/* `paths` has a path or NULL for each dynamic entry, and `copy` holds the file. Returns whether it succeeded. */
static int rename_needs(const elf_file *file, int copy, const char *const *paths) {
    const dynamic_view *view = &file->dynamic;
    const uint64_t page = getauxval(AT_PAGESZ);
    uint64_t start = file->size, end;
    size_t number;
    /* The new segment's offset is its address too, for code that finds the program headers from the file header. */
    for (number = 0; number < file->header->e_phnum; number++) {
        const Elf64_Phdr *segment = &file->segments[number];
        if (segment->p_type == PT_LOAD && segment->p_vaddr + segment->p_memsz > start)
            start = segment->p_vaddr + segment->p_memsz;
    }
    start = (start + page - 1) / page * page;
    end = start + (file->header->e_phnum + 1u) * sizeof(Elf64_Phdr);
    if (start > INT32_MAX || !fits_size_limit(end + view->count * PATH_MAX)) return 0;
    for (number = 0; number < view->count; number++) {
        const Elf64_Dyn *entry = &view->entries[number];
        const uint64_t new_name = end - dynamic_value(view, DT_STRTAB);
        if (!paths[number]) continue;
        if (!rename_version_need(file, copy, dynamic_string(view, entry->d_un.d_val), (uint32_t)new_name) ||
            !overwrite(file, copy, &entry->d_un, &new_name, sizeof new_name) ||
            !write_at(copy, end, paths[number], strlen(paths[number]) + 1))
            return 0;
        end += strlen(paths[number]) + 1;
    }
    return write_program_headers(file, copy, start, end - start);
}

#endif
