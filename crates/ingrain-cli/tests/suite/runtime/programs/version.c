#include <assert.h>
#include <stdio.h>
#include "assets.h"

int main(void) { printf("%d.%d.%d", INGRAIN_VERSION / 10000, INGRAIN_VERSION / 100 % 100, INGRAIN_VERSION % 100); }
