/* ---- A stand-in for lua54.dll -----------------------------------------------------------------
 *
 * A C module for Windows imports Lua's functions from a DLL of that name, and here they are in the program. So the
 * launcher writes and loads a DLL with the same exports, and then makes each one a jump to its own function.
 * Forwarders would need no code, but they hold the program's file name, which must then be ASCII.
 *
 *     headers | room for the jumps | export directory | addresses | names | ordinals | text
 */

#if defined(INGRAIN_LUA_UNPACK) && defined(_WIN32)

enum { DLL_FILE_ALIGNMENT = 0x200, DLL_SECTION_RVA = 0x1000, JUMP_SIZE = 16 };

/* The function's address goes at JUMP_ADDRESS_AT. */
#if defined(_M_X64) || defined(__x86_64__)
static const unsigned char jump[JUMP_SIZE] = {0xff, 0x25, 2, 0, 0, 0}; /* jmp [rip + 2] */
enum { JUMP_ADDRESS_AT = 8 };
#elif defined(_M_ARM64) || defined(__aarch64__)
static const unsigned char jump[JUMP_SIZE] = {0x50, 0, 0, 0x58, 0, 2, 0x1f, 0xd6}; /* ldr x16, . + 8; br x16 */
enum { JUMP_ADDRESS_AT = 8 };
#else
static const unsigned char jump[JUMP_SIZE] = {0xb8, 0, 0, 0, 0, 0xff, 0xe0}; /* mov eax, ADDRESS; jmp eax */
enum { JUMP_ADDRESS_AT = 1 };
#endif

typedef struct dll_headers {
    IMAGE_DOS_HEADER dos;
    IMAGE_NT_HEADERS nt;
    IMAGE_SECTION_HEADER section;
} dll_headers;

static const IMAGE_NT_HEADERS *headers_of(HMODULE image) {
    return (const IMAGE_NT_HEADERS *)((const char *)image + ((const IMAGE_DOS_HEADER *)image)->e_lfanew);
}

/* NULL if it exports nothing. */
static const IMAGE_EXPORT_DIRECTORY *exports_of(HMODULE image) {
    const DWORD at = headers_of(image)->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_EXPORT].VirtualAddress;
    return at ? (const IMAGE_EXPORT_DIRECTORY *)((const char *)image + at) : NULL;
}

static const char *exported_name(HMODULE image, DWORD position) {
    const char *base = (const char *)image;
    return base + ((const DWORD *)(base + exports_of(image)->AddressOfNames))[position];
}

static DWORD round_up(size_t size, size_t unit) { return (DWORD)((size + unit - 1) / unit * unit); }

static void fill_dll_headers(dll_headers *headers, DWORD section_size, DWORD directory_at) {
    IMAGE_OPTIONAL_HEADER *optional = &headers->nt.OptionalHeader;
    headers->dos.e_magic = IMAGE_DOS_SIGNATURE;
    headers->dos.e_lfanew = sizeof headers->dos;
    headers->nt = *headers_of(GetModuleHandleW(NULL));
    headers->nt.FileHeader.NumberOfSections = 1;
    headers->nt.FileHeader.PointerToSymbolTable = headers->nt.FileHeader.NumberOfSymbols = 0;
    headers->nt.FileHeader.Characteristics |= IMAGE_FILE_DLL;
    headers->nt.FileHeader.Characteristics &= (WORD)~IMAGE_FILE_RELOCS_STRIPPED;
    optional->AddressOfEntryPoint = optional->BaseOfCode = optional->SizeOfCode = optional->CheckSum = 0;
    optional->ImageBase = 0x10000000;
    optional->SectionAlignment = DLL_SECTION_RVA;
    optional->FileAlignment = optional->SizeOfHeaders = DLL_FILE_ALIGNMENT;
    optional->SizeOfImage = DLL_SECTION_RVA + round_up(section_size, DLL_SECTION_RVA);
    optional->DllCharacteristics = IMAGE_DLLCHARACTERISTICS_DYNAMIC_BASE | IMAGE_DLLCHARACTERISTICS_NX_COMPAT;
    memset(optional->DataDirectory, 0, sizeof optional->DataDirectory);
    optional->DataDirectory[IMAGE_DIRECTORY_ENTRY_EXPORT].VirtualAddress = DLL_SECTION_RVA + directory_at;
    optional->DataDirectory[IMAGE_DIRECTORY_ENTRY_EXPORT].Size = section_size - directory_at;

    memcpy(headers->section.Name, ".text", 5);
    headers->section.Misc.VirtualSize = section_size;
    headers->section.VirtualAddress = DLL_SECTION_RVA;
    headers->section.SizeOfRawData = round_up(section_size, DLL_FILE_ALIGNMENT);
    headers->section.PointerToRawData = DLL_FILE_ALIGNMENT;
    headers->section.Characteristics = IMAGE_SCN_CNT_CODE | IMAGE_SCN_MEM_READ | IMAGE_SCN_MEM_EXECUTE;
}

