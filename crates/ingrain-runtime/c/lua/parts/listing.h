/* ---- Listing a folder of every bundle ---------------------------------------------------------- */

/* `ingrain lua` adds this file. A program that goes through its own files does not expect it. */
INGRAIN_INLINE_ int ingrain_lua_is_notices_(const ingrain_bundle *bundle, const ingrain_entry *entry) {
    static const char name[] = "LICENSE-NOTICES.txt";
    return entry->name_size == sizeof name - 1 && memcmp(entry->name, name, sizeof name - 1) == 0 &&
           ingrain_setting(bundle, "lua.main");
}

/* Pops a name, and adds it to the list at `names` unless the set above that list has it. */
INGRAIN_INLINE_ void ingrain_lua_add_name_(lua_State *L, int names) {
    lua_pushvalue(L, -1);
    lua_rawget(L, names + 1);
    if (lua_isnil(L, -1)) lua_pushvalue(L, -2), lua_rawseti(L, names, ingrain_lua_length_(L, names) + 1);
    lua_pop(L, 1);
    lua_pushboolean(L, 1);
    lua_rawset(L, names + 1);
}

INGRAIN_INLINE_ int ingrain_lua_list_(lua_State *L) {
    size_t size;
    const char *folder = luaL_optlstring(L, 1, "", &size);
    const ingrain_lua_mount_ *mount;
    const int is_top = strspn(folder, "/.") == size, names = lua_gettop(L) + 1;
    int position, found = 0;
    lua_newtable(L);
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
            ingrain_lua_add_name_(L, names);
        }
        if (status != INGRAIN_END && status != INGRAIN_NOT_FOUND) return ingrain_lua_fail_(L, folder, status);
    }
    lua_settop(L, names);
    return found ? 1 : ingrain_lua_fail_(L, folder, INGRAIN_NOT_FOUND);
}
