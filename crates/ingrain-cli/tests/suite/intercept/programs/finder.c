/* A library that asks the loader for functions. */

#define _GNU_SOURCE
#include <dlfcn.h>

/* The use of the result keeps the compiler from jumping to dlsym, which would then search from the program. */
void *find(void *handle, const char *name) {
    void *volatile found = dlsym(handle, name);
    return found;
}
