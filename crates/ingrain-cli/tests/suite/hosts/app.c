/* Prints the files of its bundle. With an argument, it then waits for the end of its input and prints them again. */
#include <stdio.h>

#include "assets.h"

volatile char fuse[] = "POSTJECT_SENTINEL_fce680ab2cc467b6e072b8b5df1996b2:0";

static void print_files(void) {
    ingrain_file file;
    for (size_t i = 0; ingrain_at(assets, i, &file) == INGRAIN_OK; i++) fwrite(file.data, 1, file.size, stdout);
    fflush(stdout);
}

int main(int count, char **arguments) {
    (void)arguments;
    print_files();
    if (count > 1) {
        while (getchar() != EOF) {
        }
        print_files();
    }
    return 0;
}
