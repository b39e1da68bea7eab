/* ---- Giving a Lua state the bundle -------------------------------------------------------------- */

/* Adds the searchers and the linked modules, to a state that has the package library. */
static void install(lua_State *L) {
    if (ingrain_lua_is_set_(L, "ingrain.mounts")) return;
    luaL_checkstack(L, 16, "ingrain");
    ingrain_lua_push_package_table_(L, "preload");
    lua_pushcfunction(L, open_arguments);
    lua_setfield(L, -2, "ingrain.arguments");
#define MODULE(name, open) lua_pushcfunction(L, open), lua_setfield(L, -2, name);
    INGRAIN_LUA_MODULES
#undef MODULE
    lua_pop(L, 1);
    add_library_searcher(L);
    ingrain_lua_install(L, scripts, ingrain_setting(scripts, "lua.overlay"));
    list_homes(L);
    if (is_on("lua.isolated")) isolate(L);
}

static void open_libraries(lua_State *L) {
    luaL_openlibs(L);
    install(L);
    if (is_on("lua.hook-io")) ingrain_lua_hook_io(L);
}

/* A thread library makes states of its own, and opens them with one of these two functions. Lua's have other names. */
#ifdef INGRAIN_LUA_EVERY_STATE
#undef luaL_openlibs
#undef luaopen_package
#ifdef _WIN32
#define EXPORTED INGRAIN_EXTERN_C_ __declspec(dllexport)
#else
#define EXPORTED INGRAIN_EXTERN_C_ __attribute__((__visibility__("default")))
#endif
EXPORTED void luaL_openlibs(lua_State *L);
EXPORTED int luaopen_package(lua_State *L);

void luaL_openlibs(lua_State *L) { open_libraries(L); }

int luaopen_package(lua_State *L) {
    plain_luaopen_package(L);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, "_LOADED");
    lua_pushvalue(L, -2);
    lua_setfield(L, -2, "package");
    lua_pop(L, 1);
    install(L);
    return 1;
}
#endif
