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

/* Pushes the state's list of bundles, oldest first. */
INGRAIN_INLINE_ void ingrain_lua_push_mounts_(lua_State *L) {
    lua_getfield(L, LUA_REGISTRYINDEX, "ingrain.mounts");
    if (!lua_isnil(L, -1)) return;
    lua_pop(L, 1);
    lua_newtable(L);
    lua_pushvalue(L, -1);
    lua_setfield(L, LUA_REGISTRYINDEX, "ingrain.mounts");
}

/* The bundle at `position` in the order of search, or NULL past the last. The list keeps it alive. */
INGRAIN_INLINE_ const ingrain_lua_mount_ *ingrain_lua_mount_at_(lua_State *L, int position) {
    const void *mount;
    ingrain_lua_push_mounts_(L);
    lua_rawgeti(L, -1, ingrain_lua_length_(L, -1) - position);
    mount = lua_touserdata(L, -1);
    lua_pop(L, 2);
    return (const ingrain_lua_mount_ *)mount;
}

/* Pushes `path` as a bundle spells it, with no empty, `.` or `..` part. Pushes nil and returns NULL
 * if it climbs out of the bundle. */
INGRAIN_INLINE_ const char *ingrain_lua_push_clean_path_(lua_State *L, const char *path) {
    size_t size = strlen(path);
    char *clean = (char *)lua_newuserdata(L, size + 1);
    size_t used = ingrain_clean_path_(path, size, clean);
    if (used == SIZE_MAX) {
        lua_pushnil(L);
    } else {
        lua_pushlstring(L, clean, used);
    }
    lua_remove(L, -2);
    return lua_tostring(L, -1);
}

INGRAIN_INLINE_ int ingrain_lua_is_set_(lua_State *L, const char *registry_key) {
    int is_set;
    lua_getfield(L, LUA_REGISTRYINDEX, registry_key);
    is_set = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return is_set;
}

INGRAIN_INLINE_ int ingrain_lua_is_absolute_(const char *path) {
    return ingrain_is_separator_(path[0]) || (path[0] && path[1] == ':');
}

/* A program builds paths from arg[0], to reach the files beside its script. The launcher lists the folders that
 * arg[0] can lead to as "ingrain.homes", whose `start` is the folder that it started in. If `path`
 * lies in a home, this pushes and returns the rest of it. Otherwise it pushes nil. */
INGRAIN_INLINE_ const char *ingrain_lua_push_path_in_home_(lua_State *L, const char *path) {
    const int result = lua_gettop(L) + 1;
    const char *clean = NULL, *rest = NULL;
    int position;
    luaL_checkstack(L, 8, "ingrain");
    lua_getfield(L, LUA_REGISTRYINDEX, "ingrain.homes");
    if (lua_istable(L, result)) {
        lua_getfield(L, result, "start");
        if (!ingrain_lua_is_absolute_(path)) path = lua_pushfstring(L, "%s/%s", lua_tostring(L, -1), path);
        clean = ingrain_lua_push_clean_path_(L, path);
    }
    for (position = 1; clean && !rest && position <= ingrain_lua_length_(L, result); position++) {
        size_t size;
        const char *home;
        lua_rawgeti(L, result, position);
        home = lua_tolstring(L, -1, &size);
        if (size == 0) rest = clean;
        if (size > 0 && strncmp(clean, home, size) == 0 && clean[size] == '/') rest = clean + size + 1;
        lua_pop(L, 1);
    }
    lua_pushstring(L, rest);
    lua_replace(L, result);
    lua_settop(L, result);
    return lua_tostring(L, result);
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

/* Pushes `first`, and then the patterns of package.path or package.cpath. A program that adds "lib/?.lua" there
 * means its own folder, which is now the bundle. */
INGRAIN_INLINE_ const char *ingrain_lua_push_patterns_(lua_State *L, const char *first, const char *field) {
    ingrain_lua_push_package_value_(L, field);
    lua_pushfstring(L, "%s;%s", first, lua_isstring(L, -1) ? lua_tostring(L, -1) : "");
    lua_remove(L, -2);
    return lua_tostring(L, -1);
}

#define INGRAIN_LUA_PATTERNS_ "?.lua;?/init.lua"

INGRAIN_INLINE_ ingrain_status ingrain_lua_open_in_(const ingrain_lua_mount_ *mount, const char *path,
                                                    ingrain_file *file) {
    ingrain_status status = path ? ingrain_open(&mount->bundle, mount->overlay, path, file) : INGRAIN_NOT_FOUND;
    return mount->overlay && status == INGRAIN_NOT_A_BUNDLE ? INGRAIN_NOT_FOUND : status;
}

/* Opens the first file that one of the patterns names, with `stem` for its `?`. Unless there is none, it leaves the
 * file's name on top of the stack. */
INGRAIN_INLINE_ ingrain_status ingrain_lua_find_(lua_State *L, const ingrain_lua_mount_ *mount, const char *patterns,
                                                 const char *stem, ingrain_file *file) {
    const int top = lua_gettop(L), is_hooked = ingrain_lua_is_set_(L, "ingrain.hooked");
    size_t size;
    luaL_checkstack(L, 8, "ingrain");
    for (; *patterns; patterns += size + (patterns[size] == ';'), lua_settop(L, top)) {
        const int is_relative = !ingrain_lua_is_absolute_(patterns);
        ingrain_status status = INGRAIN_NOT_FOUND;
        const char *path;
        size = strcspn(patterns, ";");
        if (size == 0 || !(is_relative || is_hooked)) continue;
        lua_pushlstring(L, patterns, size);
        path = luaL_gsub(L, lua_tostring(L, -1), "?", stem);
        if (is_relative) {
            status = ingrain_lua_open_in_(mount, ingrain_lua_push_clean_path_(L, path), file);
            lua_pop(L, 1);
        }
        if (status == INGRAIN_NOT_FOUND && is_hooked)
            status = ingrain_lua_open_in_(mount, ingrain_lua_push_path_in_home_(L, path), file);
        if (status != INGRAIN_NOT_FOUND) return status;
    }
    return INGRAIN_NOT_FOUND;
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
