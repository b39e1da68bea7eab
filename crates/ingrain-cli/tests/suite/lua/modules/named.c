/* `MODULE(name)` defines a module whose value is its name. A case adds those lines. */
#include <lua.h>

#define MODULE(name)                                                                                                   \
    int luaopen_##name(lua_State *L) {                                                                                 \
        lua_pushstring(L, #name);                                                                                      \
        return 1;                                                                                                      \
    }
