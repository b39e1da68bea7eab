/* probe BUNDLE OFFSET...: prints the status of opening `data`, and of reading up to 1000 bytes at each offset. */

#include "common.h"

int main(int count, char **arguments) {
    ingrain_bundle bundle;
    ingrain_stream stream;
    unsigned char *bytes = load(arguments[1], &bundle), buffer[1000];
    size_t got;
    int at;
    printf("%d", (int)ingrain_stream_open(&bundle, "data", &stream));
    for (at = 2; at < count; at++) {
        ingrain_stream_seek(&stream, strtoul(arguments[at], NULL, 10));
        printf(" %d", (int)ingrain_stream_read(&stream, buffer, sizeof buffer, &got));
    }
    ingrain_stream_close(&stream);
    free(bytes);
    return 0;
}
