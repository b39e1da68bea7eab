/* ---- Reading a program or library -------------------------------------------------------------
 *
 * With pread: for these few hundred bytes it is quicker than a mapping and its page faults.
 */

#ifdef INGRAIN_WRAP_LOADS

#include <elf.h>

typedef struct elf_file {
    int descriptor;
    Elf64_Ehdr header;
    Elf64_Phdr *segments;
    Elf64_Dyn *dynamic; /* It ends with DT_NULL. */
} elf_file;

extern const Elf64_Ehdr __ehdr_start __attribute__((__visibility__("hidden")));

/* What lies past the file's end reads as zeros, and so does one more byte. */
static void *read_part(const elf_file *elf, uint64_t offset, size_t size) {
    char *bytes = allocate(size + 1);
    if (pread(elf->descriptor, bytes, size, (off_t)offset) < 0) *bytes = '\0';
    return bytes;
}

static Elf64_Phdr *segment_of_type(Elf64_Phdr *segments, size_t count, uint32_t type) {
    for (size_t at = 0; at < count; at++)
        if (segments[at].p_type == type) return &segments[at];
    return NULL;
}

static Elf64_Phdr *find_segment(const elf_file *elf, uint32_t type) {
    return segment_of_type(elf->segments, elf->header.e_phnum, type);
}

/* Returns whether it is a program or library for this machine. */
static int read_elf(int descriptor, elf_file *elf) {
    enum { MAX_DYNAMIC_SIZE = 1 << 20 };
    const Elf64_Ehdr *header = &elf->header;
    elf->descriptor = descriptor;
    if (pread(descriptor, &elf->header, sizeof *header, 0) != sizeof *header ||
        memcmp(header->e_ident, __ehdr_start.e_ident, EI_VERSION) != 0 || header->e_machine != __ehdr_start.e_machine ||
        (header->e_type != ET_EXEC && header->e_type != ET_DYN) || header->e_phentsize != sizeof(Elf64_Phdr))
        return 0;
    elf->segments = read_part(elf, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr));
    const Elf64_Phdr *dynamic = find_segment(elf, PT_DYNAMIC);
    const size_t size = dynamic && dynamic->p_filesz <= MAX_DYNAMIC_SIZE ? dynamic->p_filesz : 0;
    elf->dynamic = allocate(size + 2 * sizeof(Elf64_Dyn));
    return size == 0 || pread(descriptor, elf->dynamic, size, (off_t)dynamic->p_offset) == (ssize_t)size;
}

static const Elf64_Dyn *find_entry(const Elf64_Dyn *entry, int64_t tag) {
    for (; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag) return entry;
    return NULL;
}

static uint64_t value_of(const elf_file *elf, int64_t tag) {
    const Elf64_Dyn *entry = find_entry(elf->dynamic, tag);
    return entry ? entry->d_un.d_val : 0;
}

/* Where the name that a dynamic entry points to lies in the file. */
static uint64_t offset_of_name(const elf_file *elf, const Elf64_Dyn *entry) {
    const uint64_t address = value_of(elf, DT_STRTAB) + entry->d_un.d_val;
    for (const Elf64_Phdr *load = elf->segments; load < elf->segments + elf->header.e_phnum; load++)
        if (load->p_type == PT_LOAD && address - load->p_vaddr < load->p_filesz)
            return address - load->p_vaddr + load->p_offset;
    return INT64_MAX;
}

/* NULL for no entry. */
static const char *name_in(const elf_file *elf, const Elf64_Dyn *entry) {
    for (size_t size = 63; entry; size *= 16) {
        const char *name = read_part(elf, offset_of_name(elf, entry), size);
        if (strlen(name) < size) return name;
    }
    return NULL;
}

static const char *name_of(const elf_file *elf, int64_t tag) { return name_in(elf, find_entry(elf->dynamic, tag)); }

#define FOR_EACH_NEED(entry, elf)                                                                                      \
    for (const Elf64_Dyn *entry = (elf)->dynamic; (entry = find_entry(entry, DT_NEEDED)); entry++)

/* Returns whether the disk has a program or library for this machine there. */
static int open_hosts_elf(const char *path, elf_file *elf) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return 0;
    if (read_elf(descriptor, elf)) return 1;
    close(descriptor);
    return 0;
}

static elf_file open_packed_elf(const char *file) {
    elf_file elf;
    if (!read_elf(open_code(file), &elf)) stop(file, " is not a program or library for this machine", NULL);
    return elf;
}

#endif
