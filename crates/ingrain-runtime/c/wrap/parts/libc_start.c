/* ---- The start of the process ---------------------------------------------------------------- */

const Elf64_auxv_t *auxiliary_vector;
static char **environment;

extern const char __ehdr_start[] __attribute__((__visibility__("hidden")));
extern const Elf64_Dyn _DYNAMIC[] __attribute__((__visibility__("hidden")));
int main(int argument_count, char **arguments, char **environment);

static uint64_t dynamic_value(int64_t tag) {
    const Elf64_Dyn *entry = _DYNAMIC;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag) entry++;
    return entry->d_un.d_val;
}

/* No loader has run, so the pointers in our own data still lack the address that we were mapped at. */
static void relocate(void) {
    enum { PACKED_SIZE = 35, PACKED = 36 }; /* DT_RELRSZ and DT_RELR, which some systems link with by default. */
    const uintptr_t base = (uintptr_t)__ehdr_start;
    const Elf64_Rela *plain = (const Elf64_Rela *)(base + dynamic_value(DT_RELA));
    for (size_t count = dynamic_value(DT_RELASZ) / sizeof *plain; count > 0; count--, plain++)
        if (ELF64_R_TYPE(plain->r_info) == RELATIVE) *(uintptr_t *)(base + plain->r_offset) = base + plain->r_addend;

    /* An even word is an address. An odd one is a bitmap of the next 63 words. */
    const uint64_t *packed = (const uint64_t *)(base + dynamic_value(PACKED));
    uintptr_t *next = NULL;
    for (size_t count = dynamic_value(PACKED_SIZE) / sizeof *packed; count > 0; count--, packed++) {
        const int is_bitmap = *packed & 1;
        if (!is_bitmap) next = (uintptr_t *)(base + *packed);
        for (int bit = 0; bit < (is_bitmap ? 63 : 1); bit++, next++)
            if (!is_bitmap || *packed >> (bit + 1) & 1) *next += base;
    }
}

__attribute__((__used__, __noreturn__)) void start_process(uintptr_t *stack) {
    char **arguments = (char **)(stack + 1), **end = environment = arguments + *stack + 1;
    relocate();
    while (*end) end++;
    auxiliary_vector = (const Elf64_auxv_t *)(end + 1);
    _exit(main((int)*stack, arguments, environment));
}

unsigned long getauxval(unsigned long type) {
    const Elf64_auxv_t *entry = auxiliary_vector;
    while (entry->a_type != AT_NULL && entry->a_type != type) entry++;
    return entry->a_un.a_val;
}

char *getenv(const char *name) {
    const size_t size = strlen(name);
    for (char **variable = environment; *variable; variable++)
        if (strncmp(*variable, name, size) == 0 && (*variable)[size] == '=') return *variable + size + 1;
    return NULL;
}
