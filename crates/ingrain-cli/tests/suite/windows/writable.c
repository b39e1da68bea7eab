#include <stdio.h>
#include "word.h"

int main(void) {
    word[0] = 'j';
    printf("%s", word);
}
