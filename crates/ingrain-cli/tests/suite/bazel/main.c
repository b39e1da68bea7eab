/* Prints each packed file's path and size, and what the other targets hold. */
#include <stdio.h>

#include "game/assets.h"
#include "ingrain_fs.h"
#include "symbols.h"

size_t count_in_other_package(void);

int main(void) {
    ingrain_fs *fs = ingrain_fs_new();
    ingrain_fs_add_bundle(fs, "", assets);
    for (size_t i = 0; i < ingrain_count(assets); i++) {
        ingrain_file entry, file;
        ingrain_at(assets, i, &entry);
        if (ingrain_fs_open(fs, entry.path, &file) != INGRAIN_OK) return 1;
        printf("%s %d%s\n", entry.path, (int)file.size, entry.data ? "" : " compressed");
    }
    printf("%s %s%d\n", lone_txt, version, (int)count_in_other_package());
    return 0;
}
