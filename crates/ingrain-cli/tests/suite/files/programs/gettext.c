#include <libintl.h>
#include <locale.h>
#include "assets.h"
#include "ingrain_fs.h"

int main(void) {
    ingrain_fs *fs = ingrain_fs_new();
    ingrain_fs_add_bundle(fs, "", assets);
#include "recipe.inc"

    fputs(gettext("Hello"), stdout);
}
