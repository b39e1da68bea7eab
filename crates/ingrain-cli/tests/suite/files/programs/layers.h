/* Each program defines `check`, which starts with `assets` as the lowest layer of `fs`. */
#include <pthread.h>
#include <sys/resource.h>
#include "assets.h"
#include "../check.h"
#include "ingrain_fs.h"

ingrain_fs *fs;
ingrain_fs_info info;
ingrain_fs_listing listing;
ingrain_file file;

static void check(void);

int main(void) {
    fs = ingrain_fs_new();
    CHECK(!ingrain_fs_add_bundle(fs, "", assets));
    check();
    ingrain_fs_free(fs);
}
