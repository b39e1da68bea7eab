/* It refers to each function in the list FUNCTIONS, and its value is their number. */
#include <lauxlib.h>
#include <lualib.h>

void *all[] = {FUNCTIONS};

int luaopen_native(lua_State *L) {
    lua_pushinteger(L, sizeof all / sizeof *all);
    return 1;
}
