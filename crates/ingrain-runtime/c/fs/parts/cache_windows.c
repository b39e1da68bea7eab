/* ---- The cache folder on Windows -------------------------------------------------------------
 *
 * The same functions as on POSIX. A folder is held by a handle that forbids renaming it.
 */

#ifdef INGRAIN_WINDOWS_

#include <aclapi.h>

#ifdef _MSC_VER
#pragma comment(lib, "advapi32")
#endif

typedef HANDLE folder_lock;

/* Passes on the result of a call that took `wide`, which is freed. */
static int finish_call(wchar_t *wide, int has_succeeded) {
    if (wide && !has_succeeded) translate_error();
    free_keeping_errno(wide);
    return has_succeeded;
}

static int make_folder(const char *path) {
    wchar_t *wide = to_verbatim(path);
    return finish_call(wide, wide && CreateDirectoryW(wide, NULL)) || errno == EEXIST;
}

/* Authority 3 stands for the owner, and 15 for the capabilities of apps, which Windows grants in every profile. */
static int is_trusted_account(PSID account, PSID user) {
    const BYTE authority = GetSidIdentifierAuthority(account)->Value[5];
    return EqualSid(account, user) || IsWellKnownSid(account, WinLocalSystemSid) ||
           IsWellKnownSid(account, WinBuiltinAdministratorsSid) || authority == 3 || authority == 15;
}

/* With no list at all, everyone may write. */
static int has_only_trusted_writers(PACL list, PSID user) {
    const DWORD writing = FILE_WRITE_DATA | FILE_APPEND_DATA | FILE_DELETE_CHILD | DELETE | WRITE_DAC | WRITE_OWNER |
                          GENERIC_WRITE | GENERIC_ALL;
    DWORD at;
    for (at = 0; list && at < list->AceCount; at++) {
        void *entry;
        ACCESS_ALLOWED_ACE *grant;
        if (!GetAce(list, at, &entry)) return 0;
        grant = (ACCESS_ALLOWED_ACE *)entry;
        if (grant->Header.AceType != ACCESS_ALLOWED_ACE_TYPE || !(grant->Mask & writing)) continue;
        if (!is_trusted_account(&grant->SidStart, user)) return 0;
    }
    return list != NULL;
}

static int is_private(HANDLE folder) {
    const SECURITY_INFORMATION wanted = OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION;
    struct {
        TOKEN_USER token;
        BYTE room[SECURITY_MAX_SID_SIZE];
    } user;
    PSECURITY_DESCRIPTOR security;
    HANDLE token;
    PSID owner;
    PACL list;
    DWORD size;
    int result;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) return 0;
    result = GetTokenInformation(token, TokenUser, &user, sizeof user, &size);
    CloseHandle(token);
    if (!result ||
        GetSecurityInfo(folder, SE_FILE_OBJECT, wanted, &owner, NULL, &list, NULL, &security) != ERROR_SUCCESS)
        return 0;
    result =
        owner && is_trusted_account(owner, user.token.User.Sid) && has_only_trusted_writers(list, user.token.User.Sid);
    LocalFree(security);
    return result;
}

static int is_real_folder(DWORD attributes) {
    return (attributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT)) == FILE_ATTRIBUTE_DIRECTORY;
}

static int check_private_folder(const char *path) {
    WIN32_FILE_ATTRIBUTE_DATA found;
    HANDLE folder;
    int result;
    if (!get_attributes(path, &found)) return 0;
    folder = open_handle(path, READ_CONTROL, SHARE_ALL, OPEN_EXISTING, 0);
    if (folder == INVALID_HANDLE_VALUE) return 0;
    result = is_real_folder(found.dwFileAttributes) && is_private(folder);
    CloseHandle(folder);
    errno = EACCES;
    return result;
}

enum { CACHE_PLACE_COUNT = 2 };

/* %LOCALAPPDATA%, or else `ingrain` in the user's temporary folder. */
static char *cache_folder(int place_number) {
    const wchar_t *variable = place_number == 0 ? L"LOCALAPPDATA" : L"TEMP";
    const DWORD count = GetEnvironmentVariableW(variable, NULL, 0);
    wchar_t *wide = (wchar_t *)calloc((size_t)count + 1, sizeof *wide);
    char *named, *absolute, *cache;
    if (wide) GetEnvironmentVariableW(variable, wide, count);
    errno = wide ? ENOENT : ENOMEM;
    named = wide && *wide ? to_utf8(wide) : NULL;
    free_keeping_errno(wide);
    absolute = named ? full_path(named) : NULL;
    free_keeping_errno(named);
    if (!absolute || place_number == 0) return absolute;
    cache = join_path(absolute, "ingrain");
    free_keeping_errno(absolute);
    if (!cache || (make_folder(cache) && check_private_folder(cache))) return cache;
    free_keeping_errno(cache);
    return NULL;
}

