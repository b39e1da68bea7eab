#include <stdio.h>

extern const char __start_mine[], __stop_mine[];

int main(void) {
    fwrite(__start_mine, 1, __stop_mine - __start_mine, stdout);
    return (size_t)__start_mine % 4096;
}
