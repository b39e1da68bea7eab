/* Asks the loader for the C library's functions, and reads a file with each. */

#include "common.h"

#include <dlfcn.h>
#include <time.h>

/* The first version of glibc for the machine. */
#if defined(__x86_64__)
#define VERSION "GLIBC_2.2.5"
#elif defined(__aarch64__) || defined(__powerpc64__)
#define VERSION "GLIBC_2.17"
#elif defined(__riscv)
#define VERSION "GLIBC_2.27"
#elif defined(__s390x__)
#define VERSION "GLIBC_2.2"
#endif

#ifdef __GLIBC__
#define C_LIBRARY "libc.so.6"
#else
#define C_LIBRARY "libc.so"
#endif

static int can_read(void *function) { return function && !((int (*)(const char *, int))function)(AT "/a", R_OK); }

/* A program's own wrapper must get a function that does not lead back to it. Under clang's sanitizers it has none. */
#ifndef __clang__
time_t timegm(struct tm *parts) {
    time_t (*const next)(struct tm *) = (time_t (*)(struct tm *))dlsym(dlopen(C_LIBRARY, RTLD_NOW), "timegm");
    return next && next != timegm ? next(parts) : -1;
}
#endif

int main(void) {
    void *libc = dlopen(C_LIBRARY, RTLD_NOW), *plugin = dlopen("./finder.so", RTLD_NOW);
    void *(*find)(void *, const char *);
    CHECK(can_read(dlsym(libc, "access")) && !dlerror());
    CHECK(!faccessat(AT_FDCWD, ".", R_OK, 0) && !access(".", R_OK));
    CHECK(timegm(&(struct tm){.tm_year = 70, .tm_mday = 1, .tm_sec = 5}) == 5);
    CHECK(dlsym(libc, "getpid") && !dlsym(libc, "absent") && dlerror());

    CHECK(plugin && (find = (void *(*)(void *, const char *))dlsym(plugin, "find")) != NULL);
    CHECK(can_read(find(libc, "access")) && can_read(find(RTLD_DEFAULT, "access")));
    CHECK(can_read(find(RTLD_NEXT, "access")) || !find(RTLD_NEXT, "getpid"));
    /* A search with no handle starts from the plug-in, and not from a wrapper of dlsym. */
    CHECK(!find(RTLD_NEXT, "find"));
#ifdef __GLIBC__
    CHECK(find(RTLD_DEFAULT, "find") == (void *)find);
    CHECK(can_read(dlvsym(libc, "faccessat", "absent")) == 0 && dlerror());
    CHECK(can_read(dlvsym(libc, "access", VERSION)) && can_read(dlvsym(RTLD_DEFAULT, "access", VERSION)));
    /* A function in a plug-in's own needs comes before the C library's. */
    if (size_of("shimmed.so") > 0) {
        CHECK((find = (void *(*)(void *, const char *))dlsym(dlopen("./shimmed.so", RTLD_NOW), "find")) != NULL);
        CHECK(((int (*)(void))find(RTLD_NEXT, "truncate"))() == 7);
    }
#endif
    return puts("found") < 0;
}