static int can_run_programs(const char *folder) { return folder != NULL; }

/* Only a file can be locked. */
static int lock_folder(const char *path, folder_lock *lock) {
    char *file = join_path(path, ".lock");
    OVERLAPPED start;
    memset(&start, 0, sizeof start);
    *lock = INVALID_HANDLE_VALUE;
    if (file) *lock = open_handle(file, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, OPEN_ALWAYS, 0);
    free_keeping_errno(file);
    if (*lock == INVALID_HANDLE_VALUE) return 0;
    if (LockFileEx(*lock, LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &start)) return 1;
    translate_error();
    CloseHandle(*lock);
    return 0;
}

static void unlock_folder(folder_lock lock) {
    UnlockFile(lock, 0, 0, 1, 0);
    CloseHandle(lock);
}

/* The handle stays open until the process ends. */
static int hold_folder(const char *path, const char *pin, int is_for_children) {
    const DWORD access = GENERIC_READ | FILE_WRITE_ATTRIBUTES;
    HANDLE folder = open_handle(path, access, FILE_SHARE_READ | FILE_SHARE_WRITE, OPEN_EXISTING, 0);
    FILETIME now;
    (void)pin;
    (void)is_for_children;
    if (folder == INVALID_HANDLE_VALUE) return 0;
    GetSystemTimeAsFileTime(&now);
    SetFileTime(folder, NULL, NULL, &now);
    return 1;
}

static int move_path(const char *from, const char *to) {
    wchar_t *wide_from = to_verbatim(from);
    wchar_t *wide_to = wide_from ? to_verbatim(to) : NULL;
    int is_moved = finish_call(wide_to, wide_to && MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING));
    free_keeping_errno(wide_from);
    return is_moved;
}

static int move_unheld(const char *from, const char *pin, const char *to) { return pin && move_path(from, to); }

/* Win32 has no call that starts from an open folder, so there is nothing to keep between files. */
typedef struct file_checker {
    char unused;
} file_checker;

static void close_checker(file_checker *checker) { (void)checker; }

static int move_checker_to_folder_of(file_checker *checker, char *path) { return checker && path; }

/* In the units of a FILETIME. */
static uint64_t time_past_the_minute(FILETIME time) {
    return join_halves(time.dwHighDateTime, time.dwLowDateTime) % (NANOSECONDS_PER_MINUTE / 100);
}

static int is_whole_file(const file_checker *checker, const char *path, uint64_t size) {
    WIN32_FILE_ATTRIBUTE_DATA found;
    (void)checker;
    return get_attributes(path, &found) && join_halves(found.nFileSizeHigh, found.nFileSizeLow) == size &&
           time_past_the_minute(found.ftLastWriteTime) == 0 &&
           !(found.dwFileAttributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT));
}

static int create_file(const char *path) {
    return ingrain_to_descriptor_(open_handle(path, GENERIC_WRITE, FILE_SHARE_READ, CREATE_NEW, 0), _O_WRONLY);
}

static void seal_file(int descriptor) {
    FILETIME time;
    uint64_t minute;
    GetSystemTimeAsFileTime(&time);
    minute = join_halves(time.dwHighDateTime, time.dwLowDateTime) - time_past_the_minute(time);
    time.dwHighDateTime = (DWORD)(minute >> 32);
    time.dwLowDateTime = (DWORD)minute;
    SetFileTime((HANDLE)_get_osfhandle(descriptor), NULL, NULL, &time);
}

static int sync_file(int descriptor) { return _commit(descriptor) == 0; }

/* Only an administrator may flush a whole volume. */
#define MOST_FILES_SYNCED_SINGLY SIZE_MAX

static int finish_syncing(const char *path, size_t count) { return path && count; }

/* On Windows a file's name decides whether it can be run. */
static int make_executable(const char *path) { return path != NULL; }

static void remove_tree(const char *path);

static ingrain_status remove_entry(void *folder, const char *name, size_t name_size, int is_folder) {
    char *inner = join_path((const char *)folder, name);
    (void)name_size;
    (void)is_folder;
    if (inner) remove_tree(inner);
    free(inner);
    return INGRAIN_OK;
}

static void remove_tree(const char *path) {
    WIN32_FILE_ATTRIBUTE_DATA found;
    wchar_t *wide = get_attributes(path, &found) ? to_verbatim(path) : NULL;
    if (!wide) return;
    if (is_real_folder(found.dwFileAttributes)) list_folder(path, 1, remove_entry, (void *)(uintptr_t)path);
    if (!DeleteFileW(wide)) RemoveDirectoryW(wide);
    free(wide);
}

#endif
