/* NAME gives NUMBER, plus what NEEDS gives if that is defined. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

#ifdef NEEDS
int NEEDS(void);
#else
static int NEEDS(void) { return 0; }
#endif

static int depth;

int NAME(void) {
    const int sum = depth++ ? 0 : NUMBER + NEEDS();
    depth--;
    return sum;
}

/* Looks along this library's own RUNPATH. */
int can_load(const char *name) { return dlopen(name, RTLD_NOW) != NULL; }

const char *own_path(void) {
    Dl_info found;
    return dladdr(&depth, &found) ? found.dli_fname : "none";
}
