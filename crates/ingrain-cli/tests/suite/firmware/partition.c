#include <stdio.h>
#include "ingrain.h"

int main(void) {
    static unsigned char flash[4096];
    ingrain_bundle keys;
    ingrain_file file;
    if (fread(flash, sizeof flash, 1, stdin) != 1 || ingrain_from_memory(flash, sizeof flash, NULL, &keys)) return 1;
    return ingrain_find(&keys, "device.pem", &file) || fwrite(file.data, file.size, 1, stdout) != 1;
}
