/* A module as LuaRocks builds one for Windows: it imports from lua54.dll, and from a DLL beside it. */
__declspec(dllimport) const char *lua_pushfstring(void *, const char *, ...);
int value(void);

__declspec(dllexport) int luaopen_lib_native(void *L) {
    lua_pushfstring(L, "%d %f", value(), 0.5);
    return 1;
}
