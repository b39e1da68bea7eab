#include <stdio.h>
#include "data.h"

int main(void) {
    extern const char __start_mine[], __stop_mine[];
    used[0] = 'n';
    fputs((char *)used, stdout);
    fwrite(__start_mine, 1, __stop_mine - __start_mine, stdout);
}
