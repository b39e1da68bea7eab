__attribute__((section("mine"), used)) const char bytes[4] = "old";
const char *volatile fuses[] = {"FUSE_1:0", "FUSE_2:0"};

int main(void) { return 0; }
