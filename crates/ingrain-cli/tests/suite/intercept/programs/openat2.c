/* glibc 2.43 has a function for this system call. */

#include "common.h"

#include <stdint.h>

enum { NO_SYMLINKS = 4, BENEATH = 8 };

int openat2(int at, const char *path, const uint64_t *how, size_t size);

static int open_with(int at, const char *path, uint64_t resolve) {
    const uint64_t how[3] = {O_RDONLY, 0, resolve};
    char byte = 0;
    const int descriptor = openat2(at, path, how, sizeof how);
    return descriptor >= 0 && read(descriptor, &byte, 1) == 1 ? byte : -1;
}

int main(void) {
    const int folder = open(AT "/sub", O_DIRECTORY);
    CHECK(open_with(AT_FDCWD, AT "/alias", 0) == 'a' && open_with(folder, "deep/../a", BENEATH) == 's');
    FAILS(open_with(AT_FDCWD, AT "/alias", NO_SYMLINKS), ELOOP);
    FAILS(open_with(folder, "../a", BENEATH), EXDEV);
    FAILS(open_with(folder, AT "/sub/a", BENEATH), EXDEV);
    FAILS(open_with(folder, "absent", BENEATH), ENOENT);
    return 0;
}
