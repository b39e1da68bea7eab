#include "assets.h"

static int print_all(void) {
    ingrain_file file;
    for (size_t at = 0; at < ingrain_count(assets); at++) {
        if (ingrain_at(assets, at, &file) != INGRAIN_OK) return 2;
        write(1, file.data, file.size);
    }
    if (ingrain_find(assets, "index", &file) != INGRAIN_OK) return 3;
    return 0;
}
