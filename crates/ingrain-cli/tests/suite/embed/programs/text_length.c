#include <string.h>
#include "a.h"

int main(void) { return strlen((const char *)a) != 16 || strlen((const char *)b) != b_size; }
