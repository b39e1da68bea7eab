/* A library for a module to call. */
int value(void) { return VALUE; }
