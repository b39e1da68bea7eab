#include <cstdio>
#include "huge.h"

int main() {
    try {
        throw huge_size;
    } catch (size_t size) {
        std::printf("%zu %s %s", size, huge_end - 4, small);
    }
}
