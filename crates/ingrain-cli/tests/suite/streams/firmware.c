/* Streams story.txt to the serial port of examples/firmware, or says why it cannot. All its memory is stack. */

#include "files.h"

#define SERIAL_DATA (*(volatile char *)0x40000000)

void reset(void) {
    char workspace[6400], piece[128];
    ingrain_stream stream;
    size_t got = sizeof piece;
    ingrain_status status = ingrain_stream_open_in(files, "story.txt", workspace, sizeof workspace, &stream);
    while (status == INGRAIN_OK && got == sizeof piece) {
        status = ingrain_stream_read(&stream, piece, sizeof piece, &got);
        for (size_t at = 0; at < got; at++) SERIAL_DATA = piece[at];
    }
    for (const char *text = ingrain_status_text(status); status != INGRAIN_OK && *text; text++) SERIAL_DATA = *text;
    for (;;) __asm__ volatile("wfi");
}

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {reset};
