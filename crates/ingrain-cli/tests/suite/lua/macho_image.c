/* The program that gets the sections. Its large .bss parts addresses from file offsets. */
char zeros[100000];
int value = 1;

int start(void) { return zeros[value]; }
