#include <assert.h>
#include <stdio.h>
#include "assets.h"

int main(void) {
    const char *edits[] = {"echo 1 >tree/folder/b", "echo 22 >tree/folder/b", "rm tree/folder/b"};
    for (int n = 0; n < 3; n++) {
        ingrain_file file;
        assert(!system(edits[n]) && !ingrain_open(assets, "tree", "folder/b", &file) && !file.hash == (n < 2));
        fputs((const char *)file.data, stdout);
        ingrain_close(&file);
    }
}
