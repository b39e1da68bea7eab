int f1(void), f499(void);
int sum(void) { return f1() + f499(); }
