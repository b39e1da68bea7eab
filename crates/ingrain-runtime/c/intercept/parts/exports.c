/* ---- Finding a library's function without dlsym ----------------------------------------------
 *
 * dlsym and dlvsym are both wrapped, so neither can find the real ones. Sanitizers and allocators call them before
 * anything is set up, so this code calls nothing else.
 */

#ifndef INGRAIN_WRAP

/* The loader's list of objects, as debuggers read it. */
UNCHECKED static const struct link_map *first_object(void) {
#ifdef __GLIBC__
    /* A direct use would make the linker copy the structure into the program, and mislead a debugger. */
    static struct r_debug *volatile list = &_r_debug;
    return list->r_map;
#else
    extern struct r_debug *musls_list __asm__("_dl_debug_addr") WEAK;
    return &musls_list ? musls_list->r_map : NULL;
#endif
}

/* The object that this file is in. */
UNCHECKED static const struct link_map *own_object(void) {
    const struct link_map *object = first_object();
    while (object && (const char *)object->l_ld != dynamic_section) object = object->l_next;
    return object;
}

UNCHECKED static int is_same_text(const char *a, const char *b) {
    while (*a && *a == *b) a++, b++;
    return *a == *b;
}

/* NULL if the object has no such table. */
UNCHECKED static const void *table_of(const struct link_map *object, int64_t tag) {
    for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag) return loaded_address(entry->d_un.d_ptr, object->l_addr);
    return NULL;
}

/* NULL if the object does not define the function. */
UNCHECKED static void *find_export(const struct link_map *object, const char *name) {
    const Elf64_Sym *symbols = (const Elf64_Sym *)table_of(object, DT_SYMTAB);
    const char *strings = (const char *)table_of(object, DT_STRTAB);
    const uint32_t *gnu_hash = (const uint32_t *)table_of(object, DT_GNU_HASH);
    const Elf_Symndx *sysv_hash = (const Elf_Symndx *)table_of(object, DT_HASH);
    uint32_t number = 0, end = sysv_hash ? (uint32_t)sysv_hash[1] : 0, hash = 5381;
    if (gnu_hash) {
        /* bucket count | first hashed symbol | filter size | shift | filter | buckets | chains, each ended by bit 0 */
        const uint32_t *buckets = gnu_hash + 4 + 2 * gnu_hash[2], *chains = buckets + gnu_hash[0];
        for (const char *letter = name; *letter; letter++) hash = hash * 33 + (unsigned char)*letter;
        number = end = buckets[hash % gnu_hash[0]];
        while (number && !(chains[end++ - gnu_hash[1]] & 1)) continue;
    }
    for (; number < end; number++)
        if (symbols[number].st_shndx != SHN_UNDEF && is_same_text(strings + symbols[number].st_name, name))
            return (void *)(object->l_addr + symbols[number].st_value);
    return NULL;
}

/* As dlsym with RTLD_NEXT, for a function of the C library. `*known` remembers it. The loader never removes the objects
 * up to that library from its list, so no lock is needed. */
UNCHECKED static void *find_next_export(void **known, const char *name) {
    void *found = LOAD(*known);
    const struct link_map *object = found ? NULL : own_object();
    while (!found && object && (object = object->l_next) != NULL) found = find_export(object, name);
    STORE(*known, found);
    return found;
}

#endif
