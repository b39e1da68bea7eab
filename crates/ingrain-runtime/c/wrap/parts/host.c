/* ---- Libraries that both the bundle and the host's drivers bring ------------------------------
 *
 * A process holds one library of each name. So where a library of the host's needs one that is packed too, the newer of
 * the two is chosen, at the start: the program may have loaded it long before it opens the driver.
 */

#ifdef INGRAIN_WRAP_LOADS

/* A driver opens further parts of itself, which no header names. These are Mesa's, and what they share with programs. */
#define LIKELY_NEEDS "libGLX_mesa.so.0:libEGL_mesa.so.0:libgbm.so.1:libstdc++.so.6:libgcc_s.so.1"

/* The numbers after NAME in a file name such as NAME.2.13, or "". */
static const char *minor_version(const char *name, const char *real_name) {
    const char *rest = after(name, real_name);
    return rest && *rest == '.' ? rest + 1 : "";
}

/* A later release defines more symbol versions. Failing that, the name of its file tells. */
static int is_newer(const object *hosts, const object *packed) {
    /* This one is part of Mesa, and every release gives it the same name. */
    if (after("libgbm.", hosts->name)) return 1;
    const uint64_t versions[] = {value_of(&hosts->elf, DT_VERDEFNUM), value_of(&packed->elf, DT_VERDEFNUM)};
    if (versions[0] != versions[1]) return versions[0] > versions[1];
    const char *real_path = realpath(hosts->path, NULL), *names = manifest.real_names;
    size_t size;
    for (const char *real_name; real_path && (real_name = next_item(&names, &size));) {
        const char *version = minor_version(packed->name, real_name);
        if (*version) return compare_versions(minor_version(hosts->name, file_name(real_path)), version) > 0;
    }
    return 0;
}

static void consider(object_list *needs, const char *name, const object *needer, const object *program) {
    if (is_loader(name) || is_listed(manifest.pair, name) || find_object(needs, name)) return;
    object *library = add_object(needs, name, needer), packed = {.name = name, .needer = program};
    const int is_on_host = find_hosts_library(library);
    if (!is_listed(manifest.host, name) && find_packed_library(&packed)) {
        packed.elf = open_packed_elf(packed.file);
        if (!is_on_host || !is_newer(library, &packed)) library->file = packed.file;
        close(packed.elf.descriptor);
    }
    if (is_on_host && !library->file) {
        read_search_paths(library);
        FOR_EACH_NEED(entry, &library->elf) consider(needs, name_in(&library->elf, entry), library, program);
    }
    if (is_on_host) close(library->elf.descriptor);
}

/* Every library that the host's may bring into the process. It has a `file` where the packed one is to be used. */
static object_list survey_hosts_libraries(const object *program) {
    object_list needs = {0};
    const char *names = *manifest.host ? concatenate(manifest.host, ":", LIKELY_NEEDS) : NULL;
    size_t size;
    for (const char *name; (name = next_item(&names, &size));) consider(&needs, cut(name, size), program, program);
    return needs;
}

#endif
