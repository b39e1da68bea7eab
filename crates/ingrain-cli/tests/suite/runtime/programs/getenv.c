#include <stdlib.h>

char *home(void) { return getenv("HOME"); }
