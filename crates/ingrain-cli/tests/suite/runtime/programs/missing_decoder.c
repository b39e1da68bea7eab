#include <assert.h>
#include <stdio.h>
#include "assets.h"

int main(void) {
    ingrain_file file;
    assert(ingrain_find(assets, "a", &file) == INGRAIN_COMPRESSED && !file.data && file.size == 500);
    fputs(ingrain_status_text(ingrain_open(assets, NULL, "a", &file)), stdout);
}
