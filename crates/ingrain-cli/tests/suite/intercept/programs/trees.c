/* Prints what walks and questions about the tree at AT give. The disk lists a folder in any order, so sort the lines. */

#include "common.h"

#include <ftw.h>
#include <sys/inotify.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#if __has_include(<fts.h>)
#include <fts.h>
#endif

static int walk_flags;

static int visit(const char *path, const struct stat *found, int type, struct FTW *position) {
    char here[PATH_MAX];
    printf("nftw %d %s %d %d %s %ld\n", walk_flags, path, type, position->level, getcwd(here, sizeof here),
           S_ISDIR(found->st_mode) ? position->base : (long)found->st_size);
#ifdef __GLIBC__
    if (walk_flags & FTW_ACTIONRETVAL && !strcmp(path + position->base, "deep")) return FTW_SKIP_SUBTREE;
#endif
    return 0;
}

static int visit_plainly(const char *path, const struct stat *found, int type) {
    return printf("ftw %s %d %d\n", path, type, S_ISREG(found->st_mode)) < 0;
}

#ifdef FTS_PHYSICAL
static int by_name(const FTSENT **left, const FTSENT **right) { return strcmp((*left)->fts_name, (*right)->fts_name); }

static void walk_by_fts(int options) {
    char *roots[] = {AT "/sub/", AT, AT "/absent", AT "/current", NULL};
    FTS *walk = fts_open(roots, options, by_name);
    FTSENT *entry;
    for (int step = 0; (entry = fts_read(walk)); step++) {
        printf("fts %d %03d %s %s %d %d\n", options, step, entry->fts_path, entry->fts_name, entry->fts_level,
               entry->fts_info);
        if (entry->fts_info == FTS_F) CHECK(first(entry->fts_accpath) >= 0 || size_of(entry->fts_accpath) == 0);
        if (!strcmp(entry->fts_name, "deep")) fts_set(walk, entry, FTS_SKIP);
        if (!strcmp(entry->fts_name, "current") && entry->fts_info == FTS_SL) fts_set(walk, entry, FTS_FOLLOW);
        if (!strcmp(entry->fts_name, "v2"))
            for (FTSENT *child = fts_children(walk, 0); child; child = child->fts_link) puts(child->fts_name);
    }
    CHECK(errno == 0 && !fts_close(walk));
}
#endif

static void walks(void) {
    static const int choices[] = {
        FTW_PHYS,
        FTW_PHYS | FTW_DEPTH,
        FTW_PHYS | FTW_MOUNT,
#ifdef __GLIBC__
        FTW_PHYS | FTW_CHDIR,
        FTW_PHYS | FTW_CHDIR | FTW_DEPTH,
        FTW_PHYS | FTW_ACTIONRETVAL,
#endif
    };
    for (size_t at = 0; at < sizeof choices / sizeof *choices; at++) SHOW(nftw(AT, visit, 8, walk_flags = choices[at]));
    SHOW(nftw(AT "/current", visit, 8, walk_flags = 0));
    SHOW(nftw(AT "/sub/", visit, 8, walk_flags = FTW_PHYS));
    SHOW(nftw(AT "/hollow/absent/..", visit, 8, FTW_PHYS | FTW_CHDIR));
    SHOW(nftw(AT "/absent", visit, 8, 0));
    SHOW(ftw(AT "/sub", visit_plainly, 8));
#ifdef FTS_PHYSICAL
    walk_by_fts(FTS_PHYSICAL);
    walk_by_fts(FTS_PHYSICAL | FTS_COMFOLLOW | FTS_SEEDOT | FTS_XDEV);
    walk_by_fts(FTS_LOGICAL);
#endif
}

static void show_path(const char *path) {
    char text[PATH_MAX] = "";
    struct stat found = {0}, target = {0};
    const int is_there = !lstat(path, &found), cause = stat(path, &target) ? errno : 0;
    printf("%s: %d %d %o %o %d", path, is_there, cause, found.st_mode >> 12, target.st_mode >> 12, first(path));
    if (readlink(path, text, sizeof text - 1) > 0) printf(" -> %s %ld", text, (long)found.st_size);
    printf(" %s", realpath(path, text) ? text : "none");
    printf(" %d\n", open(path, O_RDONLY | O_NOFOLLOW) < 0 ? errno : 0);
}

/* `door` is a link on the disk that leads into the tree. */
static void links(void) {
    static const char *const paths[] = {AT "/current",
                                        AT "/current/",
                                        AT "/current/tool",
                                        AT "/current/../settings",
                                        AT "/current/../../a",
                                        AT "/alias",
                                        AT "/alias/",
                                        AT "/alias/x",
                                        AT "/chain",
                                        AT "/v2/top/v2/top/b",
                                        AT "/hollow",
                                        AT "/hollow/.",
                                        AT "/hollow/inner",
                                        AT "/hollow/x",
                                        AT "/to-hollow/..",
                                        "door",
                                        "door/a",
                                        "door/../b",
                                        "door/absent",
                                        "door/../current/tool"};
    struct stat one, other;
    for (size_t at = 0; at < sizeof paths / sizeof *paths; at++) show_path(paths[at]);
    CHECK(!stat(AT "/alias", &one) && !stat(AT "/a", &other) && one.st_ino == other.st_ino);
    const int link = open(AT "/alias", O_PATH | O_NOFOLLOW);
    CHECK(!fstat(link, &one) && S_ISLNK(one.st_mode) && readlinkat(link, "", (char[2]){0}, 2) == 1);
    CHECK(!put(AT "/v2/bin/own", "w", ""));
    show_path(AT "/current/own/..");
    CHECK(!chdir(AT "/current") && puts(getcwd(NULL, 0)) >= 0 && first("../settings") == 'n');
}

static void questions(void) {
    char name[] = AT "/sub/XXXXXX", folder[] = AT "/v2/XXXXXX", here[] = "XXXXXX.c", link[40], text[PATH_MAX] = "";
    struct statvfs volume;
    struct statfs other;
    SHOW(syscall(SYS_statx, AT_FDCWD, AT "/a", 0, 0, (long[32]){0})); /* As libuv does. */
    SHOW(listxattr(AT "/a", NULL, 0));
    SHOW(llistxattr(AT "/absent", NULL, 0));
    CHECK(getxattr(AT "/sub", "user.none", NULL, 0) < 0 && errno != ENOENT);
    SHOW(statvfs(AT "/a", &volume));
    SHOW(statfs(AT "/a/b", &other));
    SHOW(statfs(AT "/sub", &other));
    printf("%lu %lx %ld\n", volume.f_bsize, (long)other.f_type, pathconf(AT "/sub", _PC_NAME_MAX));
    SHOW(inotify_add_watch(inotify_init(), AT "/a", IN_MODIFY));
    SHOW(inotify_add_watch(inotify_init(), AT "/sub", IN_MODIFY));
    SHOW(inotify_add_watch(inotify_init(), AT "/absent", IN_MODIFY));
    sprintf(link, "/proc/self/fd/%d", open(AT "/alias", O_RDONLY));
    CHECK(readlink(link, text, sizeof text - 1) > 0 && puts(text) >= 0);
    CHECK(mkstemp(name) >= 0 && !unlink(name) && mkdtemp(folder) && !rmdir(folder));
    CHECK(!chdir(AT "/hollow/inner") && mkstemps(here, 2) >= 0 && !unlink(here));
}

int main(int count, char **arguments) {
    SCENE(walks);
    SCENE(links);
    SCENE(questions);
    return 2;
}
