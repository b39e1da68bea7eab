#include "layers.h"

static void check(void) {
    ingrain_fs_options options = {.follow_links = 1};
    const char *paths[] = {"file", "folder/secret", "folder", "../outside/secret", "fifo", "dangling"};
    CHECK(!ingrain_fs_add_path(fs, "plain", "mod", NULL) && !ingrain_fs_add_path(fs, "", "mod", NULL));
    for (int at = 0; at < 6; at++)
        CHECK(ingrain_fs_stat(fs, paths[at], &info) == INGRAIN_NOT_FOUND && !ingrain_fs_fopen(fs, paths[at]));
    CHECK(!ingrain_fs_list(fs, "plain", &listing) && listing.count == 0);
    CHECK(!ingrain_fs_add_path(fs, "", "mod", &options) && !chdir("/"));
    for (int at = 0; at < 6; at++) CHECK(!ingrain_fs_stat(fs, paths[at], &info) == (at < 3));
    CHECK(!ingrain_fs_open(fs, "folder/secret", &file) && !strcmp((const char *)file.data, "secret"));
    ingrain_close(&file);
}
