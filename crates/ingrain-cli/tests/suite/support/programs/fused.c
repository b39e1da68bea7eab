const volatile char fuse[] = "FUSE_OF_THE_TEST:0";

int main(void) { return fuse[sizeof fuse - 2] == '0'; }
