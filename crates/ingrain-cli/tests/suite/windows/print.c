/* Prints resources with no C library, so that every Windows linker can link it. */
#include "data.h"

__declspec(dllimport) void *__stdcall GetStdHandle(int);
__declspec(dllimport) int __stdcall WriteFile(void *, const void *, unsigned, unsigned *, void *);
__declspec(dllimport) void __stdcall ExitProcess(unsigned);

static void print(const unsigned char *volatile start, size_t size) {
    unsigned written;
    if ((size_t)start % ALIGN != 0 || start[size] != 0) ExitProcess(3);
    WriteFile(GetStdHandle(-11), start, (unsigned)size, &written, 0);
}

void start(void) {
    /* resources */
    ExitProcess(0);
}
