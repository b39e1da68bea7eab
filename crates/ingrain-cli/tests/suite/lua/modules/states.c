/* Runs code in a new state, as a thread library does. It counts its calls, to show whether states share it. */
#include <lauxlib.h>
#include <lualib.h>

static int calls;

/* Arguments: the code, and whether to open the libraries one by one. Returns the code's result, and the count. */
static int run(lua_State *L) {
    lua_State *other = luaL_newstate();
    calls++;
    if (lua_toboolean(L, 2)) {
        luaL_requiref(other, "_G", luaopen_base, 1);
        luaL_requiref(other, "package", luaopen_package, 1);
    } else {
        luaL_openlibs(other);
    }
    (void)luaL_dostring(other, lua_tostring(L, 1));
    lua_pushstring(L, lua_tostring(other, -1));
    lua_pushinteger(L, calls);
    lua_close(other);
    return 2;
}

int luaopen_states(lua_State *L) {
    lua_pushcfunction(L, run);
    return 1;
}
