/* Gives ingrain.h's inline functions symbols, for c_reader.rs. */

#define INGRAIN_WITH_ZSTD
#define INGRAIN_WITH_GZIP
#include "ingrain.h"

static ingrain_bundle bundle;
static ingrain_listing listing;

ingrain_status c_load(const void *bytes, size_t size) {
    static const ingrain_decoders decoders = {ingrain_decode_zstd, ingrain_decode_gzip};
    ingrain_status status = ingrain_from_memory(bytes, size, &decoders, &bundle);
    const char *setting = ingrain_setting(&bundle, "compress");
    if (setting && strlen(setting) >= size) abort();
    return status;
}

size_t c_count(void) { return ingrain_count(&bundle); }
ingrain_status c_at(size_t position, ingrain_file *file) { return ingrain_at(&bundle, position, file); }
ingrain_status c_find(const char *path, size_t size, ingrain_file *file) {
    return ingrain_find_n(&bundle, path, size, file);
}
ingrain_status c_open(const char *path, size_t size, ingrain_file *file) {
    return ingrain_open_n(&bundle, NULL, path, size, file);
}
void c_close(ingrain_file *file) { ingrain_close(file); }
ingrain_status c_list(const char *path, size_t size) { return ingrain_list_n(&bundle, path, size, &listing); }
ingrain_status c_next(ingrain_entry *entry) { return ingrain_next(&listing, entry); }
