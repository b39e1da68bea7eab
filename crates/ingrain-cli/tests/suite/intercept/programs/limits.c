/* The tree lies at data, which is a link on the disk. */

#include "common.h"

#include <pthread.h>
#include <wchar.h>

static void *work(void *unused) {
    CHECK(rename("data/sub/../absent", "data/sub/../new") && first("data/a") == 'a');
    return unused;
}

int main(void) {
    char path[5000];
    struct rlimit limit = {300, 300};
    struct stat found;
    pthread_attr_t small;
    pthread_t thread;
    CHECK(realpath("data", path) && first(strcat(path, "/a")) == 'a');
    CHECK(!stat("data/a", &found) && found.st_mode == (S_IFREG | 0644));
    CHECK(fgetwc(fopen("data/a", "r,ccs=UTF-16LE")) == 0x6161);
    CHECK(!pthread_attr_init(&small) && !pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN + (32 << 10)));
    CHECK(!chdir(".") && !pthread_create(&thread, &small, work, NULL) && !pthread_join(thread, NULL));
    CHECK(!setrlimit(RLIMIT_FSIZE, &limit) && first("data/a") == 'a' && first("data/tool") == -1 && errno == EFBIG);
    return 0;
}
