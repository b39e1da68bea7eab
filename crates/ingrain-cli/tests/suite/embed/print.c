/* Prints resources, after checking what the header promises about each. */
#include <stdio.h>
#include <stdlib.h>
#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

#include "data.h"

static void print(const unsigned char *volatile start, size_t size, const unsigned char *end) {
    if ((size_t)start % 16 != 0 || start + size != end || *end != 0) exit(3);
    fwrite(start, 1, size, stdout);
}

int main(void) {
#ifdef _WIN32
    _setmode(1, _O_BINARY);
#endif
    /* resources */
    return 0;
}
