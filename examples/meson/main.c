/* Prints each packed file after its path. */
#include <stdio.h>

#include "assets.h"

int main(void) {
    ingrain_file file;
    for (size_t i = 0; ingrain_at(assets, i, &file) == INGRAIN_OK; i++) {
        printf("%s: ", file.path);
        fwrite(file.data, 1, file.size, stdout);
    }
    return 0;
}
