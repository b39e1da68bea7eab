/* ---- Calling Lua code as the stock interpreter does ------------------------------------------- */

/* A signal handler has no other way to reach it. */
static lua_State *volatile running;

/* With no SA_RESTART, so that Ctrl-C also ends a read that is waiting. */
static void on_ctrl_c(void (*handler)(int)) {
#ifdef _WIN32
    signal(SIGINT, handler);
#else
    struct sigaction action;
    memset(&action, 0, sizeof action);
    action.sa_handler = handler;
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
#endif
}

static void raise_interruption(lua_State *L, lua_Debug *event) {
    (void)event;
    lua_sethook(L, NULL, 0, 0);
#ifdef LUA_JITLIBNAME
    /* There a hook has no frame of its own. */
    luaL_where(L, 0);
    lua_pushfstring(L, "%sinterrupted!", lua_tostring(L, -1));
    lua_error(L);
#else
    luaL_error(L, "interrupted!");
#endif
}

/* Setting a hook is all that Lua allows in a handler. A second Ctrl-C kills the program. */
static void interrupt(int signal_number) {
    (void)signal_number;
    on_ctrl_c(SIG_DFL);
    lua_sethook(running, raise_interruption, LUA_MASKCALL | LUA_MASKRET | LUA_MASKLINE | LUA_MASKCOUNT, 1);
}

/* Each version has its own way with an error that is not a string. Returns whether a traceback follows. */
static int describe_error(lua_State *L) {
#ifdef LUA_JITLIBNAME
    return luaL_callmeta(L, 1, "__tostring") && lua_isstring(L, -1);
#elif LUA_VERSION_NUM == 501
    return (void)L, 0;
#elif LUA_VERSION_NUM == 502
    if (!lua_isnil(L, 1) && !luaL_callmeta(L, 1, "__tostring")) lua_pushliteral(L, "(no error message)");
    return 0;
#else
    if (luaL_callmeta(L, 1, "__tostring") && lua_type(L, -1) == LUA_TSTRING) return 0;
    lua_pushfstring(L, "(error object is a %s value)", luaL_typename(L, 1));
    return 1;
#endif
}

static int add_traceback(lua_State *L) {
    if (!lua_isstring(L, 1) && !describe_error(L)) return 1;
#if LUA_VERSION_NUM > 501 || defined(LUA_JITLIBNAME)
    luaL_traceback(L, L, lua_tostring(L, -1), 1);
#else
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_pushvalue(L, 1);
    lua_pushinteger(L, 2);
    lua_call(L, 2, 1);
#endif
    return 1;
}

/* Calls the function under `count` arguments. On an error it leaves the message and returns 0. */
static int call(lua_State *L, int count) {
    int handler = lua_gettop(L) - count, status;
    /* 5.1 has no luaL_traceback. */
    lua_getfield(L, LUA_REGISTRYINDEX, "ingrain.traceback");
    lua_pushcclosure(L, add_traceback, 1);
    lua_insert(L, handler);
    running = L;
    on_ctrl_c(interrupt);
    status = lua_pcall(L, count, 0, handler);
    on_ctrl_c(SIG_DFL);
    lua_remove(L, handler);
    return status == 0;
}

static int run_lua_init(lua_State *L) {
    const char *name = "=LUA_INIT", *text = getenv(name + 1);
#if LUA_VERSION_NUM > 501
    const char *versioned = lua_pushfstring(L, "%s_%d_%d", name, LUA_VERSION_NUM / 100, LUA_VERSION_NUM % 100);
    if (getenv(versioned + 1)) name = versioned, text = getenv(name + 1);
#endif
    if (!text) return 1;
    return (*text == '@' ? luaL_loadfile(L, text + 1) : luaL_loadbuffer(L, text, strlen(text), name)) == 0 &&
           call(L, 0);
}
