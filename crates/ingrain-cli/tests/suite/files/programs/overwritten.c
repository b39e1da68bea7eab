#include "layers.h"

static void check(void) {
    ingrain_fs_stream stream;
    char text[3];
    size_t got;
    CHECK(!ingrain_fs_add_path(fs, "small", "small-old.ingrain", NULL) && !ingrain_fs_open(fs, "small/level", &file));
    CHECK(!system("cp small-new.ingrain small-old.ingrain") && !memcmp(file.data, "old", 3));
    CHECK(!truncate("small-old.ingrain", 0) && !ingrain_fs_open(fs, "small/level", &file));
    CHECK(!memcmp(file.data, "old", 3));

    CHECK(!ingrain_fs_add_path(fs, "large", "large-old.ingrain", NULL));
    CHECK(!ingrain_fs_stream_open(fs, "large/level", &stream) && !system("cp large-new.ingrain large-old.ingrain"));
    CHECK(ingrain_fs_stream_read(&stream, text, sizeof text, &got) == INGRAIN_DAMAGED && got == 0);
    CHECK(ingrain_fs_open(fs, "large/level", &file) == INGRAIN_DAMAGED);
    ingrain_fs_stream_close(&stream);
}
