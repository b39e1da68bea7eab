/* Checks a resource and a bundle against the file `logo` and the folder `tree`, and prints each
 * file's path and encoding. With an argument, the bundle is that bare one. */
#include <assert.h>
#include <stdio.h>

#include "released/assets.h"
#include "released/logo.h"

static unsigned char bare[1 << 24], expected[1 << 24];

static size_t load(const char *path, unsigned char *buffer) {
    FILE *file = fopen(path, "rb");
    assert(file);
    size_t size = fread(buffer, 1, sizeof expected, file);
    fclose(file);
    return size;
}

static void check(const char *path, const unsigned char *bytes, size_t size) {
    assert(load(path, expected) == size && memcmp(bytes, expected, size) == 0 && bytes[size] == 0);
}

static void walk(const ingrain_bundle *bundle, const char *folder, size_t folder_size) {
    ingrain_listing listing;
    ingrain_entry entry;
    assert(ingrain_list_n(bundle, folder, folder_size, &listing) == INGRAIN_OK);
    while (ingrain_next(&listing, &entry) == INGRAIN_OK) {
        if (entry.is_folder) {
            walk(bundle, entry.path, entry.path_size);
            continue;
        }
        char path[200];
        ingrain_file file;
        snprintf(path, sizeof path, "tree/%s", entry.path);
        assert(ingrain_open(bundle, NULL, entry.path, &file) == INGRAIN_OK);
        check(path, file.data, file.size);
        printf("%s %d\n", path, (int)file.encoding);
        ingrain_close(&file);
    }
}

int main(int argc, char **argv) {
    ingrain_bundle bundle = *assets;
    if (argc > 1)
        assert(ingrain_from_memory(bare, load(argv[1], bare), &assets->decoders, &bundle) == INGRAIN_OK);
    else
        check("logo", logo, logo_size);
    walk(&bundle, "", 0);
    return 0;
}
