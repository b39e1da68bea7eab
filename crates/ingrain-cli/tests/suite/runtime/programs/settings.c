#include <assert.h>
#include <stdio.h>
#include "assets.h"

int main(void) {
    assert(!ingrain_setting(assets, "alig") && !ingrain_setting(assets, "a=64"));
    fputs(ingrain_setting(assets, "align"), stdout);
}
