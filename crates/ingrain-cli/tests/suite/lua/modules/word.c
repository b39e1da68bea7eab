/* A module whose value comes from a header and from a flag. */
#include <lua.h>

#include "word.h"

int luaopen_a_b(lua_State *L) {
    lua_pushstring(L, WORD MORE);
    return 1;
}
