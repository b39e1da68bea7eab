#include "layers.h"

static void check(void) {
    CHECK(ingrain_fs_add_path(fs, "", "absent", NULL) == INGRAIN_NOT_FOUND);
    CHECK(ingrain_fs_add_path(fs, "", NULL, NULL) == INGRAIN_NOT_FOUND);
    CHECK(ingrain_fs_add_path(fs, "..", "tree", NULL) == INGRAIN_NOT_FOUND);
    CHECK(ingrain_fs_add_path(fs, "", "text", NULL) == INGRAIN_NOT_A_BUNDLE);
    CHECK(ingrain_fs_add_path(fs, "", "empty", NULL) == INGRAIN_NOT_A_BUNDLE);
    CHECK(ingrain_fs_add_path(fs, "", "cut.ingrain", NULL) == INGRAIN_DAMAGED);
    CHECK(ingrain_fs_add_bundle(NULL, "", assets) == INGRAIN_NO_MEMORY && !ingrain_fs_fopen(NULL, "story"));
    CHECK(!ingrain_fs_stat(fs, "", &info) && info.layer == 0);
}
