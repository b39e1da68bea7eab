#include <stdio.h>
#define SYMBOL(ending) _binary_sub_dir_gr____e_1_##ending
extern char SYMBOL(start)[], SYMBOL(end)[], SYMBOL(size)[];

int main(void) {
    fwrite(SYMBOL(start), 1, SYMBOL(end) - SYMBOL(start), stdout);
    printf("%p", SYMBOL(size));
}
