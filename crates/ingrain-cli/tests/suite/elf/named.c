/* Prints, before main runs, something that it reads by address from among the program's headers. */
#include <stdio.h>

#if defined OWNER
__attribute__((section(".note.app"), aligned(4), used)) static const struct {
    unsigned name_size, size, type;
    char name[(sizeof OWNER + 3) / 4 * 4], text[16];
} note = {sizeof OWNER, 16, TYPE, OWNER, "version 1.2.3"};
#define BYTES note.text
#else
extern const char build_id[] __attribute__((visibility("hidden")));
#define BYTES build_id
#endif

#ifdef POINTER
static const char *volatile bytes = BYTES;
#else
#define bytes BYTES
#endif

__attribute__((constructor)) static void print(void) {
    FILE *seen = fopen("seen", "w");
    fwrite(bytes, 1, 16, seen);
    fclose(seen);
}
