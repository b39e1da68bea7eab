/* It calls a function that only Lua 5.1 has. */
void lua_getfenv(void *, int);

int luaopen_native(void *L) {
    lua_getfenv(L, 1);
    return 1;
}
