#include "fixed.h"
#include "updatable.h"
#include "w.h"

static int print_every_kind(size_t alignment) {
    PRINT(a);
    PRINT(b);
    PRINT(c);
    PRINT(d);
    PRINT(e);
    PRINT(page);
    ALIGNED(c, 16);
    ALIGNED(page, alignment);
    PRINT(w);
    *(volatile unsigned char *)w = 1;
    PRINT(Later);
    PRINT(last);
    PRINT(big);
    ALIGNED(Later, alignment);
    return 0;
}
