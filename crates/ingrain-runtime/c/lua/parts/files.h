/* ---- Opening and compiling files ---------------------------------------------------------------
 *
 * A Lua error is a longjmp, so no C frame here owns memory. An open file lives in a userdata: it is
 * closed as soon as it has been used, or by the collector if an error came first.
 */

#include "ingrain_path.h"

#if LUA_VERSION_NUM == 501
#define ingrain_lua_length_(L, index) ((int)lua_objlen(L, index))
#else
#define ingrain_lua_length_(L, index) ((int)lua_rawlen(L, index))
#endif

/* What one call installed: a userdata, with the overlay's name after it. */
typedef struct ingrain_lua_mount_ {
    ingrain_bundle bundle;
    /* A Mach-O header, or NULL. With one, the handle holds no bundle. */
    const void *image;
    const char *overlay;
} ingrain_lua_mount_;

INGRAIN_INLINE_ ingrain_lua_mount_ *ingrain_lua_push_mount_(lua_State *L, const char *overlay) {
    size_t size = overlay && *overlay ? strlen(overlay) + 1 : 0;
    ingrain_lua_mount_ *mount = (ingrain_lua_mount_ *)lua_newuserdata(L, sizeof *mount + size);
    memset(mount, 0, sizeof *mount);
    if (size) mount->overlay = (const char *)memcpy(mount + 1, overlay, size);
    return mount;
}

/* Pushes the state's list of bundles, oldest first. luaL_newmetatable puts a new table in the registry if need be. */
INGRAIN_INLINE_ void ingrain_lua_push_mounts_(lua_State *L) { luaL_newmetatable(L, "ingrain.mounts"); }

/* The bundle at `position` in the order of search, or NULL past the last. The list keeps it alive. */
INGRAIN_INLINE_ const ingrain_lua_mount_ *ingrain_lua_mount_at_(lua_State *L, int position) {
    const void *mount;
    ingrain_lua_push_mounts_(L);
    lua_rawgeti(L, -1, ingrain_lua_length_(L, -1) - position);
    mount = lua_touserdata(L, -1);
    lua_pop(L, 2);
    return (const ingrain_lua_mount_ *)mount;
}

INGRAIN_INLINE_ int ingrain_lua_is_set_(lua_State *L, const char *registry_key) {
    int is_set;
    lua_getfield(L, LUA_REGISTRYINDEX, registry_key);
    is_set = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return is_set;
}

INGRAIN_INLINE_ int ingrain_lua_collect_file_(lua_State *L) {
    ingrain_close((ingrain_file *)luaL_checkudata(L, 1, "ingrain.file"));
    return 0;
}

/* Pushes room for one open file, which the collector closes. */
INGRAIN_INLINE_ ingrain_file *ingrain_lua_push_file_(lua_State *L) {
    ingrain_file *file = (ingrain_file *)lua_newuserdata(L, sizeof *file);
    memset(file, 0, sizeof *file);
    if (luaL_newmetatable(L, "ingrain.file")) {
        lua_pushcfunction(L, ingrain_lua_collect_file_);
        lua_setfield(L, -2, "__gc");
    }
    lua_setmetatable(L, -2);
    return file;
}

/* Opens a path from the first bundle or overlay that has it. */
INGRAIN_INLINE_ ingrain_status ingrain_lua_open_(lua_State *L, const char *path, size_t size, ingrain_file *file) {
    const ingrain_lua_mount_ *mount;
    int position;
    for (position = 0; (mount = ingrain_lua_mount_at_(L, position)) != NULL; position++) {
        ingrain_status status = ingrain_open_n(&mount->bundle, mount->overlay, path, size, file);
        if (status != INGRAIN_NOT_FOUND) return status;
    }
    return INGRAIN_NOT_FOUND;
}

/* Pushes a field of the package library, which is there even if a sandbox has hidden the global. */
INGRAIN_INLINE_ void ingrain_lua_push_package_value_(lua_State *L, const char *field) {
    lua_getfield(L, LUA_REGISTRYINDEX, "_LOADED");
    if (lua_istable(L, -1)) lua_getfield(L, -1, "package"), lua_remove(L, -2);
    if (lua_istable(L, -1)) lua_getfield(L, -1, field), lua_remove(L, -2);
}

#define INGRAIN_LUA_SEARCHERS_ (LUA_VERSION_NUM == 501 ? "loaders" : "searchers")

INGRAIN_INLINE_ void ingrain_lua_push_package_table_(lua_State *L, const char *field) {
    ingrain_lua_push_package_value_(L, field);
    if (!lua_istable(L, -1)) luaL_error(L, "ingrain: there is no package.%s; call luaL_openlibs first", field);
}

