/* seek BUNDLE: once a stream has passed a frame of `data`, a seek reads no frame but the one that it goes to. */

#define _DEFAULT_SOURCE
#include <sys/mman.h>

#include "common.h"

enum { FRAME = 1 << 20, FRAMES = 6 };

static void read_byte_at(ingrain_stream *stream, uint64_t offset) {
    char byte;
    size_t got;
    assert(!ingrain_stream_seek(stream, offset) && !ingrain_stream_read(stream, &byte, 1, &got) && got == 1);
}

/* Protects the whole pages from `start` to `end`. */
static void protect(const unsigned char *start, const unsigned char *end, int access) {
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE), first = ((uintptr_t)start + page - 1) / page * page;
    if (first < (uintptr_t)end) assert(!mprotect((void *)first, ((uintptr_t)end - first) / page * page, access));
}

int main(int count, char **arguments) {
    ingrain_bundle bundle;
    ingrain_stream stream;
    unsigned char *bytes = load(arguments[count - 1], &bundle);
    const unsigned char *starts[FRAMES + 1];
    int round, frame;
    assert(!ingrain_stream_open(&bundle, "data", &stream) && stream.file.size == FRAMES * FRAME);
    starts[0] = stream.file.stored;
    for (frame = 0; frame < FRAMES; frame++)
        starts[frame + 1] = starts[frame] + ZSTD_findFrameCompressedSize(starts[frame], FRAME);

    read_byte_at(&stream, stream.file.size - 1);
    for (round = 0; round < 20; round++) {
        size_t offset = random_below(stream.file.size), wanted = offset / FRAME;
        protect(starts[0], starts[wanted], PROT_NONE);
        protect(starts[wanted + 1], starts[FRAMES], PROT_NONE);
        read_byte_at(&stream, offset);
        protect(starts[0], starts[FRAMES], PROT_READ | PROT_WRITE);
    }
    ingrain_stream_close(&stream);
    free(bytes);
    return 0;
}
