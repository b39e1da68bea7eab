/* A program with its own Lua state and two bundles. It runs the script that its argument names. */

#include <stdlib.h>

#include "base.h"
#include "extra.h"
#include "ingrain_lua.h"

#ifndef LUA_JITLIBNAME
/* How many more times memory may grow; any number of times if negative. */
static lua_Integer allowed = -1;

static void *allocate(void *context, void *block, size_t old_size, size_t size) {
    (void)context;
    if (size == 0) return free(block), (void *)NULL;
    if (!block || size > old_size) {
        if (allowed == 0) return NULL;
        if (allowed > 0) allowed--;
    }
    return realloc(block, size);
}

static int limit_allocations(lua_State *L) {
    allowed = lua_tointeger(L, 1);
    return 0;
}
#endif

int main(int argc, char **argv) {
    char overlay[] = "live";
    lua_State *L = luaL_newstate();
    int failed;
    luaL_openlibs(L);
#ifndef LUA_JITLIBNAME
    lua_setallocf(L, allocate, NULL);
    lua_register(L, "limit_allocations", limit_allocations);
#endif
    lua_settop(L, 0);
    ingrain_lua_install(L, base, NULL);
    ingrain_lua_install(L, extra, overlay);
    memset(overlay, 0, sizeof overlay);
    if (argc != 2 || lua_gettop(L) != 0) return 2;

    failed = luaL_dofile(L, argv[1]);
    if (failed) fprintf(stderr, "%s\n", lua_tostring(L, -1));
    lua_close(L);
    return failed;
}
