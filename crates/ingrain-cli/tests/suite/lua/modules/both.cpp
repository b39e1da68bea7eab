// Two modules in one source, each with a flag of its own.
#include <lua.hpp>
#include <string>

extern "C" int value();

extern "C" int luaopen_a(lua_State *L) {
    lua_pushstring(L, std::to_string(FIRST + value()).c_str());
    return 1;
}

extern "C" int luaopen_b(lua_State *L) {
    lua_pushinteger(L, SECOND);
    return 1;
}
