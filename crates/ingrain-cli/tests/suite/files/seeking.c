/* Seeks about in the FILE of "story", which tree/story must equal. Prints how often skipping started the decoder. */

#include "ingrain_fs.c"

#include "assets.h"
#include "check.h"

static int restarts;
static ingrain_engine counting, real;

static ingrain_status count_and_begin(void *workspace, const ingrain_frame *frame) {
    restarts++;
    return real.begin(workspace, frame);
}

static FILE *open_counted(const ingrain_fs *fs, size_t buffer_size) {
    static char buffer[1 << 18];
    ingrain_fs_stream stream;
    FILE *file;
    CHECK(!ingrain_fs_stream_open(fs, "story", &stream));
    counting = real = *stream.packed_.engine_;
    counting.begin = count_and_begin;
    stream.packed_.engine_ = &counting;
    CHECK((file = fopen_packed(&stream)) != NULL);
    if (buffer_size > 0) CHECK(!setvbuf(file, buffer, _IOFBF, buffer_size));
    return file;
}

static size_t compare_at(FILE *file, FILE *disk, long offset, size_t size) {
    static char got[20000], wanted[20000];
    size_t count;
    CHECK(!fseek(file, offset, SEEK_SET) && !fseek(disk, offset, SEEK_SET));
    count = fread(wanted, 1, size, disk);
    CHECK(fread(got, 1, size, file) == count && !memcmp(got, wanted, count) && ftell(file) == ftell(disk));
    return count;
}

int main(void) {
    static const size_t buffer_sizes[] = {0, 512, 1 << 18};
    ingrain_fs *fs = ingrain_fs_new();
    FILE *disk = fopen("tree/story", "rb");
    int most_restarts = 0;
    CHECK(disk && !ingrain_fs_add_bundle(fs, "", assets));
    for (int at = 0; at < 3; at++) {
        FILE *file = open_counted(fs, buffer_sizes[at]);
        long offset = 0;
        restarts = 0;
        while (compare_at(file, disk, offset, 100) > 0) offset += 100 + rand() % 3000;
        if (restarts > most_restarts) most_restarts = restarts;

        for (offset = 0; offset < 200000; offset += rand() % 50000 - 20000)
            compare_at(file, disk, offset = labs(offset), (size_t)rand() % 20000);
        CHECK(!fclose(file));
    }
    ingrain_fs_free(fs);
    return fclose(disk) || printf("%d", most_restarts) < 0;
}
