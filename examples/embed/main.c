#include <stdio.h>

#include "greeting_txt.h"

int main(void) {
    fwrite(greeting_txt, 1, greeting_txt_size, stdout);
    printf("That was %zu bytes, and no file was opened.\n", greeting_txt_size);
    return 0;
}
