void start(void) {
    for (;;) {
    }
}
const unsigned description[64] = {0xabcd5432};
