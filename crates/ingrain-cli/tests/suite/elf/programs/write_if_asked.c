#include "data.h"

int main(int argc, char **argv) {
    if (argc > 1 && argv[1][0]) *(volatile char *)a = 1;
    return 0;
}
