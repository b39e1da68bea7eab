#include <lua.h>

int open_it(lua_State *L) {
    lua_pushstring(L, "found");
    return 1;
}