/* Pops a value, and puts the searcher, with that as its upvalue, just after the one for package.preload. */
INGRAIN_INLINE_ void ingrain_lua_add_searcher_(lua_State *L, lua_CFunction searcher) {
    int count, position;
    lua_pushcclosure(L, searcher, 1);
    ingrain_lua_push_package_table_(L, INGRAIN_LUA_SEARCHERS_);
    count = ingrain_lua_length_(L, -1);
    for (position = count; position > 1; position--) {
        lua_rawgeti(L, -1, position);
        lua_rawseti(L, -2, position + 1);
    }
    lua_insert(L, -2);
    lua_rawseti(L, -2, count > 0 ? 2 : 1);
    lua_pop(L, 1);
}

/* Calls a function that fails as io.open does, with `count` arguments. Returns whether it succeeded, and leaves its
 * result, or else nil and its message. */
INGRAIN_INLINE_ int ingrain_lua_try_(lua_State *L, int count) {
    lua_call(L, count, 2);
    if (lua_isnil(L, -2)) return 0;
    lua_pop(L, 1);
    return 1;
}

/* Returns nil and a message to Lua, as the io library does. */
INGRAIN_INLINE_ int ingrain_lua_fail_(lua_State *L, const char *path, ingrain_status status) {
    lua_pushnil(L);
    lua_pushfstring(L, "%s: %s", path, ingrain_status_text(status));
    return 2;
}

/* How many bytes luaL_loadfile would skip, and luaL_loadbuffer would not. */
INGRAIN_INLINE_ size_t ingrain_lua_preamble_(const char *text, size_t size) {
    size_t at = 0;
#ifdef LUA_JITLIBNAME
    /* LuaJIT's lexer does the skipping. */
    size = 0;
#elif LUA_VERSION_NUM > 501
    if (size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) at = 3;
#endif
    if (at < size && text[at] == '#') {
        while (at < size && text[at] != '\n') at++;
        /* The newline stays, so that line numbers hold, unless bytecode follows. */
        if (size - at > 1 && text[at + 1] == LUA_SIGNATURE[0]) at++;
    }
    return at;
}

/* Compiles a file's bytes as luaL_loadfilex would: pushes the chunk and returns 1, or a message and 0. */
INGRAIN_INLINE_ int ingrain_lua_compile_(lua_State *L, const void *bytes, size_t size, const char *path,
                                         const char *mode) {
    const char *text = (const char *)bytes;
    const char *name = lua_pushfstring(L, "@%s", path);
    size_t skip = ingrain_lua_preamble_(text, size);
#if LUA_VERSION_NUM > 501 || defined(LUA_JITLIBNAME)
    int status = luaL_loadbufferx(L, text + skip, size - skip, name, mode);
#else
    int status = luaL_loadbuffer(L, text + skip, size - skip, name);
    (void)mode;
#endif
    lua_remove(L, -2);
    return status == 0;
}

/* What `loadfile` takes after the file's name. */
typedef struct ingrain_lua_load_options_ {
    const char *mode;
    /* The environment's place on the stack, or 0. */
    int environment;
} ingrain_lua_load_options_;

INGRAIN_INLINE_ ingrain_lua_load_options_ ingrain_lua_check_load_options_(lua_State *L) {
    ingrain_lua_load_options_ options = {NULL, 0};
#if LUA_VERSION_NUM > 501 || defined(LUA_JITLIBNAME)
    options.mode = luaL_optstring(L, 2, NULL);
    if (LUA_VERSION_NUM > 501 ? !lua_isnone(L, 3) : lua_istable(L, 3)) options.environment = 3;
#endif
    /* This mode would leave the chunk pointing into a buffer that is about to be freed. */
    luaL_argcheck(L, LUA_VERSION_NUM < 505 || !options.mode || !strchr(options.mode, 'B'), 2, "invalid mode");
    return options;
}

/* Compiles and closes a file, and returns to Lua what `loadfile` does. */
INGRAIN_INLINE_ int ingrain_lua_load_(lua_State *L, ingrain_file *file, const char *path,
                                      ingrain_lua_load_options_ options) {
    int compiled = ingrain_lua_compile_(L, file->data, file->size, path, options.mode);
    ingrain_close(file);
    if (!compiled) {
        lua_pushnil(L);
        lua_insert(L, -2);
        return 2;
    }
    if (options.environment) {
        lua_pushvalue(L, options.environment);
#if LUA_VERSION_NUM == 501
        lua_setfenv(L, -2);
#else
        if (!lua_setupvalue(L, -2, 1)) lua_pop(L, 1);
#endif
    }
    return 1;
}
