#include <stdio.h>
#include "a_b_txt.h"

int a_b_txt_end;

int main(void) {
    volatile size_t second = (size_t)a_b_txt_size;
    a_b_txt[0] = 'j';
    fwrite(a_b_txt, 1, sizeof a_b_txt, stdout);
    return second % 32;
}
