/* Modules whose names cannot be told from those of their functions. */
#include <lua.h>

int luaopen__openssl(lua_State *L) {
    lua_pushfstring(L, "I am %s", lua_tostring(L, 1));
    return 1;
}

int luaopen_a_b_c(lua_State *L) { return luaopen__openssl(L); }
