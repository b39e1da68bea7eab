#include "assets.h"

static int matches(const char *path) {
    static unsigned char workspace[300000], whole[3000], part[2000];
    ingrain_file plain, file;
    ingrain_stream stream;
    size_t got, at;
    if (ingrain_find(assets, "plain", &plain) || ingrain_find(assets, path, &file) != INGRAIN_COMPRESSED ||
        ingrain_read(assets, &file, whole, sizeof whole) ||
        ingrain_stream_open_in(assets, path, workspace, sizeof workspace, &stream) ||
        ingrain_stream_seek(&stream, 1000) || ingrain_stream_read(&stream, part, sizeof part, &got))
        return 0;
    for (at = 0; at < 3000; at++)
        if (whole[at] != plain.data[at] || (at >= 1000 && part[at - 1000] != whole[at])) return 0;
    return 1;
}

/* The case names this function. */
int FUNCTION(void) { return matches("a.z") + matches("b.g"); }
