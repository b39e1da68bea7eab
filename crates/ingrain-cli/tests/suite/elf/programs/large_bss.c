volatile char big[1 << 30];

__attribute__((constructor)) static void check(void) {
    if (big[0] || big[sizeof big - 1]++) __builtin_trap();
}
