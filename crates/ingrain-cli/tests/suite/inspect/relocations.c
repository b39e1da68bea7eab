extern int theirs[], call(int);
static int mine[4] = {1};
int zeros[99], *pointers[] = {&theirs[2], &mine[1], zeros};
int start(int n) { return call(mine[n]++) + theirs[n]; }
