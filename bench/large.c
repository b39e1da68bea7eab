/* What a large file, or many files, cost a program that knows nothing of ingrain.
 *
 *   large map FILE            opens and maps it, and reads a byte of each page; prints the seconds and a sum
 *   large reopen FILE         opens and closes it 100 times; prints the same
 *   large five FILE           opens five FILEs of it; prints the bytes of memory and the descriptors that this adds
 *   large many FOLDER COUNT   reads each FOLDER/(N % 100)/N in turn; prints the same
 */

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common.h"

static long map(const char *path) {
    const int descriptor = open(path, O_RDONLY);
    const off_t size = lseek(descriptor, 0, SEEK_END);
    const unsigned char *bytes = mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    long sum = 0;
    check(bytes != MAP_FAILED);
    for (off_t at = 0; at < size; at += 4096) sum += bytes[at];
    return sum;
}

static long reopen(const char *path) {
    for (int round = 0; round < 100; round++) check(close(open(path, O_RDONLY)) == 0);
    return 0;
}

typedef struct usage {
    long bytes, descriptors;
} usage;

/* The process's own memory, and each memfd that it has open. The page cache of real files is left out, since the
 * kernel can drop that. Direct system calls get past interception. */
static usage measure(void) {
    usage used = {0, 0};
    ino_t seen[1024];
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "RssAnon:", 8) == 0) used.bytes = 1024 * atol(line + 8);
    fclose(status);
    for (int descriptor = 0; descriptor < 1024; descriptor++) {
        struct stat found;
        int is_new = 1;
        if (syscall(SYS_fstat, descriptor, &found) != 0) continue;
        for (long at = 0; at < used.descriptors; at++) is_new &= seen[at] != found.st_ino;
        if (is_new && S_ISREG(found.st_mode) && found.st_nlink == 0) used.bytes += found.st_size;
        seen[used.descriptors++] = found.st_ino;
    }
    return used;
}

int main(int argc, char **argv) {
    const usage before = measure();
    const double start = now();
    usage after;
    check(argc >= 3);
    if (strcmp(argv[1], "map") == 0 || strcmp(argv[1], "reopen") == 0) {
        const long sum = *argv[1] == 'm' ? map(argv[2]) : reopen(argv[2]);
        return printf("%.9f %ld\n", now() - start, sum) < 0;
    }
    for (int number = 0; number < (argc > 3 ? atoi(argv[3]) : 5); number++) {
        char path[4096];
        FILE *file;
        snprintf(path, sizeof path, argc > 3 ? "%s/%d/%d" : "%s", argv[2], number % 100, number);
        check((file = fopen(path, "rb")) && fgetc(file) != EOF);
        if (argc > 3) fclose(file);
    }
    after = measure();
    return printf("%ld %ld\n", after.bytes - before.bytes, after.descriptors - before.descriptors) < 0;
}
