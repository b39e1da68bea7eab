/* ---- The overlay's system calls on Windows --------------------------------------------------- */

#if defined(INGRAIN_OVERLAY_) && defined(INGRAIN_WINDOWS_)

/* Declared here, since <windows.h> defines names that programs use and must come after <winsock2.h>. */
#ifndef _WINDOWS_
#ifdef __cplusplus
extern "C" {
#endif
__declspec(dllimport) unsigned long __stdcall GetFileAttributesW(const wchar_t *);
__declspec(dllimport) int __stdcall MultiByteToWideChar(unsigned, unsigned long, const char *, int, wchar_t *, int);
#ifdef __cplusplus
}
#endif
#endif

typedef struct _stat64 ingrain_stat_;
#define INGRAIN_FSTAT_ _fstat64
#define INGRAIN_IS_REGULAR_(mode) (((mode) & _S_IFMT) == _S_IFREG)
#define INGRAIN_READ_(descriptor, buffer, size) _read(descriptor, buffer, (unsigned)(size))
#define INGRAIN_CLOSE_ _close

INGRAIN_INLINE_ int ingrain_is_absent_(void) { return errno == ENOENT; }

/* Whether Windows takes the first part of `path` for a file of that name, and not for a drive, a
 * stream, a device or another spelling. */
INGRAIN_INLINE_ int ingrain_is_plain_name_(const char *path) {
    static const char devices[][8] = {"con", "prn", "aux", "nul", "conin$", "conout$"};
    size_t size = strcspn(path, "/"), stem = strcspn(path, "./"), at;
    if (strcspn(path, "\\:*?\"<>|") < size || path[size - 1] == '.' || path[size - 1] == ' ') return 0;
    while (stem > 0 && path[stem - 1] == ' ') stem--;
    for (at = 0; at < sizeof devices / sizeof *devices; at++)
        if (stem == strlen(devices[at]) && !_strnicmp(path, devices[at], stem)) return 0;
    if (_strnicmp(path, "com", 3) && _strnicmp(path, "lpt", 3)) return 1;
    /* A port's number may be a superscript. */
    return !(stem == 4 && strchr("0123456789", path[3])) &&
           !(stem == 5 && path[3] == '\xc2' && strchr("\xb9\xb2\xb3", path[4]));
}

/* Both texts are UTF-8. */
INGRAIN_INLINE_ int ingrain_open_below_(const char *folder, char *path) {
    enum { utf8 = 65001, strict = 8, shared = 0x40, is_folder = 0x10, is_link = 0x400 };
    int start = MultiByteToWideChar(utf8, strict, folder, -1, NULL, 0);
    int size = MultiByteToWideChar(utf8, strict, path, -1, NULL, 0), descriptor = -1, cause = ENOENT, at;
    const char *part;
    wchar_t *wide;

    errno = ENOENT;
    if (start == 0 || size == 0) return -1;
    for (part = path; *part; part++)
        if ((part == path || part[-1] == '/') && !ingrain_is_plain_name_(part)) return -1;
    wide = (wchar_t *)calloc((size_t)start + (size_t)size, sizeof *wide);
    errno = ENOMEM;
    if (!wide) return -1;
    MultiByteToWideChar(utf8, strict, folder, -1, wide, start);
    MultiByteToWideChar(utf8, strict, path, -1, wide + start, size);
    wide[start - 1] = L'\\';

    for (at = start; at < start + size; at++) {
        int is_last = wide[at] == 0;
        if (!is_last && wide[at] != L'/') continue;
        wide[at] = 0;
        /* For a missing file this returns all bits set, which also ends the loop. */
        if (GetFileAttributesW(wide) & (is_last ? is_link | is_folder : is_link)) break;
        if (is_last)
            cause = _wsopen_s(&descriptor, wide, _O_RDONLY | _O_BINARY | _O_NOINHERIT, shared, 0);
        else
            wide[at] = L'\\';
    }
    free(wide);
    errno = cause;
    return descriptor;
}

#endif
