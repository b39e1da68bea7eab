#include "assets.h"

int rest(const char *path, ingrain_listing *listing, ingrain_entry *entry, void *out, size_t size) {
    return ingrain_list(assets, path, listing) + ingrain_next(listing, entry) + ingrain_count(assets) +
           ingrain_at(assets, size, &entry->file) + ingrain_read(assets, &entry->file, out, size);
}
