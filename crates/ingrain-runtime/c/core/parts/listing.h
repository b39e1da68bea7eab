/* ---- Listing a folder ------------------------------------------------------------------------
 *
 * Entries are sorted by folder and then name, so all that lies under a folder is one range of them.
 */

/* Whether a path sorts before the files under `folder` (-1), is one of them (0) or sorts after them (1). */
INGRAIN_INLINE_ int ingrain_compare_(const unsigned char *path, size_t size, const unsigned char *folder,
                                     size_t folder_size) {
    size_t at;
    while (size > 0 && path[size - 1] != '/') size--;
    for (at = 0; at <= folder_size; at++) {
        int wanted = at < folder_size ? folder[at] : '/';
        if (at == size) return -1;
        if (path[at] != wanted) return path[at] < wanted ? -1 : 1;
    }
    return 0;
}

/* A binary search: moves `*low` up to the first entry before `high` that compares as `order` or higher. */
INGRAIN_INLINE_ ingrain_status ingrain_bisect_(const ingrain_index_ *table, size_t *low, size_t high,
                                               const unsigned char *folder, size_t folder_size, int order) {
    while (*low < high) {
        size_t middle = *low + (high - *low) / 2, size;
        const unsigned char *path = ingrain_path_(table, middle, &size);
        if (!path) return INGRAIN_DAMAGED;
        if (ingrain_compare_(path, size, folder, folder_size) < order)
            *low = middle + 1;
        else
            high = middle;
    }
    return INGRAIN_OK;
}

INGRAIN_INLINE_ ingrain_status ingrain_list_n(const ingrain_bundle *bundle, const char *folder, size_t folder_size,
                                              ingrain_listing *listing) {
    const ingrain_index_ *table = &listing->index_;
    ingrain_status status = ingrain_load_(bundle, &listing->index_);
    size_t first = 0, end;
    listing->next_ = listing->end_ = listing->name_at_ = 0;
    if (status != INGRAIN_OK) return status;

    ingrain_skip_slash_(&folder, &folder_size);
    if (folder_size == 0) {
        listing->end_ = table->count;
        return INGRAIN_OK;
    }
    if (folder[folder_size - 1] == '/') folder_size--;
    status = ingrain_bisect_(table, &first, table->count, (const unsigned char *)folder, folder_size, 0);
    if (status != INGRAIN_OK) return status;
    end = first;
    status = ingrain_bisect_(table, &end, table->count, (const unsigned char *)folder, folder_size, 1);
    if (status != INGRAIN_OK) return status;
    listing->next_ = first;
    listing->end_ = end;
    listing->name_at_ = folder_size + 1;
    return first < end ? INGRAIN_OK : INGRAIN_NOT_FOUND;
}

INGRAIN_INLINE_ ingrain_status ingrain_list(const ingrain_bundle *bundle, const char *folder,
                                            ingrain_listing *listing) {
    return ingrain_list_n(bundle, folder, ingrain_length_(folder), listing);
}

INGRAIN_INLINE_ ingrain_status ingrain_next(ingrain_listing *listing, ingrain_entry *entry) {
    const ingrain_index_ *table = &listing->index_;
    size_t position = listing->next_, next = position + 1, name_end = listing->name_at_, size;
    const unsigned char *path;
    ingrain_status status;
    if (position >= listing->end_) return INGRAIN_END;

    listing->next_ = listing->end_; /* Damage ends the listing. */
    path = ingrain_path_(table, position, &size);
    if (!path || size <= name_end) return INGRAIN_DAMAGED;
    while (name_end < size && path[name_end] != '/') name_end++;
    entry->path = (const char *)path;
    entry->path_size = name_end;
    entry->name = entry->path + listing->name_at_;
    entry->name_size = name_end - listing->name_at_;
    entry->is_folder = name_end < size;
    if (entry->is_folder)
        status = ingrain_no_file_(&entry->file, ingrain_bisect_(table, &next, listing->end_, path, name_end, 1));
    else
        status = ingrain_describe_(table, position, path, &entry->file);
    if (status != INGRAIN_OK && status != INGRAIN_COMPRESSED) return status;
    listing->next_ = next;
    return INGRAIN_OK;
}
