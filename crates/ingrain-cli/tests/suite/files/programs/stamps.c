#include "layers.h"

static void check(void) {
    CHECK(!mkdir("live", 0777) && !ingrain_fs_add_path(fs, "", "live", NULL) && !ingrain_fs_stat(fs, "story", &info));
    for (int edit = 0; edit < 20; edit++) {
        uint64_t before = info.stamp;
        FILE *out;
        CHECK(!ingrain_fs_stat(fs, "story", &info) && info.stamp == before);
        CHECK((out = fopen("live/story", "w")) && fputc(edit, out) == edit && !fclose(out));
        CHECK(!ingrain_fs_stat(fs, "story", &info) && info.stamp != before && info.layer == 1);
    }
}
