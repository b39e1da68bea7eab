/* A plug-in that reads files, also as it is loaded. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

int at_start;

__attribute__((constructor)) static void start(void) { at_start = access(AT "/a", R_OK) == 0; }

/* With RTLD_DEEPBIND this wins over the program's. */
int truncate(const char *path, off_t size) { return *path && size == 7; }

int can_read(const char *path) {
    FILE *file = fopen(path, "r");
    int (*const found)(const char *, int) = (int (*)(const char *, int))dlsym(RTLD_DEFAULT, "access");
    return file && !fclose(file) && !found(path, R_OK) && truncate("absent", 7) == 1;
}

int has_next(const char *name) { return dlsym(RTLD_NEXT, name) != NULL; }

#ifdef UNBOUND
void absent(void);
void never_called(void) { absent(); }
#endif
