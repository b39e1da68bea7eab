/* Prints the file that its first argument names, its other arguments, its DLL's answer and %MODE%. Exits with 7. */
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

const char *answer(void);

int wmain(int argc, wchar_t **argv) {
    char text[256] = "";
    FILE *file = argc > 1 ? _wfopen(argv[1], L"r") : NULL;
    puts(file && fgets(text, sizeof text, file) ? text : "absent");
    for (int at = 2; at < argc; at++)
        if (WideCharToMultiByte(CP_UTF8, 0, argv[at], -1, text, sizeof text, NULL, NULL)) puts(text);
    printf("%s\n%s\n", answer(), getenv("MODE"));
    return 7;
}
