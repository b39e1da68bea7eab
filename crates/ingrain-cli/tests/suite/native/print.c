/* app                prints the resource `blob`
 * app PATH           prints a file of the bundle `assets`
 * app PATH --wait    prints a dot, and the file once standard input has ended */
#include <stdio.h>
#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

#include "assets.h"
#include "blob.h"

int main(int count, char **arguments) {
    /* Volatile, or the compiler could take the alignment on trust. */
    const unsigned char *volatile start = blob;
    ingrain_file file;
#ifdef _WIN32
    _setmode(1, _O_BINARY);
#endif
    if (count == 1) {
        if ((size_t)start % 256 != 0 || start[blob_size] != 0) return 3;
        fwrite(start, 1, blob_size, stdout);
        return 0;
    }
    if (count == 3) {
        putchar('.');
        fflush(stdout);
        while (getchar() != EOF) continue;
    }
    if (ingrain_find(assets, arguments[1], &file) != INGRAIN_OK) return 4;
    fwrite(file.data, 1, file.size, stdout);
    return 0;
}
