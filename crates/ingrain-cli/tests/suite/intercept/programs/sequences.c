/* usage: sequences SEED FOLDER. Makes seeded calls that follow links, walk trees, make and change files and start
 * programs, and prints what each gave. It prints the same whether FOLDER is real or intercepted.
 *
 * Only names that start with "new" are removed. The others are written to only if FOLDER is relative. */

#include "seeded.h"

#include <ftw.h>
#include <glob.h>
#include <spawn.h>
#include <sys/inotify.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#ifdef __GLIBC__
#include <fts.h>
#endif

static void append_name(char *path, const char *name) { strcat(strcat(path, "/"), name); }

static void make_folder_path(char *path) {
    static const char *const folders[] = {".",       "sub",    "sub/deep",   "void",   "sub/void", "to_sub",
                                          "to_deep", "sub/up", "to_deep/..", "sub/..", "newdir",   "sub/up/to_void"};
    const char *const starts[] = {mount_path, mount_path, mounted, "."};
    strcpy(path, PICK(starts));
    if (below(4)) append_name(path, PICK(folders));
}

static void make_new_path(char *path) {
    static const char *const names[] = {"new1", "new2", "newdir", "newlink"};
    make_folder_path(path);
    append_name(path, PICK(names));
}

static void make_path(char *path) {
    static const char *const names[] = {"a",    "a",    "b",      "large", "tool", "to_a",    "chain",  "back",
                                        "new1", "new2", "absent", "sub",   "void", "newlink", "to_sub", "to_tool"};
    static const char *const endings[] = {"", ".", "..", "a"};
    make_folder_path(path);
    if (below(4)) append_name(path, PICK(names));
    if (below(8) == 0) append_name(path, PICK(endings));
}

/* A folder's size depends on the file system. */
static const char *described(const struct stat *found) {
    static char text[64];
    sprintf(text, "%o/%ld", found->st_mode & (S_IFMT | S_IXUSR), S_ISDIR(found->st_mode) ? 0 : (long)found->st_size);
    return text;
}

/* What a listing or walk met, whose order is the file system's own. */
static char met[4000][400];
static size_t met_count;

static int compare_texts(const void *left, const void *right) { return strcmp(left, right); }

static void show_met(void) {
    qsort(met, met_count, sizeof *met, compare_texts);
    for (size_t at = 0; at < met_count; at++) printf(" %s", met[at]);
    met_count = 0;
}

#define MEET(...) (CHECK(met_count < COUNT(met)), CHECK(snprintf(met[met_count++], sizeof *met, __VA_ARGS__) > 0))

static void try_stat(const char *path) {
    char buffer[PATH_MAX] = "";
    struct stat found;
    if (outcome("stat", !stat(path, &found))) printf(" %s", described(&found));
    if (outcome("lstat", !fstatat(folder, path, &found, AT_SYMLINK_NOFOLLOW))) printf(" %s", described(&found));
    if (outcome("readlink", readlinkat(folder, path, buffer, sizeof buffer) >= 0)) printf(" %s", buffer);
    if (outcome("realpath", realpath(path, buffer) != NULL)) printf(" %s", buffer);
    outcome("access", !access(path, X_OK));
}

/* The reads are direct system calls, so the descriptor must be real. */
static void try_open(const char *path) {
    static const int choices[] = {0, 0, O_NOFOLLOW, O_DIRECTORY, O_DIRECTORY | O_NOFOLLOW, O_PATH | O_NOFOLLOW};
    const int flags = PICK(choices), descriptor = openat(below(2) ? folder : AT_FDCWD, path, flags);
    char bytes[9] = "", link[64], name[PATH_MAX] = "";
    struct stat found;
    printf(" flags %o", flags);
    if (!outcome("open", descriptor >= 0)) return;
    CHECK(!fstat(descriptor, &found));
    printf(" %d %s", descriptor, described(&found));
    if (outcome("read", syscall(SYS_read, descriptor, bytes, 8) >= 0)) printf(" '%.3s'", bytes);
    if (S_ISREG(found.st_mode)) printf(" %ld", (long)lseek(descriptor, 0, SEEK_END));
    sprintf(link, "/proc/self/fd/%d", descriptor);
    if (outcome("name", readlink(link, name, sizeof name) > 0)) printf(" %s", name);
    close(descriptor);
}

