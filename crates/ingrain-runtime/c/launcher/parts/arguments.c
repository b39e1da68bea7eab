/* ---- Arguments -------------------------------------------------------------------------------- */

/* Sets `arg` to the command line, with the word at `script_at` at index 0. */
static void set_arg(lua_State *L, int script_at) {
    int i;
    lua_createtable(L, program.argc, script_at + 1);
    for (i = 0; i < program.argc; i++) {
        lua_pushstring(L, program.argv[i]);
        lua_rawseti(L, -2, i - script_at);
    }
    lua_setglobal(L, "arg");
}

/* The program stands where the interpreter would: at -1, before the script. */
static void put_script_in_arg(lua_State *L) {
    lua_getglobal(L, "arg");
    lua_rawgeti(L, -1, 0);
    lua_rawseti(L, -2, -1);
    lua_pushstring(L, program.script);
    lua_rawseti(L, -2, 0);
    lua_pop(L, 1);
}

/* Calls the chunk on top of the stack with the words that follow the one at `script_at`. */
static int call_script(lua_State *L, int script_at) {
    int count = 0, i;
    luaL_checkstack(L, program.argc + 3, "too many arguments to script");
    for (i = script_at + 1; i < program.argc; i++, count++) lua_pushstring(L, program.argv[i]);
    return call(L, count);
}

#ifdef _WIN32
/* argv is in the ANSI code page, with `?` for each letter that it lacks, so this starts again from UTF-16. */
static int open_arguments(lua_State *L) {
    typedef wchar_t **(WINAPI * splitter)(const wchar_t *, int *);
    /* Loaded only here, since shell32 would slow the start of every program. */
    HMODULE shell = LoadLibraryExW(L"shell32.dll", NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    splitter split = shell ? (splitter)(void (*)(void))GetProcAddress(shell, "CommandLineToArgvW") : NULL;
    int count = 0, i;
    wchar_t **wide = split ? split(GetCommandLineW(), &count) : NULL;
    if (!wide) return luaL_error(L, "cannot read the command line");
    lua_newtable(L);
    for (i = 1; i < count; i++) {
        int size = WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, NULL, 0, NULL, NULL);
        char *text = (char *)lua_newuserdata(L, (size_t)size);
        WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, text, size, NULL, NULL);
        lua_pushstring(L, text);
        lua_rawseti(L, -3, i);
        lua_pop(L, 1);
    }
    LocalFree(wide);
    return 1;
}
#else
static int open_arguments(lua_State *L) {
    int i;
    lua_newtable(L);
    for (i = 1; i < program.argc; i++) {
        lua_pushstring(L, program.argv[i]);
        lua_rawseti(L, -2, i);
    }
    return 1;
}
#endif
