#include "data.h"

int _start(void) { return a[a_size - 1]; }
