/* Loads the libraries that libraries.sh makes. */

#include "common.h"

#include <dlfcn.h>

static void *load(const char *path, const char *name) {
    void *library = dlopen(path, RTLD_NOW);
    printf("%s: %d\n", path, library ? ((int (*)(void))dlsym(library, name))() : -1);
    return library;
}

static void let_load(void *library, const char *name) {
    printf("%s: %d\n", name, ((int (*)(const char *))dlsym(library, "can_load"))(name));
}

int main(void) {
    void *plugin = load(AT "/plugin.so", "plugin");
    CHECK(plugin && plugin == dlopen(AT "/lib/../plugin.so", RTLD_NOW));
    puts(((const char *(*)(void))dlsym(plugin, "own_path"))());
    let_load(plugin, "liblate.so");
    let_load(plugin, "libabsent.so");
    let_load(load("./host/libhost.so", "host"), "libhosts-own.so");
    load(AT "/versioned.so", "versioned");
    load(AT "/absolute.so", "absolute");
    load(AT "/mixed.so", "mixed");
    load(AT "/lib/libping.so", "ping");
    load(AT "/lib/liblate.so", "late");
    load("libchosen.so", "chosen");
    load(AT "/absent.so", "");
    load(AT "/text.so", "");

    /* A number that comes again must not give the library that had it. */
    dlclose(load(AT "/one.so", "number"));
    for (int descriptor = 3; descriptor < 1024; descriptor++) close(descriptor);
    load(AT "/two.so", "number");
    load(AT "/one.so", "number");
    CHECK(!chdir(AT "/lib"));
    load("../three.so", "number");
    return 0;
}
