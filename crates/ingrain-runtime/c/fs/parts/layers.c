/* ---- Adding layers --------------------------------------------------------------------------- */

typedef struct fs_layer {
    char *prefix; /* Clean; empty for the top. */
    size_t prefix_size;
    disk_folder folder; /* Its path is NULL if the layer is a bundle. */
    ingrain_bundle bundle;
    file_mapping *mapping; /* NULL unless the bundle is a .ingrain file. */
} fs_layer;

struct ingrain_fs {
    fs_layer *layers; /* The lowest first. */
    size_t count;
};

static void release_mapping(file_mapping *mapping) {
    if (!mapping || add_atomically(&mapping->users, -1) > 0) return;
    unmap_file(mapping);
    free(mapping);
}

/* The header holds the bundle's hash, and is the first thing that a copy over the file replaces. */
static int is_overwritten(const file_mapping *mapping) {
    return mapping && memcmp(mapping->bytes, mapping->header, sizeof mapping->header) != 0;
}

static void release_layer(fs_layer *layer) {
    int cause = errno;
    free(layer->prefix);
    free(layer->folder.path);
    release_mapping(layer->mapping);
    errno = cause;
}

ingrain_fs *ingrain_fs_new(void) { return (ingrain_fs *)calloc(1, sizeof(ingrain_fs)); }

void ingrain_fs_free(ingrain_fs *fs) {
    if (!fs) return;
    while (fs->count > 0) release_layer(&fs->layers[--fs->count]);
    free(fs->layers);
    free(fs);
}

/* After a failure the layer is still the caller's to release. */
static ingrain_status push_layer(ingrain_fs *fs, const char *prefix, fs_layer *layer) {
    const size_t size = prefix ? strlen(prefix) : 0;
    fs_layer *layers;
    layer->prefix = (char *)malloc(size + 1);
    if (!layer->prefix) return INGRAIN_NO_MEMORY;
    layer->prefix_size = ingrain_clean_path_(prefix, size, layer->prefix);
    if (layer->prefix_size == SIZE_MAX) return INGRAIN_NOT_FOUND;

    layers = (fs_layer *)realloc(fs->layers, (fs->count + 1) * sizeof *layers);
    if (!layers) return INGRAIN_NO_MEMORY;
    fs->layers = layers;
    layers[fs->count++] = *layer;
    return INGRAIN_OK;
}

ingrain_status ingrain_fs_add_bundle(ingrain_fs *fs, const char *prefix, const ingrain_bundle *bundle) {
    ingrain_index_ table;
    fs_layer layer;
    ingrain_status status = fs ? ingrain_load_(bundle, &table) : INGRAIN_NO_MEMORY;
    if (status != INGRAIN_OK) return status;
    memset(&layer, 0, sizeof layer);
    layer.bundle = *bundle;
    status = push_layer(fs, prefix, &layer);
    if (status != INGRAIN_OK) release_layer(&layer);
    return status;
}

/* A mod is usually compressed as the program's own bundle is. */
static void inherit_decoders(const ingrain_fs *fs, ingrain_bundle *bundle) {
    size_t position = fs->count, codec;
    while (position-- > 0) {
        const ingrain_bundle *lower = &fs->layers[position].bundle;
        for (codec = 0; codec < INGRAIN_CODEC_COUNT_; codec++) {
            if (bundle->engines_[codec] || bundle->functions_[codec]) continue;
            bundle->engines_[codec] = lower->engines_[codec];
            bundle->functions_[codec] = lower->functions_[codec];
        }
    }
}

static ingrain_status map_bundle(const char *path, const ingrain_fs_options *options, fs_layer *layer) {
    file_mapping *mapping = (file_mapping *)calloc(1, sizeof *mapping);
    ingrain_status status = mapping ? map_file(path, mapping) : INGRAIN_NO_MEMORY;
    if (status != INGRAIN_OK) {
        free_keeping_errno(mapping);
        return status;
    }
    mapping->users = 1;
    layer->mapping = mapping;
    status = ingrain_from_memory(mapping->bytes, mapping->size, options ? &options->decoders : NULL, &layer->bundle);
    if (status == INGRAIN_OK) memcpy(mapping->header, mapping->bytes, sizeof mapping->header);
    if (options && options->brotli) ingrain_set_decoder(&layer->bundle, INGRAIN_ENCODING_BROTLI, options->brotli);
    return status;
}

ingrain_status ingrain_fs_add_path(ingrain_fs *fs, const char *prefix, const char *path,
                                   const ingrain_fs_options *options) {
    fs_layer layer;
    ingrain_status status;
    char *absolute;
    int is_folder = 0;
    if (!fs) return INGRAIN_NO_MEMORY;
    /* So that the result of getenv can be passed as it is. */
    if (!path || !*path) return INGRAIN_NOT_FOUND;
    absolute = absolute_path(path);
    if (!absolute) return lookup_error();

    memset(&layer, 0, sizeof layer);
    status = is_folder_on_disk(absolute, &is_folder);
    if (is_folder) {
        layer.folder.path = absolute;
        layer.folder.follows_links = options && options->follow_links;
    } else {
        if (status == INGRAIN_OK) status = map_bundle(absolute, options, &layer);
        inherit_decoders(fs, &layer.bundle);
        free_keeping_errno(absolute);
    }
    if (status == INGRAIN_OK) status = push_layer(fs, prefix, &layer);
    if (status != INGRAIN_OK) release_layer(&layer);
    return status;
}
