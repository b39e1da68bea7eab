/* ---- Hooks for LuaFileSystem -------------------------------------------------------------------
 *
 * Its attributes, symlinkattributes, dir and mkdir see what io.open sees.
 */

#include <time.h>

INGRAIN_INLINE_ void ingrain_lua_set_number_(lua_State *L, const char *field, size_t value) {
    lua_pushinteger(L, (lua_Integer)value);
    lua_setfield(L, -2, field);
}

/* Sets the fields of the table on top of the stack. A bundle has no times, so all are that of loading the module:
 * a program that caches by time then takes no updated file for an old one. */
INGRAIN_INLINE_ void ingrain_lua_describe_(lua_State *L, const ingrain_lua_place_ *place) {
    static const char *const zeros[] = {"dev", "uid", "gid", "rdev"};
    static const char *const times[] = {"access", "modification", "change"};
    const int is_file = place->kind == INGRAIN_LUA_FILE_;
    const size_t size = is_file ? place->size : 0;
    size_t at, inode = 0;
    for (at = 0; place->packed[at]; at++) inode = (inode * 131 + (unsigned char)place->packed[at]) % 0x7fffffff;
    for (at = 0; at < 4; at++) ingrain_lua_set_number_(L, zeros[at], 0);
    for (at = 0; at < 3; at++) lua_getfield(L, LUA_REGISTRYINDEX, "ingrain.time"), lua_setfield(L, -2, times[at]);
    ingrain_lua_set_number_(L, "ino", inode);
    ingrain_lua_set_number_(L, "nlink", 1);
    ingrain_lua_set_number_(L, "size", size);
    ingrain_lua_set_number_(L, "blksize", 4096);
    ingrain_lua_set_number_(L, "blocks", (size + 511) / 512);
    lua_pushstring(L, is_file ? "file" : "directory");
    lua_setfield(L, -2, "mode");
    lua_pushstring(L, is_file ? "rw-r--r--" : "rwxr-xr-x");
    lua_setfield(L, -2, "permissions");
}

INGRAIN_INLINE_ int ingrain_lua_attributes_(lua_State *L) {
    const int count = lua_gettop(L), is_table = lua_istable(L, 2);
    const char *field = lua_isstring(L, 2) ? lua_tostring(L, 2) : NULL;
    const ingrain_lua_place_ place = ingrain_lua_locate_(L, 1);
    if (place.kind == INGRAIN_LUA_ABSENT_ || (place.is_on_disk && !(place.is_fixed && *place.packed)))
        return ingrain_lua_redirect_(L, 1, &place), ingrain_lua_pass_on_(L, count);
    if (is_table) {
        lua_pushvalue(L, 2);
    } else {
        lua_newtable(L);
    }
    ingrain_lua_describe_(L, &place);
    if (field) lua_getfield(L, -1, field);
    return lua_isnil(L, -1) ? luaL_error(L, "invalid attribute name '%s'", field) : 1;
}

/* Pushes what ingrain.list gives for the folder. */
INGRAIN_INLINE_ void ingrain_lua_push_list_(lua_State *L, const char *folder) {
    luaL_checkstack(L, 8, "ingrain");
    lua_pushcfunction(L, ingrain_lua_list_);
    lua_pushstring(L, folder);
    if (!ingrain_lua_try_(L, 1)) lua_error(L);
}

/* Whether the packed file, or all that is in the packed folder, is the program's code. A folder's path ends in `/`. */
INGRAIN_INLINE_ int ingrain_lua_is_code_(lua_State *L, const char *path) {
    const char *end = strrchr(path, '.'), *script = ingrain_setting(&ingrain_lua_mount_at_(L, 0)->bundle, "lua.main");
    int position, is_code = 1;
    if (path[strlen(path) - 1] != '/')
        return (script && strcmp(path, script) == 0) ||
               (end && (!strcmp(end, ".lua") || !strcmp(end, ".so") || !strcmp(end, ".dll") || !strcmp(end, ".dylib")));
    ingrain_lua_push_list_(L, path);
    for (position = 1; is_code && position <= ingrain_lua_length_(L, -1); position++, lua_pop(L, 2)) {
        lua_rawgeti(L, -1, position);
        is_code = ingrain_lua_is_code_(L, lua_pushfstring(L, "%s%s", path, lua_tostring(L, -1)));
    }
    lua_pop(L, 1);
    return is_code;
}

/* A folder that is being read is a table. It has the names in reverse, so that each call takes the last. */
INGRAIN_INLINE_ int ingrain_lua_next_name_(lua_State *L) {
    int count;
    luaL_checktype(L, 1, LUA_TTABLE);
    if ((count = ingrain_lua_length_(L, 1)) == 0) return 0;
    lua_rawgeti(L, 1, count);
    lua_pushnil(L);
    lua_rawseti(L, 1, count);
    return 1;
}

INGRAIN_INLINE_ int ingrain_lua_close_folder_(lua_State *L) { return (void)L, 0; }

