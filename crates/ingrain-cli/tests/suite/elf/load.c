/* Loads a bundle from the library that its first argument names, and prints the files that the others name. */
#include <dlfcn.h>
#include <stdio.h>

#include "ingrain.h"

int main(int argc, char **argv) {
    void *library = dlopen(argv[1], RTLD_NOW);
    ingrain_bundle bundle;
    if (!library || ingrain_from_symbol(dlsym(library, "assets_anchor"), NULL, &bundle) != INGRAIN_OK) return 3;
    for (int n = 2; n < argc; n++) {
        ingrain_file file;
        if (ingrain_find(&bundle, argv[n], &file) != INGRAIN_OK) return 4;
        fwrite(file.data, 1, file.size, stdout);
    }
    return dlsym(library, "absent") != NULL || dlclose(library) != 0;
}
