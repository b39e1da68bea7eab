/* ---- Finding a path among the layers ---------------------------------------------------------
 *
 * The highest layer that has a path decides whether it is a file or a folder. Folders merge with those below them.
 * A file hides all that lower layers have at its path or under it.
 */

/* A clean path. Most fit in `room`, so that a look-up allocates nothing. */
typedef struct fs_path {
    char *text;
    size_t size;
    int must_be_folder;
    char room[256];
} fs_path;

/* What one layer has at a path. */
typedef struct fs_match {
    const fs_layer *layer;
    char *path; /* Within the layer; NULL for a folder on the way to its prefix. */
    size_t path_size;
    int is_folder;
    ingrain_file packed; /* If it is a file in a bundle. */
    disk_info on_disk;   /* If it is a file in a folder. */
} fs_match;

/* The path needs releasing even after a failure. */
static ingrain_status parse_path(const char *given, size_t size, fs_path *path) {
    path->text = size < sizeof path->room ? path->room : (char *)malloc(size + 1);
    if (!path->text) return INGRAIN_NO_MEMORY;
    path->must_be_folder = ingrain_names_folder_(given, size);
    path->size = ingrain_clean_path_(given, size, path->text);
    return path->size == SIZE_MAX ? INGRAIN_NOT_FOUND : INGRAIN_OK;
}

static void release_path(fs_path *path) {
    if (path->text != path->room) free_keeping_errno(path->text);
}

/* If `path` is `folder` or lies under it, returns where the rest of it starts; else SIZE_MAX. Both are clean. */
static size_t offset_under(const char *folder, size_t folder_size, const char *path, size_t size) {
    if (folder_size == 0) return 0;
    if (size < folder_size || memcmp(path, folder, folder_size) != 0) return SIZE_MAX;
    if (size == folder_size) return size;
    return path[folder_size] == '/' ? folder_size + 1 : SIZE_MAX;
}

static ingrain_status match_in_bundle(fs_match *match) {
    const ingrain_bundle *bundle = &match->layer->bundle;
    ingrain_status status = ingrain_find_n(bundle, match->path, match->path_size, &match->packed);
    ingrain_listing listing;
    match->is_folder = status == INGRAIN_NOT_FOUND;
    if (match->is_folder) return ingrain_list_n(bundle, match->path, match->path_size, &listing);
    return status == INGRAIN_COMPRESSED ? INGRAIN_OK : status;
}

/* `path` is clean, and has a NUL. */
static ingrain_status match_in_layer(const fs_layer *layer, char *path, size_t size, fs_match *match) {
    const size_t offset = offset_under(layer->prefix, layer->prefix_size, path, size);
    ingrain_status status;
    match->layer = layer;
    match->path = NULL;
    match->is_folder = 1;
    if (offset == SIZE_MAX)
        return offset_under(path, size, layer->prefix, layer->prefix_size) == SIZE_MAX ? INGRAIN_NOT_FOUND : INGRAIN_OK;

    match->path = path + offset;
    match->path_size = size - offset;
    if (!layer->folder.path) return is_overwritten(layer->mapping) ? INGRAIN_DAMAGED : match_in_bundle(match);
    status = stat_on_disk(&layer->folder, match->path, &match->on_disk);
    if (status == INGRAIN_OK) match->is_folder = match->on_disk.is_folder;
    return status;
}

/* Whether the layer has a file where the path needs a folder. */
static int has_file_on_the_way(const fs_layer *layer, fs_path *path) {
    char *slash;
    for (slash = strchr(path->text, '/'); slash; slash = strchr(slash + 1, '/')) {
        fs_match match;
        ingrain_status status;
        *slash = '\0';
        status = match_in_layer(layer, path->text, (size_t)(slash - path->text), &match);
        *slash = '/';
        if (status != INGRAIN_OK) return 0;
        if (!match.is_folder) return 1;
    }
    return 0;
}

/* Finds the highest of the lowest `count` layers that has the path. */
static ingrain_status match_below(const ingrain_fs *fs, size_t count, fs_path *path, fs_match *match) {
    while (count-- > 0) {
        ingrain_status status = match_in_layer(&fs->layers[count], path->text, path->size, match);
        if (status != INGRAIN_NOT_FOUND) return status;
        if (count > 0 && has_file_on_the_way(&fs->layers[count], path)) break;
    }
    return INGRAIN_NOT_FOUND;
}

/* Fills in `path`, which needs releasing even after a failure, and `match`, which points into it. */
static ingrain_status look_up(const ingrain_fs *fs, const char *given, size_t size, fs_path *path, fs_match *match) {
    ingrain_status status = parse_path(given, size, path);
    if (!fs) return INGRAIN_NO_MEMORY;
    if (status == INGRAIN_OK) status = match_below(fs, fs->count, path, match);
    return status == INGRAIN_OK && path->must_be_folder && !match->is_folder ? INGRAIN_NOT_FOUND : status;
}

static size_t layer_number(const ingrain_fs *fs, const fs_match *match) { return (size_t)(match->layer - fs->layers); }

/* The hash in the header of a bundle that has been checked. */
static const unsigned char *bundle_hash(const ingrain_index_ *table) {
    return table->bytes + INGRAIN_HEADER_SIZE_ - INGRAIN_HASH_SIZE;
}

static uint64_t packed_stamp(const ingrain_bundle *bundle, const ingrain_file *file) {
    ingrain_index_ table;
    if (file->hash) return ingrain_u64_(file->hash);
    if (ingrain_load_(bundle, &table) != INGRAIN_OK) return 0;
    return ingrain_mix_(ingrain_u64_(bundle_hash(&table)), (uint64_t)(file->stored - table.bytes));
}

/* The clock that dates files ticks only every few milliseconds, so a second edit within one tick could keep the
 * stamp. Once the tick is over, the caller reads that edit, and any later one changes the stamp. */
static void wait_out_tick(int64_t changed_at) {
    const uint64_t start = (uint64_t)changed_at, second = NANOSECONDS_PER_SECOND, margin = second / 50;
    /* A time with no fraction is from a file system that counts whole seconds, or even ones as FAT does. */
    const uint64_t tick = start % second ? 0 : start % (2 * second) ? second : 2 * second;
    uint64_t waited;
    for (waited = 0; waited < tick + margin; waited += NANOSECONDS_PER_MILLISECOND) {
        if (start + tick - (uint64_t)file_clock() > tick + margin) return;
        sleep_a_millisecond();
    }
}

ingrain_status ingrain_fs_stat_n(const ingrain_fs *fs, const char *given, size_t size, ingrain_fs_info *info) {
    fs_path path;
    fs_match match;
    ingrain_status status = look_up(fs, given, size, &path, &match);
    release_path(&path);
    memset(info, 0, sizeof *info);
    if (status != INGRAIN_OK) return status;

    info->layer = layer_number(fs, &match);
    info->is_folder = match.is_folder;
    if (match.is_folder) return INGRAIN_OK;
    if (match.layer->folder.path) {
        info->size = match.on_disk.size;
        info->stamp = match.on_disk.stamp;
        wait_out_tick(match.on_disk.changed_at);
    } else {
        info->size = match.packed.size;
        info->stamp = packed_stamp(&match.layer->bundle, &match.packed);
    }
    return INGRAIN_OK;
}

ingrain_status ingrain_fs_stat(const ingrain_fs *fs, const char *path, ingrain_fs_info *info) {
    return ingrain_fs_stat_n(fs, path, strlen(path), info);
}
