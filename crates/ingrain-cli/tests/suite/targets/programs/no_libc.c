#include "file.h"

int _start(void) { return file[0]; }
