/* ingrain_inflate.c accepts a gzip member exactly if zlib does, and gives the same bytes, whole and in pieces.
 *
 * Random bytes never have the right checksum. So the input is a member without its trailer, which is added here
 * from what zlib decodes. */

#include <assert.h>
#include <zlib.h>

#include "ingrain.h"

enum { MOST = 1 << 17, TRAILER_SIZE = 8 };

static unsigned char expected[MOST];

/* Sets `*size` to how much came out, and returns whether all of the input is one sound member. */
static int with_zlib(const unsigned char *member, size_t member_size, size_t *size) {
    z_stream inflater = {.next_in = (Bytef *)member, .avail_in = (uInt)member_size};
    inflater.next_out = expected;
    inflater.avail_out = MOST;
    assert(inflateInit2(&inflater, 16 + MAX_WBITS) == Z_OK);
    int is_sound = inflate(&inflater, Z_FINISH) == Z_STREAM_END && inflater.avail_in == 0;
    *size = inflater.total_out;
    inflateEnd(&inflater);
    return is_sound;
}

static int in_pieces(ingrain_frame *frame, unsigned char *out, size_t piece) {
    const ingrain_engine *engine = ingrain_standalone_gzip_();
    if (engine->measure(frame) != INGRAIN_OK) return 0;
    void *workspace = malloc(frame->workspace_size);
    ingrain_status status = engine->begin(workspace, frame);
    for (size_t left = frame->size, is_last = 0; status == INGRAIN_OK && !is_last; left -= piece, out += piece) {
        is_last = left <= piece;
        if (is_last) piece = left;
        status = engine->next(workspace, out, piece, (int)is_last);
    }
    free(workspace);
    return status == INGRAIN_OK;
}

static void compare(const unsigned char *member, size_t member_size) {
    enum { HAS_EXTRA = 4 };
    size_t size;
    int is_sound = with_zlib(member, member_size, &size);
    unsigned char *out = malloc(size + !size);
    ingrain_frame frame = {.stored = member, .stored_size = member_size, .size = size};
    assert((ingrain_standalone_gzip_()->decode(&frame, out) == INGRAIN_OK) == is_sound);
    assert(!is_sound || !memcmp(out, expected, size));

    memset(out, 0, size);
    if (in_pieces(&frame, out, 1 + member_size % 97))
        assert(is_sound && !memcmp(out, expected, size));
    else /* A stream also holds the member to the window that its extra field states. */
        assert(!is_sound || member[3] & HAS_EXTRA);
    free(out);
}

int LLVMFuzzerTestOneInput(const unsigned char *input, size_t input_size) {
    unsigned char *member = malloc(input_size + TRAILER_SIZE);
    size_t size;
    compare(input, input_size);
    with_zlib(input, input_size, &size);
    uint64_t trailer = crc32(0, expected, (uInt)size) | (uint64_t)size << 32;
    memcpy(member, input, input_size);
    for (int n = 0; n < TRAILER_SIZE; n++) member[input_size + n] = (unsigned char)(trailer >> 8 * n);
    compare(member, input_size + TRAILER_SIZE);
    free(member);
    return 0;
}
