#include <stdio.h>
#include "assets.h"

int main(void) {
    ingrain_file f;
    return ingrain_find(assets, "sub/file", &f) || !fwrite(f.data, f.size, 1, stdout);
}
