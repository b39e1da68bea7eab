#include <stddef.h>

extern const unsigned char *pointer;
#define text pointer
#define text_size 4
