/* The driver through which the readers' conformance suite questions `require "ingrain"`. */

#include "../runtime/driver.h"

#include "ingrain_lua.h"

static const char script[] =
    "local verb, path, numbers = ...\n"
    "local ingrain = require 'ingrain'\n"
    "local function hex(text) return (text:gsub('.', function(c) return ('%02x'):format(c:byte()) end)) end\n"
    "local result, message = (verb == 'open' and ingrain.read or ingrain.list)(path)\n"
    "if not result then return numbers[message:match '.*: (.*)'] end\n"
    "if verb == 'open' then return assert(ingrain.exists(path)) and '0', result end\n"
    "local folder = path:gsub('^/', ''):gsub('[^/]$', '%0/')\n"
    "for i, entry in ipairs(result) do\n"
    "  local name, slash = entry:match '^(.-)(/?)$'\n"
    "  result[i] = (';%s =%s =%s'):format(slash == '' and 'file' or 'folder', hex(folder .. name), hex(name))\n"
    "end\n"
    "return '0' .. table.concat(result)\n";

static void answer(const char *verb, const char *path, size_t size) {
    lua_State *L = luaL_newstate();
    int status;
    luaL_openlibs(L);
    ingrain_lua_install(L, &handle, overlay);
    if (luaL_loadstring(L, script)) abort();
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
