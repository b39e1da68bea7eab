#include "x.h"

int main(void) { return ++*(volatile unsigned char *)x != 'b'; }
