/* ---- The searcher ------------------------------------------------------------------------------
 *
 * What `require` calls. It follows each version's own searcher for Lua files:
 *
 *                                   5.1, LuaJIT    5.2, 5.3       5.4, 5.5
 *   the list in `package`           loaders        searchers      searchers
 *   a module's arguments            name           name, file     name, file
 *   who starts a miss's first line  the searcher   the searcher   require
 */

#include "ingrain_macho.h"

/* Returns to `require` the chunk on top of the stack, or raises the message that is there. */
INGRAIN_INLINE_ int ingrain_lua_found_(lua_State *L, int compiled, const char *name, const char *path) {
    if (!compiled) {
        return luaL_error(L, "error loading module '%s' from file '%s':\n\t%s", name, path, lua_tostring(L, -1));
    }
    if (LUA_VERSION_NUM == 501) return 1;
    lua_pushstring(L, path);
    return 2;
}

/* Returns to `require` the first file that a pattern names, or 0 if there is none. */
INGRAIN_INLINE_ int ingrain_lua_search_in_(lua_State *L, const ingrain_bundle *bundle, const char *overlay,
                                           const char *name, const char *stem) {
    const ingrain_lua_mount_ mount = {*bundle, NULL, overlay};
    const char *patterns = ingrain_lua_push_patterns_(L, "path", INGRAIN_LUA_PATTERNS_), *path;
    ingrain_file *file = ingrain_lua_push_file_(L);
    ingrain_status status = ingrain_lua_find_(L, &mount, patterns, stem, file);
    int compiled = 0;
    if (status == INGRAIN_NOT_FOUND) {
        lua_pop(L, 2);
        return 0;
    }
    /* A module at the top has one name, whether or not package.path has Lua's own "./?.lua". */
    path = lua_tostring(L, -1);
    if (path[0] == '.' && ingrain_is_separator_(path[1]) && strncmp(path + 2, stem, strlen(stem)) == 0)
        path = ingrain_lua_push_clean_path_(L, path);
    if (status == INGRAIN_OK) {
        compiled = ingrain_lua_compile_(L, file->data, file->size, path, NULL);
        ingrain_close(file);
    } else {
        lua_pushstring(L, ingrain_status_text(status));
    }
    return ingrain_lua_found_(L, compiled, name, path);
}

INGRAIN_INLINE_ int ingrain_lua_search_(lua_State *L) {
    const ingrain_bundle no_bundle = {NULL, NULL, 0, {NULL}, {NULL}};
    const ingrain_lua_mount_ *mount = (const ingrain_lua_mount_ *)lua_touserdata(L, lua_upvalueindex(1));
    const char *name = luaL_checkstring(L, 1);
    const char *stem = luaL_gsub(L, name, ".", "/");
    const char *newline = LUA_VERSION_NUM < 504 ? "\n\t" : "";
    const void *section;
    size_t size;
    int results = 0;

    /* All of the overlay comes first, so that a module can move from foo.lua to foo/init.lua. */
    if (mount->overlay) results = ingrain_lua_search_in_(L, &no_bundle, mount->overlay, name, stem);
    if (results) return results;

    if (!mount->image) {
        results = ingrain_lua_search_in_(L, &mount->bundle, NULL, name, stem);
        if (results) return results;
        lua_pushfstring(L, "%sno embedded file '%s.lua'\n\tno embedded file '%s/init.lua'", newline, stem, stem);
    } else if ((section = ingrain_macho_section_(mount->image, SIZE_MAX, "Lua", name, &size)) != NULL) {
        const char *path = lua_pushfstring(L, "%s.lua", stem);
        return ingrain_lua_found_(L, ingrain_lua_compile_(L, section, size, path, NULL), name, path);
    } else {
        lua_pushfstring(L, "%sno section 'Lua,%s'", newline, name);
    }
    return 1;
}

INGRAIN_INLINE_ void ingrain_lua_install(lua_State *L, const ingrain_bundle *bundle, const char *overlay_dir) {
    luaL_checkstack(L, 4, "ingrain");
    ingrain_lua_push_package_table_(L, "preload");
    lua_pushcfunction(L, ingrain_lua_open_module_);
    lua_setfield(L, -2, "ingrain");
    lua_pop(L, 1);

    ingrain_lua_push_mount_(L, overlay_dir)->bundle = *bundle;
    ingrain_lua_push_mounts_(L);
    lua_pushvalue(L, -2);
    lua_rawseti(L, -2, ingrain_lua_length_(L, -2) + 1);
    lua_pop(L, 1);
    ingrain_lua_add_searcher_(L, ingrain_lua_search_);
}

INGRAIN_INLINE_ int ingrain_lua_install_macho(lua_State *L, const void *header, const char *overlay_dir) {
    if (!header || !ingrain_macho_word_size_(header)) return 0;
    luaL_checkstack(L, 4, "ingrain");
    ingrain_lua_push_mount_(L, overlay_dir)->image = header;
    ingrain_lua_add_searcher_(L, ingrain_lua_search_);
    return 1;
}
