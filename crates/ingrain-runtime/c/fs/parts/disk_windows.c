/* ---- Reading the disk on Windows -------------------------------------------------------------
 *
 * The same functions as on POSIX. Paths are UTF-8 until a call needs them. A junction counts as a link.
 */

#ifdef INGRAIN_WINDOWS_

#define FDOPEN _fdopen
#define SEEK_TO(descriptor, offset) _lseeki64(descriptor, (__int64)(offset), SEEK_SET)

/* An editor must be able to replace a file that is open here. */
#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

/* Sets errno from GetLastError. */
static void translate_error(void) {
    switch (GetLastError()) {
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: errno = EEXIST; break;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: errno = ENOSPC; break;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY: errno = ENOMEM; break;
    case ERROR_WRITE_PROTECT: errno = EROFS; break;
    default: ingrain_set_lookup_errno_();
    }
}

static ingrain_status windows_error(void) {
    translate_error();
    return system_error();
}

/* Room for `count` items after a call that gave that count, or 0 for a failure. NULL sets errno. */
static void *allocate_counted(size_t count, size_t item_size) {
    void *block = count > 0 ? calloc(count, item_size) : NULL;
    if (count == 0) translate_error();
    if (count > 0 && !block) errno = ENOMEM;
    return block;
}

/* These three return text on the heap, or NULL and errno. */
static wchar_t *to_utf16(const char *text) {
    int count = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0);
    wchar_t *wide = (wchar_t *)allocate_counted((size_t)count, sizeof *wide);
    if (wide) MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
    return wide;
}

static char *to_utf8(const wchar_t *wide) {
    int count = WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide, -1, NULL, 0, NULL, NULL);
    char *text = (char *)allocate_counted((size_t)count, 1);
    if (text) WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, count, NULL, NULL);
    return text;
}

/* An absolute path in the form \\?\C:\a or \\?\UNC\server\a, which has no limit of 260 characters. */
static wchar_t *to_verbatim(const char *path) {
    const int is_share = path[0] == '\\' && path[1] == '\\';
    const int is_verbatim = is_share && (path[2] == '?' || path[2] == '.');
    char *joined = is_verbatim ? join_path("", path) : join_path(is_share ? "//?/UNC" : "//?", path + 2 * is_share);
    wchar_t *wide = joined ? to_utf16(joined) : NULL, *at;
    free_keeping_errno(joined);
    for (at = wide; at && *at; at++)
        if (*at == L'/') *at = L'\\';
    return wide;
}

static char *full_path(const char *path) {
    wchar_t *given = to_utf16(path);
    DWORD count = given ? GetFullPathNameW(given, 0, NULL, NULL) : 0;
    wchar_t *full = given ? (wchar_t *)allocate_counted(count, sizeof *full) : NULL;
    char *absolute = NULL;
    if (full) {
        GetFullPathNameW(given, count, full, NULL);
        absolute = to_utf8(full);
    }
    free_keeping_errno(given);
    free_keeping_errno(full);
    return absolute;
}

/* Verbatim, so that the paths below it may be long. */
static char *absolute_path(const char *path) {
    char *full = full_path(path);
    wchar_t *wide = full ? to_verbatim(full) : NULL;
    char *absolute = wide ? to_utf8(wide) : NULL;
    free_keeping_errno(full);
    free_keeping_errno(wide);
    return absolute;
}

