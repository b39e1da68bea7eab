int a(void), b(void);

int main(void) { return a() + b(); }
