/* The case fills in the names in capitals. */
#include <stdio.h>
#include "BUNDLE.h"

int FUNCTION(void) {
    ingrain_file file;
    if (ingrain_open(BUNDLE, NULL, "PATH", &file) != INGRAIN_OK) return 1;
    fwrite(file.data, 1, file.size, stdout);
    ingrain_close(&file);
    return 0;
}
