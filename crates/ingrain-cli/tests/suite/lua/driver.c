/* The driver through which the readers' conformance suite questions `require "ingrain"`. */

#include "../runtime/driver.h"

#include "ingrain_lua.h"

static void answer(const char *verb, const char *path, size_t size) {
    lua_State *L = luaL_newstate();
    int status;
    luaL_openlibs(L);
    ingrain_lua_install(L, &handle, overlay);
    if (luaL_loadfile(L, SCRIPT)) abort();
    lua_pushstring(L, verb);
    lua_pushlstring(L, path, size);
    lua_newtable(L);
    for (status = INGRAIN_OK; status <= INGRAIN_IO_ERROR; status++) {
        lua_pushinteger(L, status);
        lua_setfield(L, -2, ingrain_status_text((ingrain_status)status));
    }
    lua_call(L, 3, 2);
    fputs(lua_tostring(L, -2), stdout);
    if (lua_isstring(L, -1)) print_hex(" ", lua_tostring(L, -1), (size_t)lua_rawlen(L, -1));
    lua_close(L);
}
