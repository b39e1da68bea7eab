#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../files/check.h"

#define FAILS(call, cause) CHECK((call) == -1 && errno == (cause))

/* Prints the call, and its errno if it fails. */
#define SHOW(call) printf("%s: %d\n", #call, (call) < 0 ? errno : 0)

/* Runs the function that the first argument names. */
#define SCENE(name)                                                                                                    \
    if (count > 1 && !strcmp(arguments[1], #name)) return name(), 0

/* The first byte of a file, or -1. */
static inline int first(const char *path) {
    FILE *file = fopen(path, "r");
    int byte = file ? fgetc(file) : -1;
    return file && fclose(file) ? -1 : byte;
}

static inline int put(const char *path, const char *mode, const char *text) {
    FILE *file = fopen(path, mode);
    return file && fputs(text, file) >= 0 && !fclose(file) ? 0 : -1;
}

static inline off_t size_of(const char *path) {
    struct stat found;
    return stat(path, &found) ? -1 : found.st_size;
}
