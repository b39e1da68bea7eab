/* Usage: streams BUNDLE read|seek|workspace, on the file named `data` in a bare bundle.
 *
 *     read         writes the contents to standard output
 *     seek         prints the seconds to decode 1 MiB, of the first seek to the end, and of the worst later seek
 *     workspace    prints the bytes of heap that the stream holds after it has read everything
 */

#include <malloc.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>

#include "ingrain.h"

enum { FRAME = 1 << 20, PLACES = 16, ROUNDS = 5 };

static unsigned char buffer[128 << 10];
static ingrain_stream stream;

static size_t read_some(size_t capacity) {
    size_t got;
    if (ingrain_stream_read(&stream, buffer, capacity, &got) != INGRAIN_OK) abort();
    return got;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double time_reading(uint64_t offset, size_t size) {
    double start = now();
    ingrain_stream_seek(&stream, offset);
    while (size > 0) size -= read_some(size < sizeof buffer ? size : sizeof buffer);
    return now() - start;
}

/* Each seek is to the last byte of a frame, which is the worst place, and comes from the start of the file. */
static void time_seeks(void) {
    size_t frames = stream.file.size / FRAME;
    double first = time_reading(stream.file.size - 1, 1), worst_frame = 0, worst_seek = 0;
    for (size_t place = 0; place < PLACES; place++) {
        uint64_t start = (uint64_t)((frames - 1) * place / (PLACES - 1)) * FRAME;
        double frame = 1e9, seek = 1e9;
        for (int round = 0; round < ROUNDS; round++) {
            time_reading(0, 1);
            double took = time_reading(start + FRAME - 1, 1);
            seek = took < seek ? took : seek;
            took = time_reading(start, FRAME);
            frame = took < frame ? took : frame;
        }
        worst_frame = frame > worst_frame ? frame : worst_frame;
        worst_seek = seek > worst_seek ? seek : worst_seek;
    }
    printf("%f %f %f\n", worst_frame, first, worst_seek);
}

int main(int count, char **arguments) {
    static const ingrain_decoders decoders = {ingrain_decode_zstd, ingrain_decode_gzip};
    ingrain_bundle bundle;
    struct stat info;
    int file = count == 3 ? open(arguments[1], O_RDONLY) : -1;
    if (file < 0 || fstat(file, &info)) return 2;
    void *bytes = mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED || ingrain_from_memory(bytes, (size_t)info.st_size, &decoders, &bundle)) return 1;
    if (ingrain_stream_open(&bundle, "data", &stream)) return 1;

    if (!strcmp(arguments[2], "seek")) {
        time_seeks();
    } else if (!strcmp(arguments[2], "workspace")) {
        while (read_some(sizeof buffer)) {
        }
        struct mallinfo2 heap = mallinfo2();
        printf("%zu\n", heap.uordblks + heap.hblkhd);
    } else {
        for (size_t got; (got = read_some(sizeof buffer));)
            if (fwrite(buffer, 1, got, stdout) != got) return 1;
    }
    ingrain_stream_close(&stream);
    return 0;
}
