int one(void), two(void), three(void), four(void), last(void);

int main(void) { return one() || two() || three() || four() || last(); }
