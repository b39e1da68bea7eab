/* Sets a resource of the given size, through the calls that rcedit makes: edit PROGRAM SIZE */
#include <stdlib.h>
#include <windows.h>

int main(int count, char **arguments) {
    DWORD size = (DWORD)atoi(arguments[count - 1]);
    HANDLE edit = BeginUpdateResourceA(arguments[1], FALSE);
    return !(edit && UpdateResourceA(edit, RT_RCDATA, "EDITED", 0, calloc(size, 1), size) &&
             EndUpdateResourceA(edit, FALSE));
}
