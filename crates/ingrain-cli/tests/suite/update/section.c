#include <stdio.h>

__attribute__((section("key"))) const volatile char text[4] = "old\n";

int main(void) {
    for (int at = 0; at < 4; at++) putchar(text[at]);
}
