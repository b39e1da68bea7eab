#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                                                               \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s (errno %d)\n", __LINE__, #condition, errno), exit(1)))
