/* Prints the RCDATA resources that its arguments name. */
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

int main(int count, char **names) {
    _setmode(1, _O_BINARY);
    for (int n = 1; n < count; n++) {
        HRSRC found = FindResourceA(NULL, names[n], RT_RCDATA);
        if (!found) return 4;
        fwrite(LockResource(LoadResource(NULL, found)), 1, SizeofResource(NULL, found), stdout);
    }
    return 0;
}

volatile const char fuse[] = "POSTJECT_SENTINEL_fce680ab2cc467b6e072b8b5df1996b2:0";
