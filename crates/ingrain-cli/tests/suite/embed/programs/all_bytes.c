/* The case compiles this once as C and twice as C++, each time with another name for the function. */
#include "all.h"

int FUNCTION(void) {
    for (int at = 0; at < 256; at++)
        if (all[at] != at) return 0;
    return all_size == 256;
}
