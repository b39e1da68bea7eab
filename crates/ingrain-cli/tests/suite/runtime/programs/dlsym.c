#include <dlfcn.h>
#include <stdio.h>
#include "ingrain.h"

int main(void) {
    void *library = dlopen("./plugin.so", RTLD_NOW);
    const char *symbols[] = {"assets_anchor", "absent_anchor", "lone_anchor"};
    for (int n = 0; n < 3; n++) {
        ingrain_bundle bundle;
        int status = ingrain_from_symbol(dlsym(library, symbols[n]), NULL, &bundle);
        printf("%s: %zu\n", ingrain_status_text(status), ingrain_count(&bundle));
    }
}
