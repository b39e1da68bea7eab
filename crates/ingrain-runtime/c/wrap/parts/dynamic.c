/* ---- The dynamic section that the loader sees in place of the program's ----------------------- */

#ifdef INGRAIN_WRAP_LOADS

#include <link.h>

typedef void (*initialiser)(int argument_count, char **arguments, char **environment);

static struct {
    Elf64_Dyn *entries;
    size_t count;
    uintptr_t bias, strings;
    const Elf64_Dyn *debug; /* The loader points it to its list of objects. */
} new_dynamic;

static const Elf64_Dyn *add_entry(int64_t tag, uint64_t value) {
    new_dynamic.entries[new_dynamic.count] = (Elf64_Dyn){tag, {value}};
    return &new_dynamic.entries[new_dynamic.count++];
}

/* A name is an offset from the string table, and loaders let it lead anywhere in memory. */
static void add_name(int64_t tag, const char *name) { add_entry(tag, (uintptr_t)name - new_dynamic.strings); }

static const char *loader_path_of(const object *library) {
    return concatenate(DESCRIPTORS, "/", number_text(library->elf.descriptor));
}

/* glibc calls this before any library's constructor. It lets our library tidy up first, through its entry point. */
static void before_constructors(int argument_count, char **arguments, char **environment) {
    const object *program = objects.first, *ours = own_library;
    const struct link_map *loaded = ((const struct r_debug *)new_dynamic.debug->d_un.d_ptr)->r_map;
    const char *our_name = loader_path_of(ours);
    while (loaded && strcmp(loaded->l_name, our_name) != 0) loaded = loaded->l_next;
    if (loaded) ((void (*)(char **))(loaded->l_addr + ours->elf.header.e_entry))(environment);

    const initialiser *programs = (const initialiser *)(new_dynamic.bias + value_of(&program->elf, DT_PREINIT_ARRAY));
    for (size_t at = 0; at < value_of(&program->elf, DT_PREINIT_ARRAYSZ) / sizeof *programs; at++)
        programs[at](argument_count, arguments, environment);
}

/* The program's own needs stay, after ours: glibc checks symbol versions only in a library that was asked for by name. */
static int is_replaced(int64_t tag) {
    return tag == DT_RPATH || tag == DT_RUNPATH || tag == DT_STRSZ || tag == DT_DEBUG || tag == DT_PREINIT_ARRAY ||
           tag == DT_PREINIT_ARRAYSZ;
}

/* Returns the address of the program's headers. */
static uintptr_t give_new_needs(const object *program, uintptr_t bias) {
    static const initialiser initialisers[] = {before_constructors};
    enum { OTHER_NEW_ENTRIES = 6 };
    size_t capacity = OTHER_NEW_ENTRIES;
    for (const Elf64_Dyn *entry = program->elf.dynamic; entry->d_tag != DT_NULL; entry++) capacity++;
    for (const object *library = program->next; library; library = library->next) capacity++;
    new_dynamic.entries = allocate(capacity * sizeof(Elf64_Dyn));
    new_dynamic.bias = bias;
    new_dynamic.strings = bias + value_of(&program->elf, DT_STRTAB);

    /* The loader would take $ORIGIN for APP's folder, so it gets the search path with that replaced. */
    const char *folders = program->runpath ? program->runpath : program->rpath;
    int has_numbers = 0;
    for (const object *library = program->next; library; library = library->next) {
        add_name(DT_NEEDED, name_for_loader(library));
        has_numbers |= library->is_asked_for_by_number;
    }
    if (has_numbers) folders = folders && *folders ? concatenate(DESCRIPTORS, ":", folders) : DESCRIPTORS;
    if (folders) add_name(program->rpath ? DT_RPATH : DT_RUNPATH, folders);
    /* For readers that check an offset, as interception does. */
    add_entry(DT_STRSZ, UINT64_MAX);
    new_dynamic.debug = add_entry(DT_DEBUG, 0);
    add_entry(DT_PREINIT_ARRAY, (uintptr_t)initialisers - bias);
    add_entry(DT_PREINIT_ARRAYSZ, sizeof initialisers);
    for (const Elf64_Dyn *entry = program->elf.dynamic; entry->d_tag != DT_NULL; entry++)
        if (!is_replaced(entry->d_tag)) add_entry(entry->d_tag, entry->d_un.d_val);
    add_entry(DT_NULL, 0);
    return replace_dynamic_section(program, bias, new_dynamic.entries, new_dynamic.count * sizeof(Elf64_Dyn));
}

#endif
