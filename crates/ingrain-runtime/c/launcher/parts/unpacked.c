/* ---- The files in the cache folder, for what needs real paths --------------------------------- */

#ifdef INGRAIN_LUA_UNPACK

/* Pushes `name` with a code in place of each byte that a file system might refuse or take for another. */
static const char *push_plain_name(lua_State *L, const char *name) {
    luaL_Buffer buffer;
    luaL_buffinit(L, &buffer);
    for (; *name; name++) {
        char text[4] = {*name, 0, 0, 0};
        const int is_plain = strchr("abcdefghijklmnopqrstuvwxyz0123456789-_", *name) || (*name == '.' && name[1]);
        if (!is_plain) snprintf(text, sizeof text, "%%%02x", (unsigned char)*name);
        luaL_addstring(&buffer, text);
    }
    luaL_pushresult(&buffer);
    return lua_tostring(L, -1);
}

/* Writes the path of the folder that holds all the files, in MAX_PATH_SIZE bytes. */
static ingrain_status unpack(lua_State *L, char *folder) {
    const char *name = lua_pushfstring(L, "ingrain-lua-%s", push_plain_name(L, base_name(program_of(L)->name)));
    return ingrain_unpack(scripts, name, folder, MAX_PATH_SIZE);
}

/* Is given what package.searchpath found. No hook reaches LuaFileSystem, so a program that has loaded it gets a real
 * file, if there can be one. The upvalue keeps the folder. */
static int name_for_lfs(lua_State *L) {
    char folder[MAX_PATH_SIZE];
    lua_getfield(L, LUA_REGISTRYINDEX, "_LOADED");
    lua_getfield(L, -1, "lfs");
    if (lua_toboolean(L, -1) && lua_isnil(L, lua_upvalueindex(1)) && unpack(L, folder) == INGRAIN_OK) {
        lua_pushstring(L, folder);
        lua_replace(L, lua_upvalueindex(1));
    }
    lua_settop(L, 1);
    if (lua_isnil(L, lua_upvalueindex(1))) return 1;
    ingrain_lua_push_clean_path_(L, lua_tostring(L, 1));
    lua_pushfstring(L, "%s/%s", lua_tostring(L, lua_upvalueindex(1)), lua_tostring(L, 2));
    return 1;
}

/* An overlay's files would not be among the unpacked ones. */
static void offer_real_paths(lua_State *L, const char *overlay) {
    if (overlay && *overlay) return;
    lua_pushnil(L);
    lua_pushcclosure(L, name_for_lfs, 1);
    lua_setfield(L, LUA_REGISTRYINDEX, "ingrain.to_real_path");
}

#endif