/* Pushes the DLL's bytes, and returns their number. The program's names are sorted already, as they must be. */
static DWORD push_dll(lua_State *L, HMODULE image, const char *dll) {
    const DWORD count = exports_of(image)->NumberOfNames, directory_at = JUMP_SIZE * count;
    const DWORD addresses = directory_at + (DWORD)sizeof(IMAGE_EXPORT_DIRECTORY);
    const DWORD names = addresses + 4 * count, ordinals = names + 4 * count;
    DWORD text = ordinals + 2 * count, size = text + (DWORD)strlen(dll) + 1, file_size, i;
    IMAGE_EXPORT_DIRECTORY *directory;
    char *section;
    for (i = 0; i < count; i++) size += (DWORD)strlen(exported_name(image, i)) + 1;
    file_size = DLL_FILE_ALIGNMENT + round_up(size, DLL_FILE_ALIGNMENT);
    section = (char *)memset(lua_newuserdata(L, file_size), 0, file_size);
    fill_dll_headers((dll_headers *)section, size, directory_at);
    section += DLL_FILE_ALIGNMENT;

    for (i = 0; i < count; i++) {
        const char *name = exported_name(image, i);
        ((DWORD *)(section + addresses))[i] = DLL_SECTION_RVA + JUMP_SIZE * i;
        ((DWORD *)(section + names))[i] = DLL_SECTION_RVA + text;
        ((WORD *)(section + ordinals))[i] = (WORD)i;
        memcpy(section + text, name, strlen(name));
        text += (DWORD)strlen(name) + 1;
    }
    memcpy(section + text, dll, strlen(dll));
    directory = (IMAGE_EXPORT_DIRECTORY *)(section + directory_at);
    directory->Name = DLL_SECTION_RVA + text;
    directory->Base = 1;
    directory->NumberOfFunctions = directory->NumberOfNames = count;
    directory->AddressOfFunctions = DLL_SECTION_RVA + addresses;
    directory->AddressOfNames = DLL_SECTION_RVA + names;
    directory->AddressOfNameOrdinals = DLL_SECTION_RVA + ordinals;
    return file_size;
}

/* Pushes a UTF-8 path as Windows takes it. */
static wchar_t *push_wide_path(lua_State *L, const char *path) {
    const int count = MultiByteToWideChar(CP_UTF8, 0, path, -1, NULL, 0);
    wchar_t *wide = (wchar_t *)lua_newuserdata(L, (size_t)count * sizeof *wide), *slash;
    MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, count);
    while ((slash = wcschr(wide, L'/')) != NULL) *slash = L'\\';
    return wide;
}

/* Another copy of the program may be writing the same file, so it appears whole or not at all. */
static void write_once(lua_State *L, const char *path, const void *bytes, DWORD size) {
    const wchar_t *draft = push_wide_path(L, lua_pushfstring(L, "%s.%d", path, (int)GetCurrentProcessId()));
    const wchar_t *whole = push_wide_path(L, path);
    HANDLE file = CreateFileW(draft, GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, FILE_ATTRIBUTE_NORMAL, NULL);
    DWORD written = 0;
    if (file == INVALID_HANDLE_VALUE) return;
    WriteFile(file, bytes, size, &written, NULL);
    if (!CloseHandle(file) || written != size || !MoveFileExW(draft, whole, MOVEFILE_REPLACE_EXISTING))
        DeleteFileW(draft);
}

/* By name, since another launcher with the same files may have written the DLL. Returns whether it did. */
static int write_jumps(HMODULE dll, HMODULE image) {
    const DWORD count = exports_of(dll) ? exports_of(dll)->NumberOfNames : 0, size = JUMP_SIZE * count;
    char *jumps = (char *)dll + DLL_SECTION_RVA;
    DWORD protection, i;
    if (!VirtualProtect(jumps, size, PAGE_READWRITE, &protection)) return 0;
    for (i = 0; i < count; i++) {
        const FARPROC function = GetProcAddress(image, exported_name(dll, i));
        memcpy(jumps + JUMP_SIZE * i, jump, JUMP_SIZE);
        memcpy(jumps + JUMP_SIZE * i + JUMP_ADDRESS_AT, &function, sizeof function);
    }
    return VirtualProtect(jumps, size, PAGE_EXECUTE_READ, &protection) &&
           FlushInstructionCache(GetCurrentProcess(), jumps, size);
}

/* Keeps the DLL below `folder`. After a failure here, the module that needs it reports that it cannot load. */
static void load_lua_dll(lua_State *L, const char *folder) {
    const char *name = lua_pushfstring(L, "lua%d%d.dll", LUA_VERSION_NUM / 100, LUA_VERSION_NUM % 100), *path;
    HMODULE image = GetModuleHandleW(NULL), dll;
    if (!exports_of(image) || GetModuleHandleA(name)) return;
    folder = lua_pushfstring(L, "%s/.launcher-%d", folder, (int)headers_of(image)->FileHeader.Machine);
    CreateDirectoryW(push_wide_path(L, folder), NULL);
    path = lua_pushfstring(L, "%s/%s", folder, name);
    dll = LoadLibraryW(push_wide_path(L, path));
    if (!dll) {
        const DWORD size = push_dll(L, image, name);
        write_once(L, path, lua_touserdata(L, -1), size);
        dll = LoadLibraryW(push_wide_path(L, path));
    }
    if (dll && !write_jumps(dll, image)) FreeLibrary(dll);
}

#endif
