/* ---- Hooks -------------------------------------------------------------------------------------
 *
 * Stands in for dofile, loadfile, package.searchpath and the io library's functions that read a named file. Each hook
 * has the function that it replaced as its upvalue.
 *
 * An embedded file opens as one of the io library's own handles, around a FILE that reads from
 * memory. So every format of `read`, io.type, io.input and C modules work on it with no code here.
 */

#include "ingrain_stdio.h"

/* Does what the replaced function does with the first `count` values. A plain C function runs in this
 * very frame, so that its messages and tracebacks are those of an unhooked call. */
INGRAIN_INLINE_ int ingrain_lua_pass_on_(lua_State *L, int count) {
    lua_CFunction original = lua_tocfunction(L, lua_upvalueindex(1));
    int is_plain = original && !lua_getupvalue(L, lua_upvalueindex(1), 1);
    lua_settop(L, count);
    if (is_plain) return original(L);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    lua_call(L, count, LUA_MULTRET);
    return lua_gettop(L);
}

/* Replaces a function in the table on top of the stack, unless a sandbox has removed it. */
INGRAIN_INLINE_ void ingrain_lua_hook_(lua_State *L, const char *name, lua_CFunction hook) {
    lua_getfield(L, -1, name);
    if (lua_isfunction(L, -1)) {
        lua_pushvalue(L, -1);
        lua_pushcclosure(L, hook, 1);
#if LUA_VERSION_NUM == 501
        /* The io library keeps its state in the environment of the running function. */
        lua_getfenv(L, -2);
        lua_setfenv(L, -2);
#endif
        lua_setfield(L, -3, name);
    }
    lua_pop(L, 1);
}

/* Pushes the packed file that the first argument names, unless the disk wins. Packed code wins for a relative path
 * too, so that a stranger's script in the working folder is not run. */
INGRAIN_INLINE_ ingrain_status ingrain_lua_open_argument_(lua_State *L, int is_code, ingrain_file **file) {
    const ingrain_lua_place_ place = ingrain_lua_locate_(L, 1);
    if (place.kind != INGRAIN_LUA_FILE_) return INGRAIN_NOT_FOUND;
    if (place.is_on_disk && !place.is_fixed && !(is_code && !ingrain_lua_is_absolute_(place.disk)))
        return ingrain_lua_redirect_(L, 1, &place), INGRAIN_NOT_FOUND;
    *file = ingrain_lua_push_file_(L);
    return ingrain_lua_open_(L, place.packed, strlen(place.packed), *file);
}

/* The other hooks can open the name that this returns. */
INGRAIN_INLINE_ int ingrain_lua_searchpath_(lua_State *L) {
    const int count = lua_gettop(L);
    const char *stem = luaL_checkstring(L, 1), *patterns = luaL_checkstring(L, 2);
    const char *separator = luaL_optstring(L, 3, "."), *replacement = luaL_optstring(L, 4, "/");
    const ingrain_lua_mount_ *mount;
    ingrain_file *file = ingrain_lua_push_file_(L);
    int position;
    if (*separator) stem = luaL_gsub(L, stem, separator, replacement);
    /* The caller wants any file that `require` would find. */
    ingrain_lua_push_package_value_(L, "path");
    if (lua_rawequal(L, 2, -1)) patterns = ingrain_lua_push_patterns_(L, "path", INGRAIN_LUA_PATTERNS_);
    for (position = 0; (mount = ingrain_lua_mount_at_(L, position)) != NULL; position++) {
        ingrain_status status = ingrain_lua_find_(L, mount, patterns, stem, file);
        if (status == INGRAIN_OK) ingrain_close(file);
        if (status != INGRAIN_NOT_FOUND) return 1;
    }
    return ingrain_lua_pass_on_(L, count);
}

