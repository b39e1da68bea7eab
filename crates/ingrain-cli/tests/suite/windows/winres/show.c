/* Prints what Windows makes of a file: show FILE QUESTION...
 *
 * icon       the number of icons, and the first one's colour at the large size and at the small
 * numbers    the file's version, the product's, and the kind of file
 * manifest   the number of a manifest that Windows can use: 1 or 2
 * any other  that string of the version information, in each translation
 */
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

static unsigned char info[1 << 18];

static void print_colour(HICON icon) {
    ICONINFO parts;
    BITMAP bitmap;
    static DWORD pixels[256 * 256];
    if (GetIconInfo(icon, &parts) && GetObjectA(parts.hbmColor, sizeof bitmap, &bitmap)) {
        BITMAPINFO format = {.bmiHeader = {sizeof format.bmiHeader, bitmap.bmWidth, bitmap.bmHeight, 1, 32}};
        GetDIBits(CreateCompatibleDC(NULL), parts.hbmColor, 0, bitmap.bmHeight, pixels, &format, DIB_RGB_COLORS);
        printf(" %06lx", pixels[bitmap.bmWidth * (bitmap.bmHeight + 1) / 2] & 0xffffff);
    }
}

static void print_icon(const char *file) {
    HICON large_icon = NULL, small_icon = NULL;
    printf(" %u", ExtractIconExA(file, -1, NULL, NULL, 0));
    /* Asked for both at once, Wine gives the large one twice. */
    ExtractIconExA(file, 0, &large_icon, NULL, 1);
    ExtractIconExA(file, 0, NULL, &small_icon, 1);
    print_colour(large_icon);
    print_colour(small_icon);
}

static void print_version(DWORD high, DWORD low) {
    printf(" %u.%u.%u.%u", HIWORD(high), LOWORD(high), HIWORD(low), LOWORD(low));
}

static void print_numbers(void) {
    VS_FIXEDFILEINFO *fixed;
    UINT size;
    if (VerQueryValueW(info, L"\\", (void **)&fixed, &size)) {
        print_version(fixed->dwFileVersionMS, fixed->dwFileVersionLS);
        print_version(fixed->dwProductVersionMS, fixed->dwProductVersionLS);
        printf(fixed->dwFileType == VFT_DLL ? " dll" : " app");
    }
}

static void print_manifest(const char *file) {
    for (int number = 1; number <= 2; number++) {
        ACTCTXA request = {.cbSize = sizeof request, .dwFlags = ACTCTX_FLAG_RESOURCE_NAME_VALID, .lpSource = file};
        request.lpResourceName = MAKEINTRESOURCEA(number);
        if (CreateActCtxA(&request) != INVALID_HANDLE_VALUE) printf(" %d", number);
    }
}

static void print_string(const char *key) {
    WORD *translations;
    UINT size, length;
    if (!VerQueryValueW(info, L"\\VarFileInfo\\Translation", (void **)&translations, &size)) return;
    for (UINT at = 0; at < size / 2; at += 2) {
        WCHAR path[200], *value;
        char text[1000];
        wsprintfW(path, L"\\StringFileInfo\\%04x%04x\\%S", translations[at], translations[at + 1], key);
        if (VerQueryValueW(info, path, (void **)&value, &length) &&
            WideCharToMultiByte(CP_UTF8, 0, value, -1, text, sizeof text, NULL, NULL))
            printf(" %s", text);
    }
}

int main(int count, char **arguments) {
    const char *file = arguments[1];
    BOOL has_info = GetFileVersionInfoA(file, 0, sizeof info, info);
    _setmode(1, _O_BINARY);
    for (int n = 2; n < count; n++) {
        const char *question = arguments[n];
        printf("%s:", question);
        if (!strcmp(question, "icon"))
            print_icon(file);
        else if (!strcmp(question, "manifest"))
            print_manifest(file);
        else if (has_info && !strcmp(question, "numbers"))
            print_numbers();
        else if (has_info)
            print_string(question);
        printf("\n");
    }
    return 0;
}
