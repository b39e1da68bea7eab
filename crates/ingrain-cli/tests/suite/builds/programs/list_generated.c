#include <stdio.h>
#include "assets.h"
#include "version.h"

int main(void) {
    ingrain_file file;
    printf("%s", version);
    for (size_t n = 0; !ingrain_at(assets, n, &file); n++) printf(" %s=%s", file.path, file.data);
}