static void try_listing(const char *path) {
    DIR *dir = opendir(path);
    const struct dirent *entry;
    char pattern[PATH_MAX];
    glob_t found;
    if (!outcome("opendir", dir != NULL)) return;
    while ((entry = readdir(dir))) MEET("%s=%d", entry->d_name, entry->d_type);
    closedir(dir);
    append_name(strcpy(pattern, path), below(2) ? "*/" : "*/[at]*");
    if (glob(pattern, GLOB_MARK, NULL, &found) == 0) {
        for (size_t at = 0; at < found.gl_pathc; at++) MEET("%s", found.gl_pathv[at]);
        globfree(&found);
    }
    show_met();
}

static int is_under(const char *path, const char *top) { return !strncmp(path, top, strlen(top)); }

static int walk_flags;

static int visit(const char *path, const struct stat *found, int type, struct FTW *at) {
    struct stat again;
    if (!(walk_flags & FTW_PHYS)) return met_count += type == FTW_D || type == FTW_DP, 0;
    CHECK(!lstat(walk_flags & FTW_CHDIR ? path + at->base : path, &again) || at->level == 0);
    MEET("%s=%d,%d,%d,%s", path, type, at->base, at->level, described(found));
    return 0;
}

/* A walk that follows links takes whichever way to a folder it meets first, so only its count of folders is fixed. */
static void try_nftw(const char *path) {
    static const int choices[] = {FTW_PHYS, FTW_PHYS | FTW_DEPTH, FTW_PHYS | FTW_CHDIR, 0};
    walk_flags = PICK(choices);
#ifndef __GLIBC__
    walk_flags = (walk_flags | FTW_PHYS) & ~FTW_CHDIR;
#endif
    printf(" flags %d", walk_flags);
    if (!outcome("nftw", !nftw(path, visit, 8, walk_flags))) met_count = 0;
    if (!(walk_flags & FTW_PHYS)) printf(" %zu", met_count), met_count = 0;
    show_met();
}

#ifdef __GLIBC__
static int by_name(const FTSENT **left, const FTSENT **right) { return strcmp((*left)->fts_name, (*right)->fts_name); }

static void try_fts(const char *path) {
    static const int choices[] = {FTS_PHYSICAL, FTS_PHYSICAL | FTS_NOCHDIR, FTS_PHYSICAL | FTS_COMFOLLOW, FTS_LOGICAL};
    const int flags = PICK(choices);
    char *const roots[] = {(char *)path, NULL};
    FTS *walk;
    FTSENT *entry;
    struct stat again;
    /* glibc drops such a slash only in some of its answers. */
    if (path[strlen(path) - 1] == '/') return;
    printf(" fts %d", flags);
    CHECK((walk = fts_open(roots, flags, by_name)) != NULL);
    while ((entry = fts_read(walk))) {
        printf(" %s=%d,%d,%d", entry->fts_path, entry->fts_info, entry->fts_level, entry->fts_errno);
        if (entry->fts_info == FTS_F) CHECK(!stat(entry->fts_accpath, &again) && printf(",%s", described(&again)));
        if (entry->fts_info == FTS_D && below(6) == 0) fts_set(walk, entry, FTS_SKIP);
    }
    CHECK(!fts_close(walk));
}
#else
#define try_fts try_nftw
#endif

/* Some file systems have no attributes, and others give every file a label. */
static void try_volume(const char *path) {
    const int watcher = inotify_init();
    char buffer[1000];
    struct statfs volume;
    struct statvfs portable;
    outcome("getxattr", getxattr(path, "user.a", buffer, sizeof buffer) < 0 && (errno == ENODATA || errno == ENOTSUP));
    outcome("llistxattr", llistxattr(path, buffer, sizeof buffer) >= 0);
    outcome("statfs", !statfs(path, &volume));
    if (outcome("statvfs", !statvfs(path, &portable))) printf(" %lu", portable.f_namemax);
#ifdef __GLIBC__ /* musl answers without a look at the path. */
    if (outcome("pathconf", pathconf(path, _PC_NAME_MAX) > 0)) printf(" %ld", pathconf(path, _PC_NAME_MAX));
#endif
    outcome("inotify", inotify_add_watch(watcher, path, IN_MODIFY) >= 0);
    close(watcher);
}