INGRAIN_INLINE_ void ingrain_lua_add_names_on_disk_(lua_State *L, int names, const ingrain_lua_place_ *place) {
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_pushstring(L, place->disk);
    if (lua_pcall(L, 1, 2, 0) != 0) {
        /* A file on the disk may have a packed folder's name, as the program itself often does. */
        if (!*place->packed) lua_error(L);
        return;
    }
    for (;;) {
        lua_pushvalue(L, -2);
        lua_pushvalue(L, -2);
        lua_call(L, 1, 1);
        if (lua_isnil(L, -1)) return;
        ingrain_lua_add_name_(L, names);
    }
}

/* The working folder does not show the program's own code. A tool that is run on `.` would take it for the user's. */
INGRAIN_INLINE_ int ingrain_lua_dir_(lua_State *L) {
    const int count = lua_gettop(L);
    const ingrain_lua_place_ place = ingrain_lua_locate_(L, 1);
    int names, position, hides_code;
    if (place.kind != INGRAIN_LUA_FOLDER_) return ingrain_lua_pass_on_(L, count);
    hides_code = !*place.packed && !place.is_fixed;
    lua_pushcfunction(L, ingrain_lua_next_name_);
    lua_newtable(L);
    lua_newtable(L);
    names = lua_gettop(L) - 1;
    ingrain_lua_push_list_(L, place.packed);
    for (position = ingrain_lua_length_(L, -1); position > 0; position--, lua_pop(L, 1)) {
        const char *name = (lua_rawgeti(L, -1, position), lua_tostring(L, -1));
        if (hides_code && ingrain_lua_is_code_(L, name)) continue;
        lua_pushlstring(L, name, strcspn(name, "/"));
        ingrain_lua_add_name_(L, names);
    }
    if (place.is_on_disk) ingrain_lua_add_names_on_disk_(L, names, &place);
    lua_pushliteral(L, ".."), ingrain_lua_add_name_(L, names);
    lua_pushliteral(L, "."), ingrain_lua_add_name_(L, names);
    lua_settop(L, names);
    lua_pushcfunction(L, ingrain_lua_next_name_), lua_setfield(L, names, "next");
    lua_pushcfunction(L, ingrain_lua_close_folder_), lua_setfield(L, names, "close");
    return 2;
}

INGRAIN_INLINE_ int ingrain_lua_mkdir_(lua_State *L) {
    const int count = lua_gettop(L), error = ingrain_lua_prepare_write_(L, 1, 1);
    return error ? ingrain_lua_fail_with_(L, lua_tostring(L, 1), error) : ingrain_lua_pass_on_(L, count);
}

/* Hooks the module on top of the stack. */
INGRAIN_INLINE_ void ingrain_lua_hook_lfs_(lua_State *L) {
    if (!lua_istable(L, -1)) return;
    lua_pushinteger(L, (lua_Integer)time(NULL));
    lua_setfield(L, LUA_REGISTRYINDEX, "ingrain.time");
    ingrain_lua_hook_(L, "attributes", ingrain_lua_attributes_);
    ingrain_lua_hook_(L, "symlinkattributes", ingrain_lua_attributes_);
    ingrain_lua_hook_(L, "dir", ingrain_lua_dir_);
    ingrain_lua_hook_(L, "mkdir", ingrain_lua_mkdir_);
}

/* The upvalue is the module's own loader. */
INGRAIN_INLINE_ int ingrain_lua_load_lfs_(lua_State *L) {
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    lua_call(L, lua_gettop(L) - 1, 1);
    ingrain_lua_hook_lfs_(L);
    return 1;
}

/* Asks the other searchers for the module, and wraps the loader that one of them finds. */
INGRAIN_INLINE_ int ingrain_lua_search_lfs_(lua_State *L) {
    int position;
    if (strcmp(luaL_checkstring(L, 1), "lfs") != 0) return 0;
    lua_settop(L, 1);
    ingrain_lua_push_package_table_(L, INGRAIN_LUA_SEARCHERS_);
    for (position = 1; position <= ingrain_lua_length_(L, 2); position++, lua_settop(L, 2)) {
        lua_rawgeti(L, 2, position);
        if (lua_tocfunction(L, 3) == ingrain_lua_search_lfs_) continue;
        lua_pushvalue(L, 1);
        lua_call(L, 1, 2);
        if (!lua_isfunction(L, 3)) continue;
        lua_pushvalue(L, 3);
        lua_pushcclosure(L, ingrain_lua_load_lfs_, 1);
        lua_replace(L, 3);
        return 2;
    }
    return 0;
}

/* Hooks the module if it is loaded, and whenever it is loaded from now on. */
INGRAIN_INLINE_ void ingrain_lua_watch_for_lfs_(lua_State *L) {
    ingrain_lua_push_package_value_(L, "preload");
    if (!lua_istable(L, -1)) return;
    ingrain_lua_hook_(L, "lfs", ingrain_lua_load_lfs_);
    lua_getfield(L, LUA_REGISTRYINDEX, "_LOADED");
    lua_getfield(L, -1, "lfs");
    ingrain_lua_hook_lfs_(L);
    ingrain_lua_push_package_value_(L, INGRAIN_LUA_SEARCHERS_);
    if (lua_istable(L, -1)) ingrain_lua_add_searcher_(L, ingrain_lua_search_lfs_);
}
