/* ---- Hooks for calls that only change the disk ------------------------------------------------- */

INGRAIN_INLINE_ int ingrain_lua_io_output_(lua_State *L) {
    const int count = lua_gettop(L), error = ingrain_lua_prepare_write_(L, 1, 0);
    if (!error) return ingrain_lua_pass_on_(L, count);
    ingrain_lua_fail_with_(L, lua_tostring(L, 1), error);
    return luaL_error(L, "%s", lua_tostring(L, -2));
}

/* Whether the first argument may be removed or renamed. A packed file may not, but its copy on the disk may. */
INGRAIN_INLINE_ int ingrain_lua_may_take_away_(lua_State *L) {
    const ingrain_lua_place_ place = ingrain_lua_locate_(L, 1);
    ingrain_lua_redirect_(L, 1, &place);
    return place.kind == INGRAIN_LUA_ABSENT_ || (place.is_on_disk && !place.is_fixed);
}

INGRAIN_INLINE_ int ingrain_lua_os_remove_(lua_State *L) {
    const int count = lua_gettop(L);
    if (ingrain_lua_may_take_away_(L)) return ingrain_lua_pass_on_(L, count);
    return ingrain_lua_fail_with_(L, lua_tostring(L, 1), EACCES);
}

INGRAIN_INLINE_ int ingrain_lua_os_rename_(lua_State *L) {
    const int count = lua_gettop(L);
    int error;
    if (count < 2) return ingrain_lua_pass_on_(L, count);
    if (!ingrain_lua_may_take_away_(L)) return ingrain_lua_fail_with_(L, lua_tostring(L, 1), EACCES);
    error = ingrain_lua_prepare_write_(L, 2, 0);
    return error ? ingrain_lua_fail_with_(L, lua_tostring(L, 2), error) : ingrain_lua_pass_on_(L, count);
}
