#include <stdio.h>

int first(int), second(int), third(int);

int main(void) {
    for (int n = 0; n < 2; n++) printf("%d%d%d", first(n), second(n), third(n));
}
