/* Prints the files that PATHS, a list of the header's macros, names. */
#include <stdio.h>

#include "assets.h"

int main(void) {
    static const char *const paths[] = {PATHS};
    size_t at;
    for (at = 0; at < sizeof paths / sizeof *paths; at++) {
        ingrain_file file;
        if (ingrain_find(assets, paths[at], &file)) return 1;
        printf("%s\n", (const char *)file.data);
    }
    return 0;
}
