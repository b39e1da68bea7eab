/* Cortex-M firmware that reads files from flash, with no C library, no heap and no start-up code.
 *
 *     make run
 */

#include "files.h"

/* The emulator's serial port. Put your board's here. */
#define SERIAL_DATA (*(volatile unsigned char *)0x40000000)

static void send(const void *bytes, size_t size) {
    for (size_t at = 0; at < size; at++) SERIAL_DATA = ((const unsigned char *)bytes)[at];
}

void reset(void) {
    ingrain_file greeting;
    if (ingrain_find(files, "greeting.txt", &greeting) == INGRAIN_OK) send(greeting.data, greeting.size);

    ingrain_listing languages;
    ingrain_entry entry;
    ingrain_list(files, "lang", &languages);
    while (ingrain_next(&languages, &entry) == INGRAIN_OK) {
        if (!entry.file.data) continue; /* A folder, or compressed. */
        send(entry.name, entry.name_size);
        send(": ", 2);
        send(entry.file.data, entry.file.size);
    }
    for (;;) __asm__ volatile("wfi");
}

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {reset};