INGRAIN_INLINE_ int ingrain_lua_loadfile_(lua_State *L) {
    int count = lua_gettop(L);
    ingrain_lua_load_options_ options = ingrain_lua_check_load_options_(L);
    ingrain_file *file = NULL;
    ingrain_status status = ingrain_lua_open_argument_(L, 1, &file);
    if (status == INGRAIN_NOT_FOUND) return ingrain_lua_pass_on_(L, count);
    if (status != INGRAIN_OK) return ingrain_lua_fail_(L, lua_tostring(L, 1), status);
    return ingrain_lua_load_(L, file, lua_tostring(L, 1), options);
}

INGRAIN_INLINE_ int ingrain_lua_results_(lua_State *L) { return lua_gettop(L); }

#if LUA_VERSION_NUM > 502
INGRAIN_INLINE_ int ingrain_lua_resumed_(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    return ingrain_lua_results_(L);
}
#endif

INGRAIN_INLINE_ int ingrain_lua_dofile_(lua_State *L) {
    const ingrain_lua_load_options_ options = {NULL, 0};
    int count = lua_gettop(L);
    ingrain_file *file = NULL;
    ingrain_status status = ingrain_lua_open_argument_(L, 1, &file);
    if (status == INGRAIN_NOT_FOUND) return ingrain_lua_pass_on_(L, count);
    if (status != INGRAIN_OK) return ingrain_lua_fail_(L, lua_tostring(L, 1), status), lua_error(L);
    if (ingrain_lua_load_(L, file, lua_tostring(L, 1), options) != 1) return lua_error(L);
    lua_replace(L, 1);
    lua_settop(L, 1);
    /* From 5.2 on, the file may yield. */
#if LUA_VERSION_NUM > 502
    lua_callk(L, 0, LUA_MULTRET, 0, ingrain_lua_resumed_);
#elif LUA_VERSION_NUM == 502
    lua_callk(L, 0, LUA_MULTRET, 0, ingrain_lua_results_);
#else
    lua_call(L, 0, LUA_MULTRET);
#endif
    return ingrain_lua_results_(L);
}

/* Keeps the value at `index` for as long as the handle on top of the stack can be reached, even
 * from a finalizer. */
INGRAIN_INLINE_ void ingrain_lua_keep_with_handle_(lua_State *L, int index) {
    if (luaL_newmetatable(L, "ingrain.buffers")) {
        lua_pushliteral(L, "k");
        lua_setfield(L, -2, "__mode");
        lua_pushvalue(L, -1);
        lua_setmetatable(L, -2);
    }
    lua_pushvalue(L, -2);
    lua_pushvalue(L, index);
    lua_rawset(L, -3);
    lua_pop(L, 1);
}

/* Turns an open file into a handle, and returns to Lua what io.open does. Only the io library can
 * make a handle in every version, so it opens the null device, and the FILE is then swapped: that
 * pointer is the first thing in each version's handle. */
INGRAIN_INLINE_ int ingrain_lua_push_handle_(lua_State *L, ingrain_file *file, int is_text) {
    const void *bytes = file->data;
    size_t size = file->size;
    FILE **slot, *stream;
    /* Closing frees what was decompressed or came from the overlay, so that moves to a string. */
    if (file->owned_) {
        lua_pushlstring(L, (const char *)bytes, size);
        bytes = lua_tostring(L, -1);
    } else {
        lua_pushnil(L);
    }
    ingrain_close(file);

    lua_getfield(L, LUA_REGISTRYINDEX, "ingrain.io.open");
    lua_pushliteral(L, INGRAIN_NULL_DEVICE_);
    if (!ingrain_lua_try_(L, 1)) return 2;
    slot = (FILE **)luaL_checkudata(L, -1, LUA_FILEHANDLE);
    ingrain_lua_keep_with_handle_(L, lua_gettop(L) - 1);

    stream = ingrain_fopen_memory_(bytes, size, is_text);
    if (!stream) {
        const int error = errno;
        ingrain_lua_fail_with_(L, lua_tostring(L, 1), error);
        return lua_pop(L, 1), 2;
    }
    fclose(*slot);
    *slot = stream;
    return 1;
}

