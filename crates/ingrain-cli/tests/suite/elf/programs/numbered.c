int fNUMBER(void) { return NUMBER; }
