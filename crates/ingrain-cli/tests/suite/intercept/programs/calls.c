/* usage: calls SEED FOLDER. Makes seeded calls on paths in and around FOLDER, and prints what each gave.
 * It prints the same whether the folder is real or intercepted. */

#include "seeded.h"

#include <glob.h>
#include <sys/mman.h>

static void make_path(char *path, int has_wildcards) {
    static const char *const names[] = {"a",   "sub",  "sub",    "deep", "b",  "empty", "tool", "loose",
                                        "own", "link", "absent", "data", ".",  "..",    "",     ".dot",
                                        "*",   "*",    "s?b",    "[ab]", ".*", "\\a"};
    const char *const starts[] = {mount_path, mount_path, mount_path, mounted, ".", "sub", "..", "a"};
    size_t parts = below(4);
    strcpy(path, PICK(starts));
    while (parts-- > 0) strcat(strcat(path, "/"), names[below(COUNT(names) - (has_wildcards ? 0 : 6))]);
    if (below(200) == 0) sprintf(path + strlen(path), "/%0300d", 0);
}

static void show_stat(const struct stat *found) {
    if (S_ISREG(found->st_mode))
        printf(" file %ld %d", (long)found->st_size, !!(found->st_mode & S_IXUSR));
    else
        printf(S_ISDIR(found->st_mode) ? " folder" : " other");
}

static void show_descriptor(int descriptor, int at, const char *path) {
    struct stat opened, named;
    char bytes[9] = "";
    void *mapped;
    CHECK(!fstat(descriptor, &opened) && !fstatat(at, path, &named, 0));
    CHECK(opened.st_ino == named.st_ino && opened.st_dev == named.st_dev && opened.st_mode == named.st_mode);
    CHECK(opened.st_mtime == named.st_mtime && opened.st_nlink > 0);
    show_stat(&opened);
    printf(" number %d flags %x %x", descriptor, fcntl(descriptor, F_GETFD),
           fcntl(descriptor, F_GETFL) & (O_ACCMODE | O_NONBLOCK));
    if (outcome("read", read(descriptor, bytes, 8) >= 0)) printf(" '%s'", bytes);
    outcome("write", write(descriptor, "x", 1) >= 0);
    mapped = mmap(NULL, 1, PROT_READ, MAP_SHARED, descriptor, 0);
    if (outcome("mmap", mapped != MAP_FAILED) && opened.st_size > 0) printf(" %c", *(char *)mapped);
    if (mapped != MAP_FAILED) munmap(mapped, 1);
    outcome("mmap to write", mmap(NULL, 1, PROT_WRITE, MAP_SHARED, descriptor, 0) != MAP_FAILED);
}

static void try_open(const char *path) {
    static const int choices[] = {0, 0, O_CLOEXEC, O_DIRECTORY, O_NONBLOCK, O_PATH, O_PATH | O_DIRECTORY};
    const int flags = PICK(choices), at = below(2) ? folder : AT_FDCWD;
    const int descriptor = at == AT_FDCWD ? open(path, flags) : openat(at, path, flags);
    if (!outcome("open", descriptor >= 0)) return;
    show_descriptor(descriptor, at, path);
    close(descriptor);
}

static void try_fopen(const char *path) {
    FILE *file = below(2) ? fopen(path, "rb") : freopen(path, "re", fopen("/dev/null", "r"));
    if (!outcome("fopen", file != NULL)) return;
    printf(" %d", fgetc(file));
    outcome("fgetc", !ferror(file));
    outcome("fputc", fputc('x', file) != EOF ? 1 : (errno = 1, 0));
    fclose(file);
}

static void try_stat(const char *path) {
    struct stat found;
    if (outcome("stat", !stat(path, &found))) show_stat(&found);
    if (outcome("lstat", !lstat(path, &found))) show_stat(&found);
    if (outcome("fstatat", !fstatat(folder, path, &found, 0))) show_stat(&found);
#ifdef STATX_SIZE
    struct statx more = {0}; /* MemorySanitizer does not know the call. */
    if (outcome("statx", !statx(folder, path, 0, STATX_BASIC_STATS, &more)))
        CHECK(more.stx_ino == found.st_ino && more.stx_mode == found.st_mode && (off_t)more.stx_size == found.st_size);
#endif
}

static void try_access(const char *path) {
    static const int modes[] = {F_OK, R_OK, X_OK, R_OK | X_OK, 64};
    outcome("access", !access(path, PICK(modes)));
    outcome("faccessat", !faccessat(folder, path, PICK(modes), 0));
    outcome("eaccess", !eaccess(path, R_OK));
}

static int compare_names(const void *left, const void *right) {
    return strcmp((const char *)left, (const char *)right);
}

