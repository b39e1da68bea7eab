#include <stdlib.h>

int main(void) { return system("cat /proc/$PPID/maps"); }
