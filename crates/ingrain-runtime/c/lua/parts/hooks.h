/* ---- Putting the hooks in place ---------------------------------------------------------------- */

INGRAIN_INLINE_ void ingrain_lua_hook_io_library_(lua_State *L) {
    lua_getfield(L, -1, "open");
    if (!lua_isfunction(L, -1)) return;
    lua_setfield(L, LUA_REGISTRYINDEX, "ingrain.io.open");
    ingrain_lua_hook_(L, "open", ingrain_lua_io_open_);
    ingrain_lua_hook_(L, "lines", ingrain_lua_io_lines_);
    ingrain_lua_hook_(L, "input", ingrain_lua_io_input_);
    ingrain_lua_hook_(L, "output", ingrain_lua_io_output_);
}

INGRAIN_INLINE_ void ingrain_lua_hook_io(lua_State *L) {
    const int globals = lua_gettop(L) + 1;
    luaL_checkstack(L, 16, "ingrain");
    if (ingrain_lua_is_set_(L, "ingrain.hooked")) return;
    lua_pushboolean(L, 1);
    lua_setfield(L, LUA_REGISTRYINDEX, "ingrain.hooked");
#if LUA_VERSION_NUM == 501
    lua_pushvalue(L, LUA_GLOBALSINDEX);
#else
    lua_pushglobaltable(L);
#endif
    ingrain_lua_hook_(L, "dofile", ingrain_lua_dofile_);
    ingrain_lua_hook_(L, "loadfile", ingrain_lua_loadfile_);
    lua_getfield(L, globals, "package");
    if (lua_istable(L, -1)) ingrain_lua_hook_(L, "searchpath", ingrain_lua_searchpath_);
    lua_getfield(L, globals, "os");
    if (lua_istable(L, -1)) ingrain_lua_hook_(L, "remove", ingrain_lua_os_remove_);
    if (lua_istable(L, -1)) ingrain_lua_hook_(L, "rename", ingrain_lua_os_rename_);
    lua_getfield(L, globals, "io");
    if (lua_istable(L, -1)) ingrain_lua_hook_io_library_(L);
    ingrain_lua_watch_for_lfs_(L);
    lua_settop(L, globals - 1);
}
