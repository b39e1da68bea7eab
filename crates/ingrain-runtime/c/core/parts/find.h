/* ---- Finding a file or a setting ------------------------------------------------------------- */

/* Clears `file` and returns `status`. */
INGRAIN_LOADER_ ingrain_status ingrain_no_file_(ingrain_file *file, ingrain_status status) {
    /* Volatile, or the stores become a call to memset. */
    volatile ingrain_file *empty = file;
    empty->path = NULL;
    empty->data = NULL;
    empty->size = 0;
    empty->stored = NULL;
    empty->stored_size = 0;
    empty->encoding = INGRAIN_ENCODING_NONE;
    empty->hash = NULL;
    empty->owned_ = NULL;
    return status;
}

/* Fills in `file` from an entry. The NUL after the contents is not checked, since that would page in every
 * file that is found or listed. If it is damaged, a string still ends inside the bundle, at a path's NUL. */
INGRAIN_INLINE_ ingrain_status ingrain_describe_(const ingrain_index_ *table, size_t position,
                                                 const unsigned char *path, ingrain_file *file) {
    size_t contents_end = (size_t)(table->slots - table->bytes), offset, stored_size, size;
    const unsigned char *entry, *hash = NULL;
    unsigned encoding;
    if (table->slot_count) {
        entry = table->entries + position * INGRAIN_ENTRY_SIZE_;
        offset = ingrain_size_(entry);
        stored_size = ingrain_size_(entry + 8);
        size = ingrain_size_(entry + 16);
        encoding = entry[30];
        hash = table->hashes + position * INGRAIN_HASHES_SIZE_;
    } else {
        entry = table->entries + position * INGRAIN_COMPACT_ENTRY_SIZE_;
        offset = ingrain_u32_(entry);
        stored_size = ingrain_u32_(entry + 4);
        size = ingrain_u32_(entry + 8);
        encoding = entry[15] >> 4;
    }
    if (offset < INGRAIN_HEADER_SIZE_ || offset >= contents_end || stored_size >= contents_end - offset ||
        !ingrain_can_hold_(encoding, stored_size, size))
        return ingrain_no_file_(file, INGRAIN_DAMAGED);
    if (size == SIZE_MAX) return ingrain_no_file_(file, INGRAIN_NO_MEMORY);

    file->path = (const char *)path;
    file->size = size;
    file->stored = table->bytes + offset;
    file->stored_size = stored_size;
    file->data = encoding ? NULL : file->stored;
    file->encoding = (ingrain_encoding)encoding;
    file->hash = hash;
    file->owned_ = NULL;
    return encoding ? INGRAIN_COMPRESSED : INGRAIN_OK;
}

/* The two searches set `*position` and `*found`, the entry's own copy of the path. */
INGRAIN_INLINE_ ingrain_status ingrain_search_slots_(const ingrain_index_ *table, const unsigned char *path,
                                                     size_t path_size, size_t *position, const unsigned char **found) {
    uint64_t hash = ingrain_path_hash_(path, path_size);
    size_t step, size;
    for (step = 0; step < table->slot_count; step++) {
        size_t at = ((size_t)hash + step) & (table->slot_count - 1);
        uint32_t slot = ingrain_u32_(table->slots + at * INGRAIN_SLOT_SIZE_);
        if (slot == 0) break;
        if (slot >> 24 != hash >> 56) continue;
        *position = (size_t)(slot & INGRAIN_POSITION_MASK_) - 1;
        if (*position >= table->count) return INGRAIN_DAMAGED;
        *found = ingrain_path_(table, *position, &size);
        if (!*found) return INGRAIN_DAMAGED;
        if (size == path_size && ingrain_equal_(*found, path, size)) return INGRAIN_OK;
    }
    return INGRAIN_NOT_FOUND;
}

/* Orders paths that first differ at `at`. One with no further slash is a file of the folder that they share,
 * and so comes before those in its subfolders. */
INGRAIN_LOADER_ int ingrain_rank_(const unsigned char *path, size_t size, size_t at) {
    int rank = at < size ? path[at] : -1;
    for (; at < size; at++)
        if (path[at] == '/') return rank + 256;
    return rank;
}

