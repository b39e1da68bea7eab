/* ---- Opening a file below a folder on Windows ------------------------------------------------ */

#if defined(INGRAIN_OVERLAY_) && defined(INGRAIN_WINDOWS_)

/* Declared here, since <windows.h> defines names that programs use and must come after <winsock2.h>. */
#ifndef _WINDOWS_
#ifdef __cplusplus
extern "C" {
#endif
struct _SECURITY_ATTRIBUTES;
__declspec(dllimport) void *__stdcall CreateFileW(const wchar_t *, unsigned long, unsigned long,
                                                  struct _SECURITY_ATTRIBUTES *, unsigned long, unsigned long, void *);
__declspec(dllimport) int __stdcall CloseHandle(void *);
__declspec(dllimport) unsigned long __stdcall GetLastError(void);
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

/* Whether that holds for every part of a clean path. */
INGRAIN_INLINE_ int ingrain_has_plain_names_(const char *path) {
    const char *part;
    for (part = path; *part; part++)
        if ((part == path || part[-1] == '/') && !ingrain_is_plain_name_(part)) return 0;
    return 1;
}

/* Sets errno from GetLastError, after a call that looked for a file. */
INGRAIN_INLINE_ void ingrain_set_lookup_errno_(void) {
    const unsigned long code = GetLastError();
    /* No such file, path or drive; a name that is invalid, too long, not a folder's, not Unicode, or a loop of links. */
    const int is_absent = code == 2 || code == 3 || code == 15 || code == 123 || code == 161 || code == 206 ||
                          code == 267 || code == 1113 || code == 1921;
    enum { access_denied = 5, sharing_violation = 32 };
    errno = is_absent ? ENOENT : code == access_denied || code == sharing_violation ? EACCES : EIO;
}

/* Joins two UTF-8 paths, and checks each part of the second. A junction counts as a link. Returns the result on the
 * heap, or NULL and errno. */
INGRAIN_INLINE_ wchar_t *ingrain_path_below_(const char *folder, int follows_links, const char *path, int wants_file) {
    enum { utf8 = 65001, strict = 8, is_folder = 0x10, is_link = 0x400 };
    int start = MultiByteToWideChar(utf8, strict, folder, -1, NULL, 0);
    int size = MultiByteToWideChar(utf8, strict, path, -1, NULL, 0), cause = 0, at;
    wchar_t *wide;
    errno = ENOENT;
    if (start < 2 || size == 0 || !ingrain_has_plain_names_(path)) return NULL;
    wide = (wchar_t *)calloc((size_t)start + (size_t)size, sizeof *wide);
    errno = ENOMEM;
    if (!wide) return NULL;
    MultiByteToWideChar(utf8, strict, folder, -1, wide, start);
    if (!*path) return wide;
    if (wide[start - 2] == L'\\') start--;
    wide[start - 1] = L'\\';
    MultiByteToWideChar(utf8, strict, path, -1, wide + start, size);

    for (at = start; cause == 0 && at < start + size; at++) {
        const int is_last = wide[at] == 0;
        const unsigned long unwanted = (follows_links ? 0 : is_link) | (is_last && wants_file ? is_folder : 0);
        unsigned long attributes;
        if (!is_last && wide[at] != L'/') continue;
        wide[at] = 0;
        attributes = GetFileAttributesW(wide);
        if (attributes == ~0ul) ingrain_set_lookup_errno_();
        cause = attributes == ~0ul ? errno : attributes & unwanted ? ENOENT : 0;
        if (!is_last) wide[at] = L'\\';
    }
    if (cause == 0) return wide;
    free(wide);
    errno = cause;
    return NULL;
}

/* Takes the handle over, or closes it and returns -1. */
INGRAIN_INLINE_ int ingrain_to_descriptor_(void *handle, int flags) {
    int descriptor = (intptr_t)handle == -1 ? -1 : _open_osfhandle((intptr_t)handle, flags | _O_NOINHERIT);
    if (descriptor < 0 && (intptr_t)handle != -1) CloseHandle(handle);
    return descriptor;
}

/* Returns a descriptor, or -1. An editor can still replace the file. */
INGRAIN_INLINE_ int ingrain_open_below_(const char *folder, int follows_links, char *path) {
    const unsigned long generic_read = 0x80000000, share_all = 7, open_existing = 3;
    wchar_t *wide = ingrain_path_below_(folder, follows_links, path, 1);
    void *handle;
    if (!wide) return -1;
    handle = CreateFileW(wide, generic_read, share_all, NULL, open_existing, 0, NULL);
    if ((intptr_t)handle == -1) ingrain_set_lookup_errno_();
    free(wide);
    return ingrain_to_descriptor_(handle, _O_RDONLY);
}

#endif
