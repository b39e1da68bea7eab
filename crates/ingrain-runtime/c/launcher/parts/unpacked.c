/* ---- The files in the cache folder, for libraries to load from --------------------------------- */

#ifdef INGRAIN_LUA_UNPACK

/* Pushes `name` percent-encoded, so that it is a safe file name on case-insensitive systems too. */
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
    const char *name = lua_pushfstring(L, "ingrain-lua-%s", push_plain_name(L, base_name(program.name)));
    return ingrain_unpack(scripts, name, folder, MAX_PATH_SIZE);
}

#endif
