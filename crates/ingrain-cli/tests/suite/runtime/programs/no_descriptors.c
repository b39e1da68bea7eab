#include <assert.h>
#include <stdio.h>
#include "assets.h"

int main(void) {
    ingrain_file file;
    while (dup(0) >= 0) {
    }
    printf("%d", ingrain_open(assets, "tree", "a", &file) == INGRAIN_IO_ERROR && errno == EMFILE);
}
