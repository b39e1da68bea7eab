#include <stdio.h>
#include "logo.h"

int print_theme(void);

int main(void) {
    printf("%s %s ", logo, icon);
    return print_theme();
}