/* The script's shell is the host's, which cannot be in a folder that only the bundle has. */
static void try_start(const char *path) {
    char *const arguments[] = {"tool", "argument", NULL};
    int status;
    pid_t child;
    CHECK(!fflush(stdout) && !chdir(start));
    if (below(2)) {
        errno = posix_spawn(&child, path, NULL, NULL, arguments, environ);
        if (errno) return (void)outcome("spawn", 0);
    } else if ((child = fork()) == 0) {
        execv(path, arguments);
        _exit(errno);
    }
    CHECK(waitpid(child, &status, 0) == child && printf(" status %d", WEXITSTATUS(status)));
}

/* A relative mount would follow the walk to any folder outside it, as a real folder does not. */
static void try_chdir(const char *path) {
    char here[PATH_MAX];
    if (!outcome("chdir", !chdir(path))) return;
    CHECK(getcwd(here, sizeof here) && printf(" %s", here));
    if (!is_under(here, mounted) || below(3) == 0) return CHECK(!chdir(start));
    if (below(2)) return;
    if (folder != AT_FDCWD) close(folder);
    CHECK((folder = open(".", O_DIRECTORY | O_CLOEXEC)) >= 0);
}

static void try_making(const char *path) {
    static const char *const targets[] = {"a", "sub", "../a", "absent", "to_deep", "new1"};
    char made[PATH_MAX], other[PATH_MAX];
    struct stat found;
    int descriptor;
    make_new_path(made);
    make_new_path(other);
    printf(" %s %s", made, other);
    switch (below(8)) {
    case 0: outcome("mkdir", !mkdirat(folder, made, 0777)); break;
    case 1: outcome("symlink", !symlink(PICK(targets), made)); break;
    case 2: outcome("unlink", !unlinkat(folder, made, 0)); break;
    /* The working folder and the descriptor's may be among the new folders, so those stay. */
    case 3:
        if (lstat(made, &found) || !S_ISDIR(found.st_mode)) outcome("rename", !rename(made, other));
        break;
    case 4: outcome("link", !link(made, other)); break;
    case 5:
        append_name(strcpy(made, path), "newXXXXXX");
        if (outcome("mkstemp", (descriptor = mkstemp(made)) >= 0)) CHECK(!close(descriptor) && !unlink(made));
        break;
    case 6:
        append_name(strcpy(made, path), "newXXXXXX");
        if (outcome("mkdtemp", mkdtemp(made) != NULL)) CHECK(!rmdir(made));
        break;
    default:
        descriptor = open(made, O_WRONLY | O_CREAT | O_APPEND | (below(2) ? O_EXCL : O_NOFOLLOW), 0666);
        if (outcome("create", descriptor >= 0)) CHECK(write(descriptor, "new", 3) == 3 && !close(descriptor));
    }
}

/* The script stays as it is, since packed code wins over the disk's. */
static void try_writing(const char *path) {
    static const char *const modes[] = {"a", "r+", "w", "a+"};
    char real[PATH_MAX];
    FILE *file;
    if (*mount_path == '/' || (realpath(path, real) && strstr(real, "/tool")) || strstr(path, "tool")) return;
    if (below(4) == 0) return (void)outcome("truncate", !truncate(path, 2));
    /* Any other name would be made where a later call expects a folder. */
    if (access(path, F_OK) && errno == ENOENT) return;
    if (outcome("fopen", (file = fopen(path, PICK(modes))) != NULL)) CHECK(fputs("W", file) >= 0 && !fclose(file));
}

int main(int count, char **arguments) {
    static void (*const calls[])(const char *) = {try_stat,   try_stat,   try_open,   try_open,  try_listing,
                                                  try_nftw,   try_fts,    try_volume, try_start, try_chdir,
                                                  try_making, try_making, try_writing};
    read_arguments(count, arguments);
    for (int step = 0; step < 1500; step++) {
        char path[PATH_MAX];
        make_path(path);
        printf("%s", path);
        /* At first nothing is changed, so that the disk has none of the folders. */
        calls[below(COUNT(calls) - (step < 700 ? 3 : 0))](path);
        puts("");
    }
    return 0;
}
