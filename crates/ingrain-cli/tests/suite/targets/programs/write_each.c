#include <stdio.h>
#include "data.h"

#define WRITE(start, size) fwrite(start, 1, size, stdout)

int main(void) {
    /* resources */
    return 0;
}
