/* ---- What `ingrain wrap` wrote in the bundle's settings ---------------------------------------
 *
 * docs/format.md says what each key means.
 */

static struct {
    const char *program, *name, *unpack, *loader, *pair, *library_path, *system_path, *host, *real_names, *also_load,
        *certificates, *uses_private;
    text_list arguments, variables;
} manifest;

static void read_setting(const char *key, const char *value) {
    static const struct {
        const char *key, **value;
    } single[] = {
        {"program", &manifest.program},
        {"name", &manifest.name},
        {"unpack", &manifest.unpack},
        {"loader", &manifest.loader},
        {"pair", &manifest.pair},
        {"library-path", &manifest.library_path},
        {"system-path", &manifest.system_path},
        {"host", &manifest.host},
        {"real-names", &manifest.real_names},
        {"also-load", &manifest.also_load},
        {"private", &manifest.uses_private},
        {"certificates", &manifest.certificates},
    };
    for (size_t at = 0; at < sizeof single / sizeof *single; at++)
        if (strcmp(key, single[at].key) == 0) *single[at].value = value;
    if (strcmp(key, "arg") == 0) push(&manifest.arguments, value);
    if (strcmp(key, "env") == 0) push(&manifest.variables, value);
}

/* Our keys lie together, so this does not read the long table of links that follows them. */
static void read_manifest(void) {
    ingrain_index_ table;
    const ingrain_status status = ingrain_load_(app, &table);
    if (status != INGRAIN_OK) stop("cannot read its files: ", ingrain_status_text(status), NULL);
    const char *key = (const char *)table.names + table.names_size, *end = key + table.settings_size;
    while (key < end && end[-1] == '\0') {
        const char *value = key + strlen(key) + 1, *ours = after("wrap.", key);
        if (value == end || (!ours && manifest.program)) break;
        if (ours) read_setting(ours, value);
        key = value + strlen(value) + 1;
    }
    if (!manifest.program || !manifest.name || !(manifest.unpack || manifest.loader)) stop("holds no program", NULL);
}

/* Puts the folder in place of each {app}. */
static const char *expand(const char *text, const char *own_folder) { return replace_all(text, "{app}", own_folder); }

/* Returns the folder that now holds `part` of the bundle, which is a file, a folder, or "" for all. */
static char *unpack_or_stop(const char *part) {
    enum { MAX_FOLDER_SIZE = 4096 };
    char *folder = allocate(MAX_FOLDER_SIZE);
    const ingrain_status status = ingrain_unpack_part_(app, manifest.name, part, folder, MAX_FOLDER_SIZE);
    if (status == INGRAIN_OK) return folder;
#ifdef _WIN32
    const char *const advice = "; set LOCALAPPDATA to a folder of your own";
#else
    const char *const advice = "; set XDG_CACHE_HOME to a folder of your own";
#endif
    if (status != INGRAIN_IO_ERROR) stop("cannot unpack: ", ingrain_status_text(status), NULL);
    stop("cannot unpack into a cache folder: ", strerror(errno), advice, NULL);
}
