#include "five.h"

char copy[sizeof five];

int main(void) { return sizeof copy != 5; }
