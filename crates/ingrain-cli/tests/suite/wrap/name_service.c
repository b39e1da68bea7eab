/* An NSS module that stands for one of another glibc: loading it ends the process. */
#include <stdlib.h>

__attribute__((constructor)) static void crash(void) { abort(); }
