/* Preloaded, it stands for NFS over quota: closing a regular file that is open for writing fails, once
 * GOOD_CLOSES of them have succeeded. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

int close(int descriptor) {
    static int closes;
    struct stat file;
    int is_writer =
        fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode) && (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
    int status = (int)syscall(SYS_close, descriptor);
    if (!is_writer || closes++ < atoi(getenv("GOOD_CLOSES"))) return status;
    errno = EDQUOT;
    return -1;
}
