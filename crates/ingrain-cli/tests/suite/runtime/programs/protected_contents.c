#include <assert.h>
#include <stdio.h>
#include "assets.h"

int main(void) {
    extern int mprotect(const void *, size_t, int);
    ingrain_file file;
    ingrain_listing listing;
    ingrain_entry entry;
    assert(!ingrain_find(assets, "big", &file) && !mprotect(file.data, file.size + 1, 0));
    assert(!ingrain_find(assets, "big", &file) && !ingrain_list(assets, "", &listing));
    while (!ingrain_next(&listing, &entry)) printf("%zu ", entry.file.size);
}
