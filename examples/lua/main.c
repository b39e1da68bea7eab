/* A C program whose Lua modules and data are inside it. With GREET_OVERLAY=scripts in the environment,
 * it reads them from that folder instead, so an edit needs no rebuild. */

#include <stdlib.h>

#include "ingrain_lua.h"
#include "scripts.h"

static int greet(lua_State *L) {
    luaL_openlibs(L);
    ingrain_lua_install(L, scripts, getenv("GREET_OVERLAY"));

    lua_getglobal(L, "require");
    lua_pushliteral(L, "greeter");
    lua_call(L, 1, 1);
    lua_pushstring(L, (const char *)lua_touserdata(L, 1));
    lua_call(L, 1, 0);
    return 0;
}

int main(int argc, char **argv) {
    static char world[] = "world";
    lua_State *L = luaL_newstate();
    int failed;
    if (!L) return EXIT_FAILURE;

    lua_pushcfunction(L, greet);
    lua_pushlightuserdata(L, argc > 1 ? argv[1] : world);
    failed = lua_pcall(L, 1, 0, 0);
    if (failed) fprintf(stderr, "%s\n", lua_tostring(L, -1));
    lua_close(L);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
