#include <stdio.h>
#include "key.h"
#include "other.h"

int main(void) { return printf("%s %s %d", key, other, (int)((size_t)key % 256)) < 0; }
