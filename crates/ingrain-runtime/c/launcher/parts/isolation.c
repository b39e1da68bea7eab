/* ---- What the program takes from its surroundings --------------------------------------------- */

enum { MAX_PATH_SIZE = 4096 };

/* Adds the folder of this file to the list on top of the stack. */
static void add_home(lua_State *L, const char *start, const char *file) {
    const int list = lua_gettop(L);
    const char *home = ingrain_lua_push_clean_path_(
        L, lua_pushfstring(L, "%s/%s/..", ingrain_lua_is_absolute_(file) ? "" : start, file));
    if (home) lua_rawseti(L, list, ingrain_lua_length_(L, list) + 1);
    lua_settop(L, list);
}

/* Sets what ingrain_lua_push_path_in_home_ reads: the folders of `file`, and of `other` unless that is NULL. */
static void list_homes(lua_State *L, const char *file, const char *other) {
    char start[MAX_PATH_SIZE];
#ifdef _WIN32
    if (!_getcwd(start, sizeof start)) return;
#else
    if (!getcwd(start, sizeof start)) return;
#endif
    lua_newtable(L);
    lua_pushstring(L, start);
    lua_setfield(L, -2, "start");
    add_home(L, start, file);
    if (other) add_home(L, start, other);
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

static void isolate(lua_State *L, const run *program) {
    char executable[MAX_PATH_SIZE];
    const char *real = find_executable(program->name, executable) ? executable : NULL;
    if (base_name(program->name) != program->name) {
        /* Programs follow a link to themselves, to find where they are installed. */
        list_homes(L, program->name, real);
    } else if (real) {
        /* It was found on the PATH. A script would take the bare name for a file in the current folder. */
        lua_getglobal(L, "arg");
        lua_pushstring(L, real);
        lua_rawseti(L, -2, 0);
        lua_pop(L, 1);
        list_homes(L, real, NULL);
    }

    /* Lua's own paths name the current folder, and the modules that happen to be installed. */
    lua_getglobal(L, "package");
    lua_pushliteral(L, "");
    lua_setfield(L, -2, "path");
    lua_pushliteral(L, "");
    lua_setfield(L, -2, "cpath");
    lua_pop(L, 1);
    lua_pushboolean(L, 1);
    lua_setfield(L, LUA_REGISTRYINDEX, "ingrain.isolated");
#ifdef _WIN32
    match_console();
#endif
}
