#include "layers.h"

static void check(void) {
    CHECK(!ingrain_fs_add_path(fs, "", "mod.ingrain", NULL));
    FILE *level = ingrain_fs_fopen(fs, "level");
    ingrain_fs_free(fs);
    CHECK(level && !fseek(level, 8999, SEEK_SET) && fgetc(level) == 'z' && !fclose(level));
    fs = ingrain_fs_new();
    CHECK(!ingrain_fs_add_path(fs, "", "mod.ingrain", NULL) &&
          ingrain_fs_open(fs, "level", &file) == INGRAIN_NO_DECODER);
}