INGRAIN_INLINE_ ingrain_status ingrain_search_entries_(const ingrain_index_ *table, const unsigned char *path,
                                                       size_t path_size, size_t *position,
                                                       const unsigned char **found) {
    size_t low = 0, high = table->count;
    while (low < high) {
        size_t size, at = 0;
        int order;
        *position = (low + high) / 2;
        *found = ingrain_path_(table, *position, &size);
        if (!*found) return INGRAIN_DAMAGED;
        while (at < size && at < path_size && (*found)[at] == path[at]) at++;
        order = ingrain_rank_(*found, size, at) - ingrain_rank_(path, path_size, at);
        if (order == 0) return INGRAIN_OK;
        if (order < 0)
            low = *position + 1;
        else
            high = *position;
    }
    return INGRAIN_NOT_FOUND;
}

INGRAIN_INLINE_ ingrain_status ingrain_find_n(const ingrain_bundle *bundle, const char *path, size_t path_size,
                                              ingrain_file *file) {
    ingrain_index_ table;
    ingrain_status status = ingrain_load_(bundle, &table);
    const unsigned char *found = NULL;
    size_t position = 0;
    if (status != INGRAIN_OK) return ingrain_no_file_(file, status);

    ingrain_skip_slash_(&path, &path_size);
    if (table.slot_count)
        status = ingrain_search_slots_(&table, (const unsigned char *)path, path_size, &position, &found);
    else
        status = ingrain_search_entries_(&table, (const unsigned char *)path, path_size, &position, &found);
    return status == INGRAIN_OK ? ingrain_describe_(&table, position, found, file) : ingrain_no_file_(file, status);
}

INGRAIN_INLINE_ ingrain_status ingrain_find(const ingrain_bundle *bundle, const char *path, ingrain_file *file) {
    return ingrain_find_n(bundle, path, ingrain_length_(path), file);
}

INGRAIN_INLINE_ size_t ingrain_count(const ingrain_bundle *bundle) {
    ingrain_index_ table;
    return ingrain_load_(bundle, &table) == INGRAIN_OK ? table.count : 0;
}

INGRAIN_INLINE_ ingrain_status ingrain_at(const ingrain_bundle *bundle, size_t position, ingrain_file *file) {
    ingrain_index_ table;
    ingrain_status status = ingrain_load_(bundle, &table);
    const unsigned char *path;
    size_t size;
    if (status != INGRAIN_OK) return ingrain_no_file_(file, status);
    if (position >= table.count) return ingrain_no_file_(file, INGRAIN_NOT_FOUND);
    path = ingrain_path_(&table, position, &size);
    return path ? ingrain_describe_(&table, position, path, file) : ingrain_no_file_(file, INGRAIN_DAMAGED);
}

/* The first value of `key` after `previous`, which is NULL or an earlier result. NULL if there is no more. */
INGRAIN_INLINE_ const char *ingrain_next_setting_(const ingrain_bundle *bundle, const char *key, const char *previous) {
    ingrain_index_ table;
    const unsigned char *wanted = (const unsigned char *)key, *settings;
    size_t key_size = ingrain_length_(key), start = 0, at;
    int is_value = 0, is_wanted = 0;
    if (ingrain_load_(bundle, &table) != INGRAIN_OK) return NULL;

    settings = table.names + table.names_size;
    if (previous) start = (size_t)((const unsigned char *)previous - settings) + ingrain_length_(previous) + 1;
    for (at = start; at < table.settings_size; at++) {
        if (settings[at]) continue;
        if (is_value && is_wanted) return (const char *)settings + start;
        is_wanted = at - start == key_size && ingrain_equal_(settings + start, wanted, key_size);
        is_value = !is_value;
        start = at + 1;
    }
    return NULL;
}

INGRAIN_INLINE_ const char *ingrain_setting(const ingrain_bundle *bundle, const char *key) {
    const char *last = NULL, *value;
    while ((value = ingrain_next_setting_(bundle, key, last)) != NULL) last = value;
    return last;
}

INGRAIN_INLINE_ void ingrain_close(ingrain_file *file) {
#ifdef INGRAIN_HOSTED_
    free(file->owned_);
#endif
    ingrain_no_file_(file, INGRAIN_OK);
}
