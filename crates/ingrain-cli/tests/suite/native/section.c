/* Prints the section that its argument names, as postject's reader finds it. */
#include <mach-o/getsect.h>
#include <mach-o/ldsyms.h>
#include <stdio.h>

static const volatile char fuse[] = "POSTJECT_SENTINEL_fce680ab2cc467b6e072b8b5df1996b2:0";

int main(int count, char **arguments) {
    unsigned long size;
    const void *data;
    if (count != 2 || fuse[sizeof fuse - 2] != '1') return 3;
    data = getsectiondata(&_mh_execute_header, "__POSTJECT", arguments[1], &size);
    if (!data) return 4;
    fwrite(data, 1, size, stdout);
    return 0;
}
