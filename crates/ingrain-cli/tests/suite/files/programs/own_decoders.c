#include "layers.h"

static ingrain_status fill_with_f(const void *stored, size_t stored_size, void *out, size_t size) {
    CHECK(stored && stored_size > 0);
    memset(out, 'f', size);
    return INGRAIN_OK;
}

static ingrain_status fill_with_e(const ingrain_frame *whole, void *out) {
    memset(out, 'e', whole->size);
    return INGRAIN_OK;
}

static const ingrain_engine *whole_files_only(void) {
    static const ingrain_engine engine = {fill_with_e, NULL, NULL, NULL};
    return &engine;
}

/* The first byte of the story, which must be the same whether it is opened or streamed. */
static int first_byte(const ingrain_bundle *bundle) {
    ingrain_stream stream;
    unsigned char byte;
    size_t got;
    CHECK(!ingrain_stream_open(bundle, "story", &stream) && !ingrain_stream_read(&stream, &byte, 1, &got));
    CHECK(!ingrain_open(bundle, NULL, "story", &file) && file.data[0] == byte);
    ingrain_close(&file);
    ingrain_stream_close(&stream);
    return byte;
}

static void check(void) {
    ingrain_bundle copy = *assets;
    CHECK(!ingrain_set_decoder(&copy, INGRAIN_ENCODING_GZIP, fill_with_f) && first_byte(&copy) == 'f');
    CHECK(!ingrain_set_engine(&copy, INGRAIN_ENCODING_GZIP, whole_files_only) && first_byte(&copy) == 'e');
    CHECK(!ingrain_set_decoder(&copy, INGRAIN_ENCODING_GZIP, ingrain_decode_gzip));
    CHECK(first_byte(&copy) == first_byte(assets));
    CHECK(!ingrain_set_decoder(&copy, INGRAIN_ENCODING_GZIP, NULL));
    CHECK(ingrain_open(&copy, NULL, "story", &file) == INGRAIN_NO_DECODER);
    CHECK(ingrain_set_engine(&copy, INGRAIN_ENCODING_NONE, whole_files_only) == INGRAIN_NOT_FOUND);
}
