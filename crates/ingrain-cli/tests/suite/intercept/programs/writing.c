/* The tree lies at share/data, under the working folder. */

#include "common.h"

#include <sys/xattr.h>
#include <utime.h>

static void refused(void) {
    FILE *file;
    FAILS(open("share/data/a", O_WRONLY), EROFS);
    FAILS(open("share/data/a", O_RDWR | O_CREAT, 0666), EROFS);
    FAILS(open("share/data/a", O_TRUNC), EROFS);
    FAILS(creat("share/data/a", 0666), EROFS);
    FAILS(access("share/data/a", W_OK), EROFS);
    FAILS(unlink("share/data/a"), EROFS);
    FAILS(remove("share/data/a"), EROFS);
    FAILS(rmdir("share/data/sub"), EROFS);
    FAILS(truncate("share/data/a", 0), EROFS);
    FAILS(chmod("share/data/a", 0777), EROFS);
    FAILS(utime("share/data/a", NULL), EROFS);
    FAILS(setxattr("share/data/a", "user.a", "a", 1, 0), EROFS);
    FAILS(rename("share/data/a", "moved"), EROFS);
    FAILS(rename("tree/b", "share/data/a"), EROFS);
    FAILS(put("share/data/a", "r+", ""), EROFS);
    FAILS(put("share/data/a", "a", ""), EROFS);
    CHECK((file = fopen("share/data/a", "r")) && write(fileno(file), "x", 1) == -1 && ftruncate(fileno(file), 0));
    FAILS(fchmod(open("share/data/a", O_RDONLY), 0), EROFS);
    FAILS(fsetxattr(open("share/data/a", O_RDONLY), "user.a", "a", 1, 0), EROFS);
    FAILS(put("share/data/absent/new", "w", ""), ENOENT);
    CHECK(system("test -e share"));

    CHECK(!access("share/data/sub", W_OK) && !put("share/data/sub/new", "w", "n"));
    CHECK(!chdir("share/data/sub/deep") && !mkdir("saves", 0777) && !rename("../new", "saves/one"));
    CHECK(first("saves/one") == 'n' && !chdir("saves") && first("../a") == 's');
    CHECK(!close(open("../../../gone", O_CREAT, 0666)) && !unlink("../../../gone"));
}

/* The disk has its own share/data/b. */
static void users_own(void) {
    CHECK(first("share/data/b") == 'm' && first("share/data/a") == 'a' && !access("share/data/a", W_OK));
    CHECK(!put("share/data/a", "a", "saved") && size_of("share/data/a") == 305 && first("share/data/a") == 'a');
    CHECK(!put("share/data/sub/a", "r+", "X") && size_of("share/data/sub/a") == 1500);
    CHECK(!put("share/data/sub/deep/a", "w", "Y") && size_of("share/data/sub/deep/a") == 1);
    CHECK(!truncate("share/data/tool", 2) && size_of("share/data/tool") == 2);
    CHECK(!put("draft", "w", "Z") && !rename("draft", "share/data/sub/b") && first("share/data/sub/b") == 'Z');
    FAILS(open("share/data/.dot", O_WRONLY | O_CREAT | O_EXCL, 0666), EEXIST);
    FAILS(unlink("share/data/.dot"), EROFS);
    FAILS(rename("share/data/.dot", "moved"), EROFS);
}

#define MAKES(call) CHECK((call) && !lstat("share/new", &found) && !system("rm -r share"))

static void on_the_way(void) {
    struct stat found;
    FAILS(put("share/other/new", "w", ""), ENOENT);
    CHECK(system("test -e share"));
    MAKES(!put("share/new", "w", ""));
    MAKES(creat("share/./new", 0666) >= 0);
    MAKES(!mkdir("share/new", 0777));
    MAKES(!symlink("data", "share/new"));
    MAKES(!put("draft", "w", "") && !rename("draft", "share/new"));
    MAKES(!mkfifo("share/new", 0666));
    CHECK(open("share/data", O_TMPFILE | O_RDWR, 0600) >= 0 || errno == EOPNOTSUPP);
    CHECK(!system("rm -r share") && !chdir("share") && !put("new", "w", "") && first("data/a") == 'a');
}

int main(int count, char **arguments) {
    SCENE(refused);
    SCENE(users_own);
    SCENE(on_the_way);
    return 2;
}
