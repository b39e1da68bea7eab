/* ---- The merged listing ---------------------------------------------------------------------- */

/* A listing that is being filled. */
typedef struct name_collector {
    ingrain_fs_listing *listing;
    size_t capacity;
    size_t layer; /* Of the names that come next. */
} name_collector;

static void free_name(const ingrain_fs_entry *entry) { free_keeping_errno((void *)(uintptr_t)entry->name); }

static ingrain_status collect_name(void *context, const char *name, size_t name_size, int is_folder) {
    name_collector *collector = (name_collector *)context;
    ingrain_fs_listing *listing = collector->listing;
    ingrain_fs_entry entry;
    if (listing->count == collector->capacity) {
        size_t capacity = 2 * collector->capacity + 16;
        void *entries = capacity > SIZE_MAX / sizeof entry ? NULL : realloc(listing->entries, capacity * sizeof entry);
        if (!entries) return INGRAIN_NO_MEMORY;
        listing->entries = (ingrain_fs_entry *)entries;
        collector->capacity = capacity;
    }
    entry.name = copy_text(name, name_size);
    entry.layer = collector->layer;
    entry.is_folder = is_folder;
    if (!entry.name) return INGRAIN_NO_MEMORY;
    listing->entries[listing->count++] = entry;
    return INGRAIN_OK;
}

static ingrain_status collect_from_bundle(const fs_match *match, name_collector *collector) {
    ingrain_listing listing;
    ingrain_entry entry;
    ingrain_status status = ingrain_list_n(&match->layer->bundle, match->path, match->path_size, &listing);
    while (status == INGRAIN_OK && (status = ingrain_next(&listing, &entry)) == INGRAIN_OK) {
        /* A program that walks the tree would never get out of a folder named "..". */
        if (!ingrain_is_bundle_path_(entry.name, entry.name_size)) return INGRAIN_DAMAGED;
        status = collect_name(collector, entry.name, entry.name_size, entry.is_folder);
    }
    return status == INGRAIN_END ? INGRAIN_OK : status;
}

static ingrain_status collect_from_layer(const fs_path *folder, const fs_match *match, name_collector *collector) {
    const fs_layer *layer = match->layer;
    if (!match->path) {
        const char *name = layer->prefix + offset_under(folder->text, folder->size, layer->prefix, layer->prefix_size);
        return collect_name(collector, name, strcspn(name, "/"), 1);
    }
    if (layer->folder.path) return list_on_disk(&layer->folder, match->path, collect_name, collector);
    return collect_from_bundle(match, collector);
}

/* By name, and then the highest layer first. */
static int compare_entries(const void *left_entry, const void *right_entry) {
    const ingrain_fs_entry *left = (const ingrain_fs_entry *)left_entry;
    const ingrain_fs_entry *right = (const ingrain_fs_entry *)right_entry;
    int order = strcmp(left->name, right->name);
    return order != 0 ? order : (left->layer < right->layer) - (left->layer > right->layer);
}

static void sort_and_drop_hidden(ingrain_fs_listing *listing) {
    ingrain_fs_entry *entries = listing->entries;
    size_t kept = 1, at;
    if (listing->count == 0) return;
    qsort(entries, listing->count, sizeof *entries, compare_entries);
    for (at = 1; at < listing->count; at++) {
        if (strcmp(entries[at].name, entries[kept - 1].name) == 0)
            free_name(&entries[at]);
        else
            entries[kept++] = entries[at];
    }
    listing->count = kept;
}

ingrain_status ingrain_fs_list_n(const ingrain_fs *fs, const char *given, size_t size, ingrain_fs_listing *listing) {
    name_collector collector = {NULL, 0, 0};
    fs_path path;
    fs_match match;
    ingrain_status status = look_up(fs, given, size, &path, &match);
    const int is_folder = status == INGRAIN_OK && match.is_folder;
    memset(listing, 0, sizeof *listing);
    collector.listing = listing;
    while (status == INGRAIN_OK && match.is_folder) {
        collector.layer = layer_number(fs, &match);
        status = collect_from_layer(&path, &match, &collector);
        /* A folder that has just been removed adds nothing. */
        if (status == INGRAIN_OK || status == INGRAIN_NOT_FOUND)
            status = match_below(fs, collector.layer, &path, &match);
    }
    release_path(&path);
    if (status == INGRAIN_OK || status == INGRAIN_NOT_FOUND) status = is_folder ? INGRAIN_OK : INGRAIN_NOT_FOUND;
    if (status == INGRAIN_OK)
        sort_and_drop_hidden(listing);
    else
        ingrain_fs_listing_close(listing);
    return status;
}

ingrain_status ingrain_fs_list(const ingrain_fs *fs, const char *folder, ingrain_fs_listing *listing) {
    return ingrain_fs_list_n(fs, folder, strlen(folder), listing);
}

void ingrain_fs_listing_close(ingrain_fs_listing *listing) {
    while (listing->count > 0) free_name(&listing->entries[--listing->count]);
    free_keeping_errno(listing->entries);
    listing->entries = NULL;
}
