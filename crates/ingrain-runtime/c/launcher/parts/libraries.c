/* ---- C modules that are packed as shared libraries --------------------------------------------
 *
 * Each function that loads one returns whether it did. It leaves the module's function on top of the stack, or else
 * the reason.
 */

#ifdef _WIN32
#define LIBRARY_PATTERNS "?.dll"
#elif defined(__APPLE__)
#define LIBRARY_PATTERNS "?.so;?.dylib"
#else
#define LIBRARY_PATTERNS "?.so"
#endif

#if defined(_WIN32) && defined(INGRAIN_LUA_UNPACK)
/* package.loadlib would take the path for ANSI, and would not look beside the DLL for those that it needs. */
static int load_library(lua_State *L, const char *path, const char *function) {
    HMODULE library = LoadLibraryExW(push_wide_path(L, path), NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
    FARPROC found = library ? GetProcAddress(library, function) : NULL;
    const DWORD error = GetLastError();
    char reason[256] = "";
    if (found) {
        lua_pushcfunction(L, (lua_CFunction)(void (*)(void))found);
        return 1;
    }
    FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK, NULL,
                   error, 0, reason, sizeof reason, NULL);
    lua_pushfstring(L, "%s: %s(error %d)", library ? function : "it, or a DLL that it needs", reason, (int)error);
    return 0;
}
#elif defined(INGRAIN_LUA_UNPACK) || defined(__linux__)
/* The searcher's upvalue is package.loadlib. */
static int load_library(lua_State *L, const char *path, const char *function) {
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_pushstring(L, path);
    lua_pushstring(L, function);
    return ingrain_lua_try_(L, 2);
}
#endif

#ifdef __linux__
/* Returns a descriptor, or -1. glibc has had a function for this system call only since 2.27. */
static int copy_to_memory(const ingrain_file *file) {
    const unsigned close_on_exec = 1;
    const int descriptor = (int)syscall(SYS_memfd_create, "lua module", close_on_exec);
    size_t done = 0;
    while (descriptor >= 0 && done < file->size) {
        const ssize_t written = write(descriptor, (const char *)file->data + done, file->size - done);
        if (written < 0 && errno != EINTR) return close(descriptor), -1;
        if (written > 0) done += (size_t)written;
    }
    return descriptor;
}

typedef struct copy {
    struct copy *next;
    const char *path; /* It points into the bundle. */
    int descriptor;
} copy;

/* The loader knows a library by its path. So each descriptor stays open, or a later library would get its number. And
 * a library is copied once, so that all its modules and all states share its variables. Returns -1 on a failure. */
static int descriptor_of(const ingrain_file *file) {
    static copy *copies;
    static int is_locked;
    copy *found;
    while (__sync_lock_test_and_set(&is_locked, 1)) sched_yield();
    for (found = copies; found && found->path != file->path;) found = found->next;
    if (!found && (found = (copy *)calloc(1, sizeof *found)) != NULL) {
        found->path = file->path;
        found->descriptor = copy_to_memory(file);
        found->next = copies;
        if (found->descriptor >= 0) copies = found;
        if (found->descriptor < 0) free(found), found = NULL;
    }
    __sync_lock_release(&is_locked);
    return found ? found->descriptor : -1;
}

static int load_from_memory(lua_State *L, const ingrain_file *file, const char *function) {
    const int descriptor = descriptor_of(file);
    if (descriptor < 0) return lua_pushstring(L, strerror(errno)), 0;
    return load_library(L, lua_pushfstring(L, "/proc/self/fd/%d", descriptor), function);
}
#endif

#ifdef INGRAIN_LUA_UNPACK
static int load_unpacked(lua_State *L, const char *path, const char *function) {
    char folder[MAX_PATH_SIZE];
    const ingrain_status status = unpack(L, folder);
    if (status != INGRAIN_OK) {
        const char *reason = status == INGRAIN_IO_ERROR ? strerror(errno) : ingrain_status_text(status);
        lua_pushfstring(L, "cannot unpack it into the cache folder: %s", reason);
        return 0;
    }
#ifdef _WIN32
    load_lua_dll(L, folder);
#endif
    return load_library(L, lua_pushfstring(L, "%s/%s", folder, path), function);
}
#endif

/* A library may need another that is packed beside it, or the system may forbid code in memory files. */
static int load_packed(lua_State *L, const ingrain_file *file, const char *path, const char *function) {
#if defined(__linux__) && defined(INGRAIN_LUA_UNPACK)
    const char *first_reason;
    if (load_from_memory(L, file, function)) return 1;
    first_reason = lua_tostring(L, -1);
    if (load_unpacked(L, path, function)) return 1;
    if (strcmp(first_reason, lua_tostring(L, -1)) != 0) lua_pushfstring(L, "%s; %s", first_reason, lua_tostring(L, -1));
    return 0;
#elif defined(__linux__)
    return (void)path, load_from_memory(L, file, function);
#elif defined(INGRAIN_LUA_UNPACK)
    return (void)file, load_unpacked(L, path, function);
#else
    (void)file, (void)path, (void)function;
    lua_pushliteral(L, "this launcher was compiled without INGRAIN_LUA_UNPACK");
    return 0;
#endif
}

/* As Lua's own searchers do, this tries a/b.so for "a.b", and then a.so. A library that does not load is a miss
 * with a reason, since one on the disk may serve. */
static int search_libraries(lua_State *L) {
    const ingrain_lua_mount_ mount = {*scripts, NULL, NULL};
    const char *name = luaL_checkstring(L, 1), *function, *path;
    const char *patterns = ingrain_lua_push_patterns_(L, "cpath", LIBRARY_PATTERNS);
    ingrain_file *file = ingrain_lua_push_file_(L);
    ingrain_status status = ingrain_lua_find_(L, &mount, patterns, luaL_gsub(L, name, ".", "/"), file);
    int is_loaded = 0;
    if (status == INGRAIN_NOT_FOUND && strchr(name, '.')) {
        lua_pushlstring(L, name, strcspn(name, "."));
        status = ingrain_lua_find_(L, &mount, patterns, lua_tostring(L, -1), file);
    }
    if (status == INGRAIN_NOT_FOUND) return 0;
    luaL_checkstack(L, 40, "ingrain");
    path = status == INGRAIN_OK ? file->path : lua_tostring(L, -1);

    /* A hyphen sets a version apart from the name: 5.1 has the version first, and the others last. */
    if (LUA_VERSION_NUM == 501 && strchr(name, '-')) name = strchr(name, '-') + 1;
    lua_pushlstring(L, name, strcspn(name, "-"));
    function = lua_pushfstring(L, "luaopen_%s", luaL_gsub(L, lua_tostring(L, -1), ".", "_"));
    if (status == INGRAIN_OK) {
        is_loaded = load_packed(L, file, path, function);
        ingrain_close(file);
    } else {
        lua_pushstring(L, ingrain_status_text(status));
    }
    if (is_loaded) return lua_pushstring(L, path), 2;
    lua_pushfstring(L, "%sembedded file '%s' does not load: %s", LUA_VERSION_NUM < 504 ? "\n\t" : "", path,
                    lua_tostring(L, -1));
    return 1;
}

static void add_library_searcher(lua_State *L) {
    ingrain_lua_push_package_value_(L, "loadlib");
    ingrain_lua_add_searcher_(L, search_libraries);
}
