#include "data.h"

int _start(void) { return a[0] + b[0]; }
