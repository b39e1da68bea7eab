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
    size_t size;
    const char *path = luaL_checklstring(L, 1, &size);
    const ingrain_lua_mount_ *mount;
    int position, found = 0;
    for (position = 0; !found && (mount = ingrain_lua_mount_at_(L, position)) != NULL; position++) {
        ingrain_file file;
        /* The index answers without decompressing, so only a miss goes to the overlay. */
        found = ingrain_find_n(&mount->bundle, path, size, &file) != INGRAIN_NOT_FOUND;
        if (!found && ingrain_open_n(&mount->bundle, mount->overlay, path, size, &file) == INGRAIN_OK) {
            ingrain_close(&file);
            found = 1;
        }
    }
    lua_pushboolean(L, found);
    return 1;
}

/* `ingrain lua` adds this file. A program that goes through its own files does not expect it. */
INGRAIN_INLINE_ int ingrain_lua_is_notices_(const ingrain_bundle *bundle, const ingrain_entry *entry) {
    static const char name[] = "LICENSE-NOTICES.txt";
    return entry->name_size == sizeof name - 1 && memcmp(entry->name, name, sizeof name - 1) == 0 &&
           ingrain_setting(bundle, "lua.main");
}

INGRAIN_INLINE_ int ingrain_lua_list_(lua_State *L) {
    size_t size;
    const char *folder = luaL_optlstring(L, 1, "", &size);
    const ingrain_lua_mount_ *mount;
    const int is_top = strspn(folder, "/.") == size;
    int position, count = 0, found = 0;
    lua_newtable(L); /* the names that are in the list */
    lua_newtable(L);
    for (position = 0; (mount = ingrain_lua_mount_at_(L, position)) != NULL; position++) {
        ingrain_listing listing;
        ingrain_entry entry;
        ingrain_status status = ingrain_list_n(&mount->bundle, folder, size, &listing);
        found |= status == INGRAIN_OK;
        while (status == INGRAIN_OK && (status = ingrain_next(&listing, &entry)) == INGRAIN_OK) {
            if (is_top && ingrain_lua_is_notices_(&mount->bundle, &entry)) continue;
            lua_pushlstring(L, entry.name, entry.name_size);
            lua_pushstring(L, entry.is_folder ? "/" : "");
            lua_concat(L, 2);
            lua_pushvalue(L, -1);
            lua_rawget(L, -4);
            if (lua_isnil(L, -1)) {
                lua_pushvalue(L, -2);
                lua_rawseti(L, -4, ++count);
            }
            lua_pop(L, 1);
            lua_pushboolean(L, 1);
            lua_rawset(L, -4);
        }
        if (status != INGRAIN_END && status != INGRAIN_NOT_FOUND) return ingrain_lua_fail_(L, folder, status);
    }
    return found ? 1 : ingrain_lua_fail_(L, folder, INGRAIN_NOT_FOUND);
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
