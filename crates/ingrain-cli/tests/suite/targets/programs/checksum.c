/* The case fills in the names in capitals. */
#include "data.h"

int ENTRY(void) {
    unsigned sum = 0;
    for (size_t at = 0; at < file_size; at++) sum = sum * 31 + file[at];
    return sum != EXPECTED;
}
