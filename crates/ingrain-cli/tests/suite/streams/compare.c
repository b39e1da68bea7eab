/* compare BUNDLE FOLDER: reads every file in each way there is, and compares it with the folder's.
 * Prints each file's path, encoding and workspace. */

#include "common.h"

static const unsigned char *expected;
static size_t expected_size;

static size_t check_read(ingrain_stream *stream, size_t capacity) {
    size_t start = (size_t)stream->position, left = expected_size - start, got = 1;
    unsigned char *buffer = capacity ? (unsigned char *)malloc(capacity) : NULL;
    assert(ingrain_stream_read(stream, buffer, capacity, &got) == INGRAIN_OK);
    assert(got == (capacity < left ? capacity : left) && stream->position == start + got);
    assert(got == 0 || !memcmp(buffer, expected + start, got));
    free(buffer);
    return got;
}

static void check_stream(ingrain_stream *stream) {
    size_t round, got;
    assert(stream->file.size == expected_size && check_read(stream, 0) == 0);
    while (check_read(stream, 1 + random_below((size_t)1 << random_below(18)))) {
    }
    for (round = 0; round < 12; round++) {
        /* Every other seek is to just before the end of a frame. */
        size_t offset = random_below(expected_size + 1);
        if (round % 2 && offset >> 20) offset = (offset >> 20 << 20) - random_below(3);
        assert(ingrain_stream_seek(stream, offset) == INGRAIN_OK);
        check_read(stream, random_below(5000));
    }
    assert(ingrain_stream_seek(stream, UINT64_MAX) == INGRAIN_END && check_read(stream, 1) == 0);
    assert(ingrain_stream_seek(stream, 0) == INGRAIN_OK && check_read(stream, expected_size + 1) == expected_size);
    ingrain_stream_close(stream);
    assert(ingrain_stream_read(stream, NULL, 0, &got) == INGRAIN_NOT_FOUND);
    ingrain_stream_close(stream);
}

static size_t check_file(const ingrain_bundle *bundle, const char *path) {
    ingrain_stream stream;
    ingrain_file file;
    size_t needed;
    char *workspace;
    assert(ingrain_open(bundle, NULL, path, &file) == INGRAIN_OK);
    assert(file.size == expected_size && !memcmp(file.data, expected, expected_size));
    ingrain_close(&file);

    assert(ingrain_stream_open(bundle, path, &stream) == INGRAIN_OK);
    check_stream(&stream);

    assert(ingrain_stream_workspace(bundle, path, &needed) == INGRAIN_OK);
    workspace = (char *)malloc(needed + 1); /* At the worst alignment. */
    assert(!needed || ingrain_stream_open_in(bundle, path, workspace, needed - 1, &stream) == INGRAIN_BUFFER_TOO_SMALL);
    assert(ingrain_stream_open_in(bundle, path, workspace + 1, needed, &stream) == INGRAIN_OK);
    check_stream(&stream);
    free(workspace);
    return needed;
}

int main(int count, char **arguments) {
    ingrain_bundle bundle;
    ingrain_stream stream;
    unsigned char *bytes = load(arguments[1], &bundle);
    size_t position;
    assert(count == 3 && ingrain_stream_open(&bundle, "absent", &stream) == INGRAIN_NOT_FOUND);
    ingrain_stream_close(&stream);
    for (position = 0; position < ingrain_count(&bundle); position++) {
        ingrain_file file;
        unsigned char *contents;
        ingrain_at(&bundle, position, &file);
        expected = contents = slurp(arguments[2], file.path, &expected_size);
        printf("%s %d %lu\n", file.path, (int)file.encoding, (unsigned long)check_file(&bundle, file.path));
        free(contents);
    }
    free(bytes);
    return 0;
}
