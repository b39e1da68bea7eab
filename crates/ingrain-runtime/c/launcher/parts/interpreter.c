/* ---- Standing in for the interpreter ----------------------------------------------------------
 *
 * A script takes arg[-1] for Lua, and starts it to run other code. Here that is the program itself, which would run
 * the same script again, without end. So while os.execute or io.popen runs a command that names arg[-1], a variable
 * tells the new process so, as DEPTH, a letter and the program's name. No other process takes an argument for an
 * option of Lua's.
 */

#define CALLER_VARIABLE "INGRAIN_LUA_CALLER"

enum {
    MAX_DEPTH = 100,
    /* A program may give a Lua file to a copy of itself. If that copy does the same, it wanted an interpreter. */
    MAX_DEPTH_WITH_A_LUA_FILE = 1
};

/* The letter. A script that was itself given arguments like Lua's is likely to pass them on. */
enum { MAY_WANT_LUA = 'l', TAKES_SUCH_ARGUMENTS = 's' };

/* NULL removes it. */
static void set_caller_variable(const char *value) {
#ifdef _WIN32
    _putenv_s(CALLER_VARIABLE, value ? value : "");
#else
    (void)(value ? setenv(CALLER_VARIABLE, value, 1) : unsetenv(CALLER_VARIABLE));
#endif
}

static int is_word(int at, const char *word) { return at < program.argc && strcmp(program.argv[at], word) == 0; }

/* Any other command line may be meant for the script. */
static int looks_like_luas(void) { return (is_word(1, "-e") && program.argc > 2) || is_word(1, program.script); }

static void take_caller(void) {
    const char *value = getenv(CALLER_VARIABLE);
    char *rest;
    long depth;
    if (!value) return;
    depth = strtol(value, &rest, 10);
    if (depth > 0 && depth <= MAX_DEPTH + 1 && *rest && strcmp(rest + 1, base_name(program.name)) == 0) {
        program.depth = (int)depth;
        program.is_interpreter = *rest == MAY_WANT_LUA && looks_like_luas();
    }
    set_caller_variable(NULL);
}

/* A command may spell the folder in another way, and quotes may break the name up. */
static int names_program(lua_State *L) {
    const char *name = base_name(program.name);
    if (lua_type(L, 1) != LUA_TSTRING) return 0;
    lua_pushlstring(L, name, strcspn(name, " '\"`$%^&()!;"));
    return strstr(lua_tostring(L, 1), lua_tostring(L, -1)) != NULL;
}

static int start_command(lua_State *L) {
    const int count = lua_gettop(L);
    int kind = MAY_WANT_LUA, results;
    if (!names_program(L)) return ingrain_lua_pass_on_(L, count);
    if (!program.is_interpreter && looks_like_luas()) kind = TAKES_SUCH_ARGUMENTS;
    set_caller_variable(lua_pushfstring(L, "%d%c%s", program.depth + 1, kind, base_name(program.name)));
    results = ingrain_lua_pass_on_(L, count);
    set_caller_variable(NULL);
    return results;
}

static void watch_commands(lua_State *L) {
    lua_getglobal(L, "os");
    ingrain_lua_hook_(L, "execute", start_command);
    lua_getglobal(L, "io");
    ingrain_lua_hook_(L, "popen", start_command);
    lua_pop(L, 2);
}

static void check_depth(lua_State *L) {
    const char *extension = program.argc > 1 ? strrchr(program.argv[1], '.') : NULL;
    const int has_lua_file = extension && strcmp(extension, ".lua") == 0 && !program.is_interpreter;
    if (program.depth > (has_lua_file ? MAX_DEPTH_WITH_A_LUA_FILE : MAX_DEPTH))
        luaL_error(L, "keeps starting itself: arg[-1] runs %s again, unless its first argument is -e", program.script);
}

static int load_main_script(lua_State *L) {
    const ingrain_lua_load_options_ options = {NULL, 0};
    const char *script = program.script;
    ingrain_file *file = ingrain_lua_push_file_(L);
    ingrain_status status = ingrain_lua_open_(L, script, strlen(script), file);
    if (status != INGRAIN_OK) return luaL_error(L, "cannot open %s: %s", script, ingrain_status_text(status));
    return ingrain_lua_load_(L, file, script, options) == 1;
}

/* Through the global function, which sees the bundle if it is hooked. */
static int load_other_script(lua_State *L, const char *path) {
    lua_getglobal(L, "loadfile");
    lua_pushstring(L, strcmp(path, "-") == 0 ? NULL : path);
    return ingrain_lua_try_(L, 1);
}

/* Runs `[-e CODE]... [SCRIPT [ARGUMENT]...]` as `lua` does. On a failure it leaves the message and returns 0. */
static int interpret(lua_State *L) {
    int script_at = 1, at;
    const char *script;
    while (is_word(script_at, "-e") && script_at + 1 < program.argc) script_at += 2;
    script = script_at < program.argc ? program.argv[script_at] : NULL;
    if (script && script[0] == '-' && script[1]) luaL_error(L, "%s: of Lua's options, it knows only -e", script);

    set_arg(L, script ? script_at : 0);
    if (!run_lua_init(L)) return 0;
    for (at = 2; at < script_at; at += 2) {
        const char *code = program.argv[at];
        if (luaL_loadbuffer(L, code, strlen(code), "=(command line)") != 0 || !call(L, 0)) return 0;
    }
    if (!script) return 1;
    return (strcmp(script, program.script) == 0 ? load_main_script(L) : load_other_script(L, script)) &&
           call_script(L, script_at);
}
