#include <dlfcn.h>
#include <stdlib.h>

__attribute__((constructor)) static void load(void) {
    int (*sum)(void) = dlsym(dlopen("./plug-in.so", RTLD_NOW), "sum");
    if (sum() != 500) abort();
}
