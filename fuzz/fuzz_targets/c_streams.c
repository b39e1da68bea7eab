/* Any bytes as a bundle of either version: every way to reach a file stays in bounds, and a stream that gives
 * all of a file gives what ingrain_open does, wherever it seeks. The decoders are the standalone ones. */

#include <assert.h>

#define INGRAIN_STANDALONE_ZSTD 1
#define INGRAIN_STANDALONE_GZIP 1
#include "ingrain.h"

enum { MOST_FILES = 16, MOST_SIZE = 4 << 20, PIECE = 3000 };

/* `whole` is NULL if ingrain_open refused the file. */
static void check_stream(ingrain_stream *stream, const unsigned char *whole) {
    size_t size = stream->file.size, got = 0;
    unsigned char *all = malloc(size + 1), *piece = malloc(PIECE);
    ingrain_status status = ingrain_stream_read(stream, all, size / 3, &got);
    if (status == INGRAIN_OK) status = ingrain_stream_read(stream, all + got, size - got, &got);
    assert(status != INGRAIN_OK || stream->position == size);
    assert(status != INGRAIN_OK || !whole || !memcmp(all, whole, size));

    const size_t offsets[] = {size / 2, 0, size - size / 4, size / 4};
    for (size_t n = 0; n < sizeof offsets / sizeof *offsets; n++) {
        assert(ingrain_stream_seek(stream, offsets[n]) == INGRAIN_OK);
        ingrain_status again = ingrain_stream_read(stream, piece, PIECE, &got);
        assert(got <= PIECE && stream->position == offsets[n] + got);
        assert(status != INGRAIN_OK || again != INGRAIN_OK || !whole || !memcmp(piece, whole + offsets[n], got));
    }
    ingrain_stream_close(stream);
    free(piece);
    free(all);
}

static void check_path(const ingrain_bundle *bundle, const char *path) {
    ingrain_file file;
    ingrain_stream stream;
    size_t needed;
    ingrain_find(bundle, path, &file);
    if (file.size > MOST_SIZE) return;
    ingrain_open(bundle, NULL, path, &file);
    if (ingrain_stream_open(bundle, path, &stream) == INGRAIN_OK) check_stream(&stream, file.data);
    if (ingrain_stream_workspace(bundle, path, &needed) == INGRAIN_OK) {
        char *workspace = malloc(needed + 1);
        assert(needed < MOST_SIZE + (1 << 20));
        assert(ingrain_stream_open_in(bundle, path, workspace + 1, needed, &stream) == INGRAIN_OK);
        check_stream(&stream, file.data);
        free(workspace);
    }
    ingrain_close(&file);
}

int LLVMFuzzerTestOneInput(const unsigned char *input, size_t size) {
    static const ingrain_decoders decoders = {ingrain_decode_zstd, ingrain_decode_gzip};
    ingrain_bundle bundle;
    ingrain_listing listing;
    ingrain_entry entry;
    ingrain_file file;
    ingrain_from_memory(input, size, &decoders, &bundle);
    ingrain_setting(&bundle, "compress");
    ingrain_list(&bundle, "a", &listing);
    while (ingrain_next(&listing, &entry) == INGRAIN_OK) assert(entry.name_size < entry.path_size);
    for (size_t position = 0; position < ingrain_count(&bundle) && position < MOST_FILES; position++) {
        ingrain_at(&bundle, position, &file);
        if (file.path) check_path(&bundle, file.path);
    }
    return 0;
}
