#include <stddef.h>

extern const unsigned char text[] __attribute__((visibility("hidden")));
#define text_size 4
