/* Helpers of the benchmark's C programs. */
#include <stdlib.h>
#include <time.h>

static inline void check(int condition) {
    if (!condition) abort();
}

/* In seconds. */
static inline double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}
