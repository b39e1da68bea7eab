#include <stdio.h>
#include "assets.h"

int main(void) { printf("%zu", ingrain_count(assets)); }
