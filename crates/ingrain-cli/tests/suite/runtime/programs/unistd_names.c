#include <stdbool.h>
#include <stdio.h>
#include "assets.h"

static bool pause, link, sleep, read, open, stat;

int main(void) {
    ingrain_file a, b;
    if (ingrain_open(assets, "tree", "a", &a) || ingrain_open(assets, "tree", "folder/b", &b)) return 1;
    printf("%c %s", a.data[499], (const char *)b.data);
    return pause || link || sleep || read || open || stat;
}
