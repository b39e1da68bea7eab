/* A module whose value comes from another library. */
#include <lua.h>

int value(void);

int luaopen_caller(lua_State *L) {
    lua_pushinteger(L, value());
    return 1;
}
