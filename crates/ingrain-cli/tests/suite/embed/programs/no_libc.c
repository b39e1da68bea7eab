#include "data.h"

int _start(void) { return f1[0]; }
