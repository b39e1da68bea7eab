/* Opens and reads each file that standard input names, and prints the seconds that took and a sum of the bytes.
 *
 *   files open|fopen FOLDER   through the C library, which may be intercepted
 *   files layers BUNDLE       through ingrain_fs
 *   files memfd BUNDLE        the least that a read-only descriptor can cost: a memfd, filled and opened again
 *   files physfs ZIP
 *   files unpack BUNDLE       times one call of ingrain_unpack instead
 */

#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef WITH_PHYSFS
#include <physfs.h>
#endif

#include "common.h"
#include "ingrain_fs.h"

enum { MOST_PATHS = 100000 };

static char *paths[MOST_PATHS];
static unsigned char buffer[1 << 16];
static ingrain_fs *fs;

/* Each of these copies the file to the buffer, and returns its size. */

static size_t with_open(const char *path) {
    const int descriptor = open(path, O_RDONLY);
    const ssize_t size = read(descriptor, buffer, sizeof buffer);
    check(size > 0 && close(descriptor) == 0);
    return (size_t)size;
}

static size_t with_fopen(const char *path) {
    FILE *file = fopen(path, "rb");
    const size_t size = file ? fread(buffer, 1, sizeof buffer, file) : 0;
    check(size > 0 && fclose(file) == 0);
    return size;
}

static size_t with_layers(const char *path) {
    ingrain_fs_stream stream;
    size_t size;
    check(ingrain_fs_stream_open(fs, path, &stream) == INGRAIN_OK);
    check(ingrain_fs_stream_read(&stream, buffer, sizeof buffer, &size) == INGRAIN_OK);
    ingrain_fs_stream_close(&stream);
    return size;
}

static size_t with_memfd(const char *path) {
    const int memfd = memfd_create("", 0);
    ingrain_file file;
    char link[32];
    size_t size;
    check(ingrain_fs_open(fs, path, &file) == INGRAIN_OK && write(memfd, file.data, file.size) > 0);
    sprintf(link, "/proc/self/fd/%d", memfd);
    size = with_open(link);
    close(memfd);
    return size;
}

#ifdef WITH_PHYSFS
static size_t with_physfs(const char *path) {
    PHYSFS_File *file = PHYSFS_openRead(path);
    const PHYSFS_sint64 size = file ? PHYSFS_readBytes(file, buffer, sizeof buffer) : 0;
    check(size > 0 && PHYSFS_close(file));
    return (size_t)size;
}
#endif

static void unpack(const char *path) {
    const int descriptor = open(path, O_RDONLY);
    const size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
    const void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    ingrain_bundle bundle;
    double start;
    check(ingrain_from_memory(bytes, size, NULL, &bundle) == INGRAIN_OK);
    start = now();
    check(ingrain_unpack(&bundle, "bench", (char *)buffer, sizeof buffer) == INGRAIN_OK);
    printf("%.9f 0\n", now() - start);
}

int main(int argc, char **argv) {
    size_t (*read_file)(const char *) = NULL, count = 0, sum = 0;
    char line[4096];
    double start;
    int is_folder;
    check(argc == 3);
    if (strcmp(argv[1], "unpack") == 0) return unpack(argv[2]), 0;
    is_folder = strstr(argv[1], "open") != NULL;
    while (count < MOST_PATHS && scanf("%4095s", line) == 1) {
        char *path = paths[count++] = malloc(strlen(argv[2]) + strlen(line) + 2);
        sprintf(path, "%s%s%s", is_folder ? argv[2] : "", is_folder ? "/" : "", line);
    }

    /* Mounting is part of the job. */
    start = now();
    if (is_folder) read_file = strcmp(argv[1], "open") == 0 ? with_open : with_fopen;
    if (strcmp(argv[1], "layers") == 0 || strcmp(argv[1], "memfd") == 0) {
        check(ingrain_fs_add_path(fs = ingrain_fs_new(), "", argv[2], NULL) == INGRAIN_OK);
        read_file = *argv[1] == 'l' ? with_layers : with_memfd;
    }
#ifdef WITH_PHYSFS
    if (strcmp(argv[1], "physfs") == 0) {
        check(PHYSFS_init(argv[0]) && PHYSFS_mount(argv[2], NULL, 0));
        read_file = with_physfs;
    }
#endif
    check(read_file != NULL);
    for (size_t number = 0; number < count; number++) {
        const size_t size = read_file(paths[number]);
        sum += size + buffer[size - 1];
    }
    printf("%.9f %zu\n", now() - start, sum);
}
