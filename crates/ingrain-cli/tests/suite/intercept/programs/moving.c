/* The tree lies at the relative path AT. */

#include "common.h"

#include <signal.h>

static void follows(void) {
    char *before = realpath(AT "/a", NULL);
    CHECK(first(AT "/a") == 'a' && !chdir("elsewhere/below") && first(AT "/a") == 'a' && first(before) == 'a');
    CHECK(!chdir(AT "/sub") && first("a") == 's' && first("../b") == 'b' && first(realpath("a", NULL)) == 's');
    CHECK(strstr(getcwd(NULL, 0), "/elsewhere/") && first("tool") == -1);
}

static void outlives(void) {
    char *path;
    int folder, parent = getpid();
    CHECK(!system("mv ../start ../renamed") && first(AT "/a") == 'a');
    CHECK(!chdir("../one") && (path = realpath(AT "/a", NULL)) && (folder = open(AT, O_DIRECTORY)) >= 0);
    CHECK(!chdir("../two") && first(AT "/b") == 'b' && first(path) == 'a' && openat(folder, "a", O_RDONLY) >= 0);
    if (fork()) return;
    while (!kill(parent, 0)) usleep(1000);
    CHECK(!fchdir(folder) && putchar(first("b")));
}

static void leads_nowhere(void) {
    static const char *const paths[] = {".", "..", "../..", "../../../etc", "../../../../../../../../etc"};
    const int folder = open(AT "/sub", O_DIRECTORY);
    CHECK(folder >= 0 && !chdir(AT "/sub/deep"));
    for (size_t at = 0; at < sizeof paths / sizeof *paths; at++)
        CHECK(syscall(SYS_faccessat, AT_FDCWD, paths[at], F_OK) && syscall(SYS_faccessat, folder, paths[at], F_OK));
    FAILS(wait(NULL), ECHILD);
}

static void after_vfork(void) {
    static const char *const folders[] = {"/", "deep", ".."};
    CHECK(!chdir(AT "/sub"));
    for (volatile size_t at = 0; at < 3; at++) {
        int status;
        if (vfork() == 0) _exit(chdir(folders[at]));
        CHECK(wait(&status) > 0 && status == 0 && size_of("a") == 1500);
    }
}

int main(int count, char **arguments) {
    SCENE(follows);
    SCENE(outlives);
    SCENE(leads_nowhere);
    SCENE(after_vfork);
    return 2;
}
