#include <stdio.h>
#include "data.h"

__attribute__((retain, aligned(16))) const char constant[] = "placeholder\n";

int main(void) { printf("%s%s", constant, (const char *)a); }
