/* ---- Mapping the program and its loader, as the kernel would ---------------------------------- */

#ifdef INGRAIN_WRAP_LOADS

typedef struct image {
    uintptr_t bias; /* What is added to each address in the file. */
    uintptr_t start, end;
} image;

static uintptr_t page_start(uintptr_t address) { return address & -getauxval(AT_PAGESZ); }

static uintptr_t page_end(uintptr_t address) { return page_start(address + getauxval(AT_PAGESZ) - 1); }

static int protection_of(const Elf64_Phdr *load) {
    return (load->p_flags & PF_R ? PROT_READ : 0) | (load->p_flags & PF_W ? PROT_WRITE : 0) |
           (load->p_flags & PF_X ? PROT_EXEC : 0);
}

static int map_segment(const elf_file *elf, const Elf64_Phdr *load, uintptr_t bias) {
    const uintptr_t address = bias + load->p_vaddr, start = page_start(address);
    const uintptr_t data_end = address + load->p_filesz, end = page_end(address + load->p_memsz);
    const uintptr_t zeros = load->p_filesz > 0 ? page_end(data_end) : start;
    const int protection = protection_of(load), flags = MAP_PRIVATE | MAP_FIXED;
    const off_t offset = (off_t)page_start(load->p_offset);
    if (zeros > start && mmap((void *)start, zeros - start, protection, flags, elf->descriptor, offset) == MAP_FAILED)
        return 0;
    if (zeros > start && load->p_memsz > load->p_filesz && load->p_flags & PF_W)
        memset((void *)data_end, 0, zeros - data_end);
    return end <= zeros || mmap((void *)zeros, end - zeros, protection, flags | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
}

static image map_image(const elf_file *elf, const char *path) {
    const Elf64_Phdr *const first = elf->segments, *const last = first + elf->header.e_phnum;
    uintptr_t low = UINTPTR_MAX, high = 0, alignment = getauxval(AT_PAGESZ);
    for (const Elf64_Phdr *load = first; load < last; load++) {
        if (load->p_type != PT_LOAD) continue;
        if (page_start(load->p_vaddr) < low) low = page_start(load->p_vaddr);
        if (page_end(load->p_vaddr + load->p_memsz) > high) high = page_end(load->p_vaddr + load->p_memsz);
        if (load->p_align > alignment && elf->header.e_type == ET_DYN) alignment = load->p_align;
    }
    /* The whole range is reserved first. The stub is position-independent, so it is not in a fixed program's way. */
    const int is_fixed = elf->header.e_type == ET_EXEC;
    const size_t room = high - low + alignment - getauxval(AT_PAGESZ);
    void *reserved = mmap(is_fixed ? (void *)low : NULL, room, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const uintptr_t bias = ((uintptr_t)reserved - low + alignment - 1) & -alignment;
    if (reserved == MAP_FAILED) stop("cannot map ", path, ": ", strerror(errno), NULL);
    if (is_fixed && bias != 0) stop("cannot map ", path, ": its addresses are taken", NULL);
    for (const Elf64_Phdr *load = first; load < last; load++)
        if (load->p_type == PT_LOAD && !map_segment(elf, load, bias))
            stop("cannot map ", path, ": ", strerror(errno), NULL);
    close(elf->descriptor);
    return (image){bias, bias + low, bias + high};
}

/* Points the mapped program's PT_DYNAMIC at `dynamic`, and returns the address of its program headers. */
static uintptr_t replace_dynamic_section(const object *program, uintptr_t bias, const Elf64_Dyn *dynamic, size_t size) {
    const elf_file *elf = &program->elf;
    for (const Elf64_Phdr *load = elf->segments; load < elf->segments + elf->header.e_phnum; load++) {
        if (load->p_type != PT_LOAD || elf->header.e_phoff - load->p_offset >= load->p_filesz) continue;
        Elf64_Phdr *headers = (Elf64_Phdr *)(bias + load->p_vaddr + elf->header.e_phoff - load->p_offset);
        Elf64_Phdr *header = segment_of_type(headers, elf->header.e_phnum, PT_DYNAMIC);
        const uintptr_t start = page_start((uintptr_t)header), end = page_end((uintptr_t)(header + 1));
        if (!header || mprotect((void *)start, end - start, PROT_READ | PROT_WRITE) != 0) break;
        header->p_vaddr = header->p_paddr = (uintptr_t)dynamic - bias;
        header->p_filesz = header->p_memsz = size;
        if (mprotect((void *)start, end - start, protection_of(load)) == 0) return (uintptr_t)headers;
    }
    stop("cannot change the program headers of ", program->path, NULL);
}

#endif
