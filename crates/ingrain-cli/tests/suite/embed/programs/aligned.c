#include "data.h"

int main(void) {
    volatile size_t b = (size_t)b_bin, c = (size_t)c_bin;
    return b % 4096 || c % 64;
}
