/* ---- Paths, and the patterns of package.path --------------------------------------------------- */

#define INGRAIN_LUA_PATTERNS_ "?.lua;?/init.lua"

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

INGRAIN_INLINE_ int ingrain_lua_is_absolute_(const char *path) {
#ifdef _WIN32
    if (path[0] && path[1] == ':') return 1;
#endif
    return ingrain_is_separator_(path[0]);
}

/* The part of `path` below `folder`, or NULL if it lies elsewhere. Both are clean, and either may be NULL. */
INGRAIN_INLINE_ const char *ingrain_lua_below_(const char *path, const char *folder) {
    const size_t size = folder ? strlen(folder) : 0;
    if (!path || !folder || strncmp(path, folder, size) != 0) return NULL;
    if (size == 0 || !path[size]) return path + size;
    return path[size] == '/' ? path + size + 1 : NULL;
}

/* A program builds paths from arg[0], to reach the files beside its script. The launcher sets "ingrain.start" to the
 * folder that it started in, and "ingrain.homes" to the folders that arg[0] can lead to. If `path` lies in a home,
 * this returns the rest of it. It pushes up to four values, which keep the result alive. */
INGRAIN_INLINE_ const char *ingrain_lua_path_in_home_(lua_State *L, const char *path) {
    const char *rest = NULL;
    int homes, position;
    lua_getfield(L, LUA_REGISTRYINDEX, "ingrain.homes");
    if (!lua_istable(L, homes = lua_gettop(L))) return NULL;
    lua_getfield(L, LUA_REGISTRYINDEX, "ingrain.start");
    if (!ingrain_lua_is_absolute_(path)) path = lua_pushfstring(L, "%s/%s", lua_tostring(L, -1), path);
    path = ingrain_lua_push_clean_path_(L, path);
    for (position = 1; !rest && position <= ingrain_lua_length_(L, homes); position++, lua_pop(L, 1)) {
        lua_rawgeti(L, homes, position);
        rest = ingrain_lua_below_(path, lua_tostring(L, -1));
    }
    return rest;
}

/* Pushes the patterns of package.path or package.cpath, in their order and each after a `;`, and then `defaults`. A
 * program that adds "lib/?.lua" there means its own folder, which is now the bundle. */
INGRAIN_INLINE_ const char *ingrain_lua_push_patterns_(lua_State *L, const char *field, const char *defaults) {
    const int result = lua_gettop(L) + 1;
    const char *patterns;
    ingrain_lua_push_package_value_(L, field);
    patterns = lua_pushfstring(L, ";%s;%s", lua_isstring(L, -1) ? lua_tostring(L, -1) : "", defaults);
    /* An isolated program's path starts empty. Whatever a script joins to it, that leaves an empty pattern, in the
     * place where Lua's own path would have been. */
    if (ingrain_lua_is_set_(L, "ingrain.isolated")) luaL_gsub(L, patterns, ";;", lua_pushfstring(L, ";%s;", defaults));
    lua_replace(L, result);
    lua_settop(L, result);
    return lua_tostring(L, result);
}

INGRAIN_INLINE_ ingrain_status ingrain_lua_open_in_(const ingrain_lua_mount_ *mount, const char *path,
                                                    ingrain_file *file) {
    ingrain_status status = path ? ingrain_open(&mount->bundle, mount->overlay, path, file) : INGRAIN_NOT_FOUND;
    return mount->overlay && status == INGRAIN_NOT_A_BUNDLE ? INGRAIN_NOT_FOUND : status;
}

/* Opens the first file that one of the patterns names, with `stem` for its `?`. Unless there is none, it leaves the
 * file's name on top of the stack. */
INGRAIN_INLINE_ ingrain_status ingrain_lua_find_(lua_State *L, const ingrain_lua_mount_ *mount, const char *patterns,
                                                 const char *stem, ingrain_file *file) {
    const int top = lua_gettop(L);
    size_t size;
    luaL_checkstack(L, 12, "ingrain");
    for (; *patterns; patterns += size + (patterns[size] == ';'), lua_settop(L, top)) {
        ingrain_status status = INGRAIN_NOT_FOUND;
        const char *path;
        if ((size = strcspn(patterns, ";")) == 0) continue;
        lua_pushlstring(L, patterns, size);
        path = luaL_gsub(L, lua_tostring(L, -1), "?", stem);
        if (!ingrain_lua_is_absolute_(path))
            status = ingrain_lua_open_in_(mount, ingrain_lua_push_clean_path_(L, path), file);
        if (status == INGRAIN_NOT_FOUND) status = ingrain_lua_open_in_(mount, ingrain_lua_path_in_home_(L, path), file);
        if (status != INGRAIN_NOT_FOUND) return lua_settop(L, top + 2), status;
    }
    return INGRAIN_NOT_FOUND;
}