/* CreateFile, for a file or folder. INVALID_HANDLE_VALUE sets errno. */
static HANDLE open_handle(const char *path, DWORD access, DWORD sharing, DWORD disposition, DWORD flags) {
    wchar_t *wide = to_verbatim(path);
    HANDLE handle = INVALID_HANDLE_VALUE;
    if (wide) handle = CreateFileW(wide, access, sharing, NULL, disposition, flags | FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (wide && handle == INVALID_HANDLE_VALUE) translate_error();
    free_keeping_errno(wide);
    return handle;
}

/* Of a link itself. Returns whether there is such a path, and sets errno if not. */
static int get_attributes(const char *path, WIN32_FILE_ATTRIBUTE_DATA *found) {
    wchar_t *wide = to_verbatim(path);
    int exists = wide && GetFileAttributesExW(wide, GetFileExInfoStandard, found);
    if (wide && !exists) translate_error();
    free_keeping_errno(wide);
    return exists;
}

static uint64_t join_halves(DWORD high, DWORD low) { return (uint64_t)high << 32 | low; }

/* It wraps round, which differences survive. */
static int64_t nanoseconds(FILETIME time) {
    return (int64_t)(join_halves(time.dwHighDateTime, time.dwLowDateTime) * 100);
}

static int64_t file_clock(void) {
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return nanoseconds(now);
}

static void sleep_a_millisecond(void) { Sleep(1); }

/* The path of what lies below `top`, on the heap; or NULL and errno. */
static char *path_below(const disk_folder *top, const char *path) {
    wchar_t *wide = ingrain_path_below_(top->path, top->follows_links, path, 0);
    char *full = wide ? to_utf8(wide) : NULL;
    free_keeping_errno(wide);
    return full;
}

static ingrain_status stat_on_disk(const disk_folder *top, char *path, disk_info *info) {
    char *full = path_below(top, path);
    HANDLE handle = full ? open_handle(full, FILE_READ_ATTRIBUTES, SHARE_ALL, OPEN_EXISTING, 0) : INVALID_HANDLE_VALUE;
    BY_HANDLE_FILE_INFORMATION found;
    FILE_BASIC_INFO times;
    ingrain_status status = INGRAIN_OK;
    free_keeping_errno(full);
    if (handle == INVALID_HANDLE_VALUE) return lookup_error();
    if (GetFileInformationByHandle(handle, &found) &&
        GetFileInformationByHandleEx(handle, FileBasicInfo, &times, sizeof times)) {
        info->is_folder = (found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
        info->size = join_halves(found.nFileSizeHigh, found.nFileSizeLow);
        info->changed_at = (int64_t)((uint64_t)times.ChangeTime.QuadPart * 100);
        info->stamp = ingrain_mix_(ingrain_mix_(info->size, 0), join_halves(found.nFileIndexHigh, found.nFileIndexLow));
        info->stamp = ingrain_mix_(info->stamp, (uint64_t)nanoseconds(found.ftLastWriteTime));
        info->stamp = ingrain_mix_(info->stamp, (uint64_t)info->changed_at);
    } else {
        status = windows_error();
    }
    CloseHandle(handle);
    return status;
}

/* A link is visited only if `wants_links`, and as what it claims to be. */
static ingrain_status list_folder(const char *path, int wants_links, name_visitor visit, void *context) {
    char *pattern = join_path(path, "*");
    wchar_t *wide = pattern ? to_verbatim(pattern) : NULL;
    WIN32_FIND_DATAW entry;
    HANDLE search = wide ? FindFirstFileW(wide, &entry) : INVALID_HANDLE_VALUE;
    ingrain_status status = INGRAIN_OK;
    if (wide && search == INVALID_HANDLE_VALUE) translate_error();
    free_keeping_errno(pattern);
    free_keeping_errno(wide);
    if (search == INVALID_HANDLE_VALUE) return lookup_error();
    do {
        const int is_wanted = wants_links || !(entry.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT);
        char *name = to_utf8(entry.cFileName);
        if (!name && errno == ENOMEM) status = INGRAIN_NO_MEMORY;
        if (name && is_wanted && !is_dot_or_dot_dot(name) && ingrain_has_plain_names_(name))
            status = visit(context, name, strlen(name), (entry.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0);
        free_keeping_errno(name);
    } while (status == INGRAIN_OK && FindNextFileW(search, &entry));
    if (status == INGRAIN_OK && GetLastError() != ERROR_NO_MORE_FILES) status = windows_error();
    FindClose(search);
    return status;
}

static ingrain_status list_on_disk(const disk_folder *top, char *path, name_visitor visit, void *context) {
    char *full = path_below(top, path);
    ingrain_status status = full ? list_folder(full, top->follows_links, visit, context) : lookup_error();
    free_keeping_errno(full);
    return status;
}

static ingrain_status is_folder_on_disk(const char *path, int *is_folder) {
    WIN32_FILE_ATTRIBUTE_DATA found;
    if (!get_attributes(path, &found)) return lookup_error();
    *is_folder = (found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
    return INGRAIN_OK;
}

static ingrain_status map_handle(HANDLE handle, file_mapping *mapping) {
    LARGE_INTEGER size;
    HANDLE section;
    ingrain_status status;
    if (!GetFileSizeEx(handle, &size)) return windows_error();
    if (size.QuadPart == 0) return INGRAIN_NOT_A_BUNDLE;
    mapping->size = (size_t)size.QuadPart;
    if (mapping->size != (uint64_t)size.QuadPart) return INGRAIN_NO_MEMORY;
    section = CreateFileMappingW(handle, NULL, PAGE_READONLY, 0, 0, NULL);
    if (!section) return windows_error();
    mapping->bytes = MapViewOfFile(section, FILE_MAP_READ, 0, 0, mapping->size);
    status = mapping->bytes ? INGRAIN_OK : windows_error();
    CloseHandle(section);
    return status;
}

static ingrain_status map_file(const char *path, file_mapping *mapping) {
    HANDLE handle = open_handle(path, GENERIC_READ, SHARE_ALL & ~FILE_SHARE_WRITE, OPEN_EXISTING, 0);
    ingrain_status status;
    if (handle == INVALID_HANDLE_VALUE) return lookup_error();
    mapping->handle = handle;
    status = map_handle(handle, mapping);
    if (status != INGRAIN_OK) CloseHandle(handle);
    return status;
}

static void unmap_file(const file_mapping *mapping) {
    UnmapViewOfFile(mapping->bytes);
    CloseHandle(mapping->handle);
}

#endif
