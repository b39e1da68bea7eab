/* A gcc.exe for CMake under Wine: it hands its arguments to Linux's MinGW compiler, with drive Z: as the root. */
#include <string.h>
#include <windows.h>

int main(int count, char **arguments) {
    typedef LONG(WINAPI * spawner)(char *const *arguments, int wait);
    spawner spawn = (spawner)(void (*)(void))GetProcAddress(GetModuleHandleA("ntdll"), "__wine_unix_spawnvp");
    for (int n = 1; n < count; n++) {
        for (char *at; (at = strchr(arguments[n], '\\'));) *at = '/';
        char *drive = strstr(arguments[n], "Z:/");
        if (drive) memmove(drive, drive + 2, strlen(drive) - 1);
    }
    arguments[0] = "x86_64-w64-mingw32-gcc";
    return spawn(arguments, TRUE);
}
