/* Linked into a static Lua launcher in place of the C library's functions, so that `require` and
 * `package.loadlib` say why a C module does not load, and what to do about it. */

#include <stddef.h>

void *dlopen(const char *path, int flags) {
    (void)path, (void)flags;
    return NULL;
}

void *dlsym(void *library, const char *name) {
    (void)library, (void)name;
    return NULL;
}

int dlclose(void *library) {
    (void)library;
    return 0;
}

char *dlerror(void) {
    static char message[] =
        "this program is statically linked, so it cannot load C modules; make it with --module, or for linux-gnu";
    return message;
}
