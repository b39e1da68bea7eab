/* Reaches files in the ways that pass the program's own symbols by. binding.sh makes the libraries. */

#include "common.h"

#include <dlfcn.h>
#include <pthread.h>

typedef int (*path_taker)(const char *, int);

static void load_deeply(const char *path) {
    void *library = dlopen(path, RTLD_LAZY | RTLD_DEEPBIND);
    CHECK(library && !dlerror());
    printf("deep %d %d\n", ((path_taker)dlsym(library, "can_read"))(AT "/a", 0), *(int *)dlsym(library, "at_start"));
    CHECK(!dlclose(library));
}

static void *read_in_thread(void *result) {
    *(int *)result = first(AT "/a");
    return NULL;
}

int main(void) {
    void *library;
    char origin[PATH_MAX], program[PATH_MAX] = "";
    pthread_attr_t small;
    pthread_t thread;
    int byte = 0;

    load_deeply(AT "/deep.so");
    CHECK(!dlopen(AT "/deep.so", RTLD_LAZY | RTLD_NOLOAD));
    load_deeply("libdeep.so");
    load_deeply("./host/unbound.so");
    CHECK(!dlopen(AT "/absent.so", RTLD_NOW | RTLD_DEEPBIND) && strstr(dlerror(), "absent.so"));

    library = dlopen(AT "/deep.so", RTLD_NOW);
    CHECK(library && !dlinfo(library, RTLD_DI_ORIGIN, origin) && !strcmp(origin, AT));
    CHECK(((path_taker)dlsym(library, "has_next"))("getpid", 0) &&
          !((path_taker)dlsym(library, "has_next"))("has_next", 0));

    library = dlmopen(LM_ID_NEWLM, AT "/deep.so", RTLD_NOW);
    CHECK(!library || ((path_taker)dlsym(library, "can_read"))(AT "/a", 0));

    library = dlopen("./host/outer.so", RTLD_NOW);
    CHECK(library && dlsym(library, "outer"));
    printf("needs %d\n", ((int (*)(void))dlsym(library, "outer"))());

    CHECK(!pthread_attr_init(&small) && !pthread_attr_setstacksize(&small, (size_t)sysconf(_SC_THREAD_STACK_MIN)));
    CHECK(!pthread_create(&thread, &small, read_in_thread, &byte) && !pthread_join(thread, NULL) && byte == 'a');
    CHECK(!fsync(open(AT, O_RDONLY)));

    /* glibc knows the program's own folder only once it has had to expand $ORIGIN. */
    CHECK(!dlopen("$ORIGIN/absent.so", RTLD_NOW) && !dlinfo(dlopen(NULL, RTLD_NOW), RTLD_DI_ORIGIN, origin));
    CHECK(readlink("/proc/self/exe", program, sizeof program - 1) > 0);
    *strrchr(program, '/') = '\0';
    printf("own folder %d\n", !strcmp(origin, program));
    return 0;
}
