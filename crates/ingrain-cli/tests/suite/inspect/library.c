int theirs[9];
int call(int n) { return n; }
