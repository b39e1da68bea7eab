/* Wraps two functions, as a tracing tool does. It gets one real function by itself, and one through a helper. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

typedef int (*checker)(int, const char *, int, int);

void *helper(void *handle, const char *name);

int access(const char *path, int mode) { return ((checker)dlsym(RTLD_NEXT, "faccessat"))(AT_FDCWD, path, mode, 0); }

int faccessat(int at, const char *path, int mode, int flags) {
    return ((checker)helper(dlopen("libc.so.6", RTLD_NOW), "faccessat"))(at, path, mode, flags);
}
