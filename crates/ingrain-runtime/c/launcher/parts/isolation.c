/* ---- What the program takes from its surroundings --------------------------------------------- */

/* Adds the folder of this file to the list on top of the stack. */
static void add_home(lua_State *L, const char *file) {
    const int list = lua_gettop(L);
    const char *path = lua_pushfstring(L, "%s/%s/..", ingrain_lua_is_absolute_(file) ? "" : program.start, file);
    if (ingrain_lua_push_clean_path_(L, path)) lua_rawseti(L, list, ingrain_lua_length_(L, list) + 1);
    lua_settop(L, list);
}

/* Sets what ingrain_lua_path_in_home_ reads: the folders that arg[0] can lead to. */
static void list_homes(lua_State *L) {
    if (!*program.start) return;
    lua_pushstring(L, program.start);
    lua_setfield(L, LUA_REGISTRYINDEX, "ingrain.start");
    lua_newtable(L);
    if (!is_on("lua.isolated")) add_home(L, program.script);
    if (is_on("lua.isolated") && base_name(program.name) != program.name) add_home(L, program.name);
    /* Programs follow a link to themselves, to find where they are installed. */
    if (*program.executable) add_home(L, program.executable);
    lua_setfield(L, LUA_REGISTRYINDEX, "ingrain.homes");
}

/* Writes the executable's full path, with no link in it, in MAX_PATH_SIZE bytes. Returns whether it is known. */
static int find_executable(const char *name, char *path) {
#ifdef _WIN32
    const DWORD size = GetModuleFileNameA(NULL, path, MAX_PATH_SIZE);
    return (void)name, size > 0 && size < MAX_PATH_SIZE;
#else
#ifdef __APPLE__
    char found[MAX_PATH_SIZE];
    uint32_t capacity = sizeof found;
    if (_NSGetExecutablePath(found, &capacity) == 0) name = found;
#elif defined(__linux__)
    if (!strchr(name, '/')) name = "/proc/self/exe";
#endif
    return strchr(name, '/') && realpath(name, path);
#endif
}

#ifdef _WIN32
static UINT console_code_page;

static void restore_console(void) {
    fflush(NULL);
    SetConsoleOutputCP(console_code_page);
}

/* The program's manifest makes its text UTF-8. The console keeps its own code page, and outlives the program. */
static void match_console(void) {
    console_code_page = GetACP() == CP_UTF8 ? GetConsoleOutputCP() : 0;
    if (console_code_page && console_code_page != CP_UTF8 && SetConsoleOutputCP(CP_UTF8)) atexit(restore_console);
}
#endif

/* Lua's own paths name the current folder, and the modules that happen to be installed. */
static void isolate(lua_State *L) {
    lua_getfield(L, LUA_REGISTRYINDEX, "_LOADED");
    lua_getfield(L, -1, "package");
    lua_pushliteral(L, "");
    lua_setfield(L, -2, "path");
    lua_pushliteral(L, "");
    lua_setfield(L, -2, "cpath");
    lua_pop(L, 2);
    lua_pushboolean(L, 1);
    lua_setfield(L, LUA_REGISTRYINDEX, "ingrain.isolated");
}
