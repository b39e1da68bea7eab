/* hold FILE SHARING: keeps FILE open until its input ends. SHARING is a sum of FILE_SHARE_ flags. */
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

int main(int count, char **arguments) {
    if (count != 3) return 2;
    if (CreateFileA(arguments[1], GENERIC_READ, atoi(arguments[2]), NULL, OPEN_EXISTING, 0, NULL) ==
        INVALID_HANDLE_VALUE)
        return 1;
    fputs("open", stdout);
    fflush(stdout);
    while (getchar() != EOF) {
    }
    return 0;
}
