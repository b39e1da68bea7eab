#include <stdio.h>
#include "gr__e__1_txt.h"
#include "old.h"

int print_shader(void), print_level(void);

int main(void) {
    printf("%s%s%s%s", gr__e__1_txt, second, _binary___plain_txt_start, late_spv);
    return print_shader() || print_level();
}
