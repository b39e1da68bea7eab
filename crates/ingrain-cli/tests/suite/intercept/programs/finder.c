/* A library that asks the loader for functions. With WRAPS it does so to wrap them, as a tracing tool does. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#ifndef WRAPS
void *find(void *handle, const char *name) { return dlsym(handle, name); }
#else
int access(const char *path, int mode) {
    void *real = dlsym(dlopen("libc.so.6", RTLD_NOW), "faccessat");
    return ((int (*)(int, const char *, int, int))real)(AT_FDCWD, path, mode, 0);
}

int faccessat(int at, const char *path, int mode, int flags) {
    return ((int (*)(int, const char *, int, int))dlsym(RTLD_NEXT, "faccessat"))(at, path, mode, flags);
}
#endif
