#include "layers.h"

static void check(void) {
    static char piece[1 << 16];
    struct rlimit limit = {16 << 20, 16 << 20};
    size_t total = 0, got;
    CHECK(!setrlimit(RLIMIT_DATA, &limit) && ingrain_fs_open(fs, "large", &file) == INGRAIN_NO_MEMORY);
    FILE *large = ingrain_fs_fopen(fs, "large");
    while ((got = fread(piece, 1, sizeof piece, large))) total += got;
    CHECK(total == 64 << 20 && !ferror(large) && !fclose(large));
}
