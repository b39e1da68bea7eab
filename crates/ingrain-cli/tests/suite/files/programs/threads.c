#include "layers.h"

static void *read_all(void *unused) {
    const char *paths[] = {"story", "packed/level", "disk/level"};
    for (int round = 0; round < 300; round++) {
        FILE *opened = ingrain_fs_fopen(fs, paths[round % 3]);
        ingrain_fs_listing names;
        CHECK(opened && fgetc(opened) != EOF && !fclose(opened) && !ingrain_fs_list(fs, "", &names) &&
              names.count == 3);
        ingrain_fs_listing_close(&names);
    }
    return unused;
}

static void check(void) {
    pthread_t threads[4];
    CHECK(!ingrain_fs_add_path(fs, "packed", "mod.ingrain", NULL) && !ingrain_fs_add_path(fs, "disk", "mod", NULL));
    for (int at = 0; at < 4; at++) CHECK(!pthread_create(&threads[at], NULL, read_all, NULL));
    for (int at = 0; at < 4; at++) pthread_join(threads[at], NULL);
}
