/* AT holds the large files 0 to 49, each of which starts with its number, and the small file a. */

#include "common.h"

#include <sys/file.h>

/* The inode of the copy behind a descriptor, which a child or a direct system call would read. */
static ino_t copy_behind(int descriptor) {
    struct stat found;
    CHECK(!syscall(SYS_fstat, descriptor, &found));
    return found.st_ino;
}

static int open_descriptors(void) {
    int count = 0;
    for (int descriptor = 0; descriptor < 1024; descriptor++) count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

int main(void) {
    const int before = open_descriptors(), one = open(AT "/7", O_RDONLY), two = open(AT "/7", O_RDONLY);
    struct stat opened, named;
    char byte, path[PATH_MAX];
    CHECK(two == one + 1 && copy_behind(one) == copy_behind(two) && write(one, "x", 1) == -1);
    CHECK(read(one, &byte, 1) == 1 && syscall(SYS_read, two, &byte, 1) == 1 && byte == '7');
    CHECK(!fstat(one, &opened) && !stat(AT "/7", &named) && opened.st_ino == named.st_ino);
    CHECK(opened.st_mtime == named.st_mtime && opened.st_mode == named.st_mode);
    printf("%lu\n", (unsigned long)copy_behind(one));
    for (int round = 0; round < 2000; round++) {
        sprintf(path, AT "/%d", round % 50);
        CHECK(first(AT "/a") == 'a' && (round >= 100 || first(path) == path[sizeof AT]));
    }
    CHECK(open_descriptors() <= before + 2 + 32);
    if (!flock(open(AT "/a", O_RDONLY), LOCK_EX))
        FAILS(flock(open(AT "/a", O_RDONLY), LOCK_SH | LOCK_NB), EWOULDBLOCK);
    else
        CHECK(errno == ENOLCK && access("cache", F_OK));
    for (int descriptor = 3; descriptor < 1024; descriptor++) close(descriptor);
    CHECK(first(AT "/49") == '4');
    return 0;
}
