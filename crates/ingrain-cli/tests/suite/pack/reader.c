/* Prints the named files of a bundle, or lists them all. */
#include <stdio.h>

#include "assets.h"

int main(int argc, char **argv) {
    ingrain_file file;
    for (size_t at = 0; argc == 1 && at < ingrain_count(assets); at++) {
        ingrain_at(assets, at, &file);
        printf("%s %d %u\n", file.path, (int)file.encoding, (unsigned)((size_t)file.stored % 65536));
    }
    for (int at = 1; at < argc; at++) {
        ingrain_status status = ingrain_open(assets, NULL, argv[at], &file);
        if (status != INGRAIN_OK || file.data[file.size] != 0) {
            fprintf(stderr, "%s: %s\n", argv[at], ingrain_status_text(status));
            return 3;
        }
        fwrite(file.data, 1, file.size, stdout);
        ingrain_close(&file);
    }
    return 0;
}
