/* ---- The module --------------------------------------------------------------------------------
 *
 * What a script gets from `require "ingrain"`.
 *
 *   read(path)                    the contents, or nil and a message
 *   exists(path)                  whether there is such a file
 *   list([folder])                the names in it, with `/` after a folder's; or nil and a message
 *   load(path [, mode [, env]])   as loadfile
 *   reload(name)                  runs a module again, and returns its new value
 *   hook_io()                     ingrain_lua_hook_io
 */

INGRAIN_INLINE_ int ingrain_lua_read_(lua_State *L) {
    size_t size;
    const char *path = luaL_checklstring(L, 1, &size);
    ingrain_file *file = ingrain_lua_push_file_(L);
    ingrain_status status = ingrain_lua_open_(L, path, size, file);
    if (status != INGRAIN_OK) return ingrain_lua_fail_(L, path, status);
    lua_pushlstring(L, (const char *)file->data, file->size);
    ingrain_close(file);
    return 1;
}

INGRAIN_INLINE_ int ingrain_lua_exists_(lua_State *L) {
    size_t length, size;
    const char *path = luaL_checklstring(L, 1, &length);
    lua_pushboolean(L, strlen(path) == length && ingrain_lua_kind_of_(L, path, &size) == INGRAIN_LUA_FILE_);
    return 1;
}

INGRAIN_INLINE_ int ingrain_lua_load_path_(lua_State *L) {
    ingrain_lua_load_options_ options = ingrain_lua_check_load_options_(L);
    size_t size;
    const char *path = luaL_checklstring(L, 1, &size);
    ingrain_file *file = ingrain_lua_push_file_(L);
    ingrain_status status = ingrain_lua_open_(L, path, size, file);
    if (status != INGRAIN_OK) return ingrain_lua_fail_(L, path, status);
    return ingrain_lua_load_(L, file, path + (*path == '/'), options);
}

/* A half-finished edit must not take the working module away, so an error puts the old value back. */
INGRAIN_INLINE_ int ingrain_lua_reload_(lua_State *L) {
    const char *name = luaL_checkstring(L, 1);
    lua_settop(L, 1);
    lua_getfield(L, LUA_REGISTRYINDEX, "_LOADED");
    lua_getfield(L, 2, name);
    lua_getglobal(L, "require");
    lua_pushvalue(L, 1);
    lua_pushnil(L);
    lua_setfield(L, 2, name);
    if (lua_pcall(L, 1, 1, 0) == 0) return 1;
    lua_pushvalue(L, 3);
    lua_setfield(L, 2, name);
    return lua_error(L);
}

INGRAIN_INLINE_ int ingrain_lua_hook_io_(lua_State *L) {
    ingrain_lua_hook_io(L);
    return 0;
}

INGRAIN_INLINE_ int ingrain_lua_open_module_(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"exists", ingrain_lua_exists_},  {"hook_io", ingrain_lua_hook_io_}, {"list", ingrain_lua_list_},
        {"load", ingrain_lua_load_path_}, {"read", ingrain_lua_read_},       {"reload", ingrain_lua_reload_},
    };
    size_t i;
    lua_newtable(L);
    for (i = 0; i < sizeof functions / sizeof *functions; i++) {
        lua_pushcfunction(L, functions[i].func);
        lua_setfield(L, -2, functions[i].name);
    }
    return 1;
}
