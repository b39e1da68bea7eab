/* What the programs here share. Each takes a bare bundle, and is built with one of the two sets of decoders. */

#include <assert.h>
#include <stdio.h>

#include "ingrain.h"

/* The block has the file's exact size, so that a sanitizer sees a read past its end. */
static inline unsigned char *slurp(const char *folder, const char *name, size_t *size) {
    char path[4096];
    unsigned char *bytes;
    FILE *file;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    file = fopen(path, "rb");
    assert(file && !fseek(file, 0, SEEK_END));
    *size = (size_t)ftell(file);
    rewind(file);
    bytes = (unsigned char *)malloc(*size + !*size);
    assert(fread(bytes, 1, *size, file) == *size && !fclose(file));
    return bytes;
}

static inline unsigned char *load(const char *name, ingrain_bundle *bundle) {
    static const ingrain_decoders decoders = {ingrain_decode_zstd, ingrain_decode_gzip};
    size_t size;
    unsigned char *bytes = slurp(".", name, &size);
    assert(ingrain_from_memory(bytes, size, &decoders, bundle) == INGRAIN_OK);
    return bytes;
}

static inline size_t random_below(size_t limit) {
    static uint64_t state;
    state = state * UINT64_C(6364136223846793005) + 1;
    return (size_t)(state >> 33) % limit;
}
