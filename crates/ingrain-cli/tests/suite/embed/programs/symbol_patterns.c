#include <stdio.h>

extern const char start_of_a_txt[], end_of_a_txt[];
extern const size_t a_txt_len;

int main(void) { printf("%s %d %d", start_of_a_txt, (int)(end_of_a_txt - start_of_a_txt), (int)a_txt_len); }
