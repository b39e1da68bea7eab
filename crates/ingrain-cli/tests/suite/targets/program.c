/* Prints each kind of data, after checking what its header promises. The build chooses how to print:
 * with the C library, with the system calls WRITE and EXIT, or through the device in firmware.py. */
#include "assets.h"
#include "plain.h"
#include "section.h"
#include "updatable.h"

#if defined(WRITE)
long system_call(long a, long b, long c, long number);

static void print(const void *bytes, size_t size) { system_call(1, (long)bytes, (long)size, WRITE); }

static void finish(int status) { system_call(status, 0, 0, EXIT); }
#elif !__STDC_HOSTED__
static volatile size_t *const device = (volatile size_t *)0x40000000;

static void print(const void *bytes, size_t size) {
    device[0] = (size_t)bytes;
    device[1] = size;
}

static void finish(int status) { device[2] = (size_t)status; }
#else
#include <stdio.h>

static void print(const void *bytes, size_t size) { fwrite(bytes, 1, size, stdout); }
#endif

#if !__STDC_HOSTED__
/* Compilers call these to clear and copy structures, even with no C library. */
void *memset(void *to, int byte, size_t size) {
    volatile char *at = to;
    while (size--) *at++ = (char)byte;
    return to;
}

void *memcpy(void *to, const void *from, size_t size) {
    while (size--) ((volatile char *)to)[size] = ((const char *)from)[size];
    return to;
}

#ifdef __XTENSA__
/* This one's libgcc leaves multiplication to a ROM. */
unsigned long long __muldi3(unsigned long long a, unsigned long long b) {
    unsigned long long product = 0;
    for (; b; a <<= 1, b >>= 1) product += b & 1 ? a : 0;
    return product;
}
#endif
#endif

static int show(const unsigned char *volatile start, size_t size, size_t align) {
    print(start, size);
    return ((size_t)start & (align - 1)) != 0 || start[size] != 0;
}

static int show_file(const char *path) {
    ingrain_file file;
    return ingrain_find(assets, path, &file) != INGRAIN_OK || show(file.data, file.size, 16);
}

int main(void) {
    if (show(empty, empty_size, 16) || show(odd, odd_size, 16) || show(large, large_size, 256)) return 3;
    if (show(first, first_size, 16) || show(second, second_size, 16)) return 4;
    print(named, named_size);
    return show_file("a.txt") || show_file("sub/b.bin") ? 5 : 0;
}

#if !__STDC_HOSTED__
void start(void) {
    finish(main());
    for (;;) {
    }
}
#endif