static void try_opendir(const char *path) {
    char names[40][300], second[300] = "";
    const int descriptor = below(2) ? openat(folder, path, O_DIRECTORY) : -2;
    DIR *dir = descriptor == -2 ? opendir(path) : descriptor < 0 ? NULL : fdopendir(descriptor);
    const struct dirent *entry;
    size_t count = 0, at;
    long position = 0;
    if (!outcome("opendir", dir != NULL)) return;
    readdir(dir);
    rewinddir(dir);
    for (errno = 0; (entry = readdir(dir)); count++) {
        struct stat found;
        CHECK(count < COUNT(names) && !fstatat(dirfd(dir), entry->d_name, &found, AT_SYMLINK_NOFOLLOW));
        CHECK(entry->d_name[0] == '.' || found.st_ino == entry->d_ino);
        sprintf(names[count], "%s=%d", entry->d_name, entry->d_type);
        if (count == 1) strcpy(second, entry->d_name);
        if (count == 0) position = telldir(dir);
    }
    CHECK(errno == 0);
    seekdir(dir, position);
    CHECK(!strcmp(readdir(dir)->d_name, second) && !closedir(dir));
    qsort(names, count, sizeof *names, compare_names);
    for (at = 0; at < count; at++) printf(" %s", names[at]);
}

static int is_visible(const struct dirent *entry) { return entry->d_name[0] != '.'; }

static void try_scandir(const char *path) {
    struct dirent **entries;
    const int count = scandir(path, &entries, below(2) ? is_visible : NULL, alphasort);
    if (!outcome("scandir", count >= 0)) return;
    for (int at = 0; at < count; at++) {
        printf(" %s", entries[at]->d_name);
        free(entries[at]);
    }
    free(entries);
}

__attribute__((weak)) void __sanitizer_print_stack_trace(void);

static void try_glob(const char *path) {
    static const int choices[] = {0, GLOB_MARK, GLOB_NOCHECK, GLOB_NOESCAPE, GLOB_DOOFFS};
    /* A sanitizer's own glob crashes on the last. */
    const int flags = choices[below(COUNT(choices) - (&__sanitizer_print_stack_trace != NULL))];
    char pattern[PATH_MAX];
    glob_t found = {.gl_offs = 2};
    make_path(pattern, 1);
    printf(" glob %s %d %d", pattern, flags, glob(pattern, flags, NULL, &found));
    printf(" %d", glob(path, flags | GLOB_APPEND, NULL, &found));
    for (size_t at = 0; at < found.gl_pathc; at++) printf(" %s", found.gl_pathv[found.gl_offs + at]);
    globfree(&found);
}

static void try_names(const char *path) {
    char buffer[PATH_MAX], *allocated = realpath(path, NULL);
    volatile size_t capacity = sizeof buffer;
    if (outcome("realpath", allocated != NULL))
        CHECK(!strcmp(realpath(path, buffer), allocated) && printf(" %s", buffer));
    free(allocated);
    outcome("readlink", readlink(path, buffer, capacity) >= 0);
    outcome("readlinkat", readlinkat(folder, path, buffer, capacity) >= 0);
}

static int is_under(const char *path, const char *top) { return !strncmp(path, top, strlen(top)); }

/* The walk stays near the folder. A relative mount would follow it anywhere else, as a real folder does not. */
static void try_chdir(const char *path) {
    char here[PATH_MAX];
    volatile size_t capacity = sizeof here;
    if (!outcome("chdir", below(3) || folder == AT_FDCWD ? !chdir(path) : !fchdir(folder))) return;
    CHECK(getcwd(here, capacity) && printf(" %s", here) && !getcwd(here, capacity / 2048) && errno == ERANGE);
    CHECK(getcwd(here, capacity));
    if (!is_under(here, *mount_path == '/' ? start : mounted) || below(3) == 0) CHECK(!chdir(start));
}

static void try_another_folder(const char *path) {
    char resolved[PATH_MAX];
    const int opened = open(path, O_DIRECTORY);
    if (!outcome("open folder", opened >= 0)) return;
    if (realpath(path, resolved) && is_under(resolved, start)) {
        if (folder != AT_FDCWD) close(folder);
        folder = below(2) ? dup(opened) : below(2) ? dup2(opened, 50) : fcntl(opened, F_DUPFD_CLOEXEC, 20);
    }
    close(opened);
}

/* Only calls that fail alike on a folder that can be written to. */
static void try_making(const char *path) {
    struct stat found;
    if (stat(path, &found)) return;
    outcome("mkdir", !mkdir(path, 0777) || errno == EEXIST);
    outcome("create", open(path, O_WRONLY | O_CREAT | O_EXCL, 0666) >= 0);
    if (S_ISDIR(found.st_mode)) outcome("write to folder", open(path, O_WRONLY) >= 0 || fopen(path, "a"));
}

int main(int count, char **arguments) {
    static void (*const calls[])(const char *) = {try_open,   try_open,    try_fopen,          try_stat,
                                                  try_access, try_opendir, try_scandir,        try_glob,
                                                  try_names,  try_chdir,   try_another_folder, try_making};
    read_arguments(count, arguments);
    for (int step = 0; step < 4000; step++) {
        char path[PATH_MAX];
        make_path(path, 0);
        printf("%s", path);
        /* Making a packed folder puts it on the disk, so that comes last. */
        calls[below(COUNT(calls) - (step < 3500))](path);
        puts("");
    }
    return 0;
}
