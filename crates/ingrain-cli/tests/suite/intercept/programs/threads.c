#include "common.h"

#include <dlfcn.h>
#include <pthread.h>

extern int seen;

static void *work(void *forks) {
    for (int round = 0; round < 200; round++) {
        DIR *dir = opendir("/opt/no such/sub");
        int status, child = forks && round % 10 == 0 ? fork() : -1;
        CHECK(dir && !faccessat(dirfd(dir), "deep/a", R_OK, 0) && first("/opt/no such/b") == 'b' && !closedir(dir));
        CHECK(first("/opt/no such/large") == 0);
        if (child == 0) _exit(0);
        CHECK(child < 0 || (waitpid(child, &status, 0) == child && status == 0));
    }
    return NULL;
}

int main(void) {
    pthread_t threads[4];
    CHECK(seen == 'a' && *(int *)dlsym(dlopen("./plugin.so", RTLD_NOW), "seen") == 'a');
    for (int at = 0; at < 4; at++) CHECK(!pthread_create(&threads[at], NULL, work, at % 2 ? &seen : NULL));
    for (int at = 0; at < 4; at++) pthread_join(threads[at], NULL);
    return 0;
}