INGRAIN_INLINE_ int ingrain_lua_io_open_(lua_State *L) {
    int count = lua_gettop(L);
    const char *mode = luaL_optstring(L, 2, "r");
    int is_text = strcmp(mode, "r") == 0 || (LUA_VERSION_NUM == 501 && strcmp(mode, "rt") == 0);
    ingrain_file *file = NULL;
    ingrain_status status = INGRAIN_NOT_FOUND;
    if (*mode == 'w' || *mode == 'a' || (*mode == 'r' && strchr(mode, '+'))) {
        const int error = ingrain_lua_prepare_write_(L, 1, *mode != 'w');
        if (error) return ingrain_lua_fail_with_(L, lua_tostring(L, 1), error);
    }
    if (is_text || strcmp(mode, "rb") == 0) status = ingrain_lua_open_argument_(L, 0, &file);
    if (status == INGRAIN_NOT_FOUND) return ingrain_lua_pass_on_(L, count);
    if (status != INGRAIN_OK) return ingrain_lua_fail_(L, lua_tostring(L, 1), status);
    return ingrain_lua_push_handle_(L, file, is_text);
}

/* What io.lines adds to file:lines is to close the file at its end. Upvalues: that iterator, the file. */
INGRAIN_INLINE_ int ingrain_lua_next_line_(lua_State *L) {
    int count;
#ifdef LUA_JITLIBNAME
    if (lua_isnil(L, lua_upvalueindex(1))) return luaL_error(L, "attempt to use a closed file");
#else
    if (lua_isnil(L, lua_upvalueindex(1))) return luaL_error(L, "file is already closed");
#endif
    lua_settop(L, 0);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_call(L, 0, LUA_MULTRET);
    count = lua_gettop(L);
    if (count > 0 && !lua_isnil(L, 1)) return count;
    lua_settop(L, 0);
    lua_pushnil(L);
    lua_replace(L, lua_upvalueindex(1));
    lua_getfield(L, lua_upvalueindex(2), "close");
    lua_pushvalue(L, lua_upvalueindex(2));
    lua_call(L, 1, 0);
    return 0;
}

INGRAIN_INLINE_ int ingrain_lua_io_lines_(lua_State *L) {
    int count = lua_gettop(L), handle, i;
    ingrain_file *file = NULL;
    ingrain_status status = ingrain_lua_open_argument_(L, 0, &file);
    if (status == INGRAIN_NOT_FOUND) return ingrain_lua_pass_on_(L, count);
    if (status != INGRAIN_OK) return ingrain_lua_fail_(L, lua_tostring(L, 1), status), lua_error(L);
    if (ingrain_lua_push_handle_(L, file, 1) != 1) return lua_error(L);

    handle = lua_gettop(L);
    luaL_checkstack(L, count + 4, "too many arguments");
    lua_getfield(L, handle, "lines");
    lua_pushvalue(L, handle);
    for (i = 2; i <= count; i++) lua_pushvalue(L, i);
    lua_call(L, count, 1);
    lua_pushvalue(L, handle);
    lua_pushcclosure(L, ingrain_lua_next_line_, 2);
    if (LUA_VERSION_NUM < 504) return 1;
    /* A `for` loop closes its fourth value when it ends. */
    lua_pushnil(L);
    lua_pushnil(L);
    lua_pushvalue(L, handle);
    return 4;
}

INGRAIN_INLINE_ int ingrain_lua_io_input_(lua_State *L) {
    const int count = lua_gettop(L);
    ingrain_file *file = NULL;
    const ingrain_status status = ingrain_lua_open_argument_(L, 0, &file);
    if (status == INGRAIN_NOT_FOUND) return ingrain_lua_pass_on_(L, count);
    if (status != INGRAIN_OK) return ingrain_lua_fail_(L, lua_tostring(L, 1), status), lua_error(L);
    if (ingrain_lua_push_handle_(L, file, 1) != 1) return lua_error(L);
    lua_replace(L, 1);
    return ingrain_lua_pass_on_(L, count);
}
