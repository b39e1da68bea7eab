/* ---- The program to run, its arguments and its environment, on Linux -------------------------- */

#ifdef __linux__

#include <sys/auxv.h>

/* Nobody can make a file under /proc, so the disk has none that could pass for a packed one. */
#define OWN_FOLDER "/proc/ingrain"

typedef struct command {
    text_list arguments, environment;
    const char *file;           /* The program, in the bundle. */
    const char *path;           /* The same, as it sees itself. */
    const char *working_folder; /* As in the handover. */
    text_list bases;            /* Likewise. */
} command;

/* Whether APP itself gave this process rights. The caller must then not choose which packed program gets them. */
static int is_app_privileged(void) {
    struct stat found;
    if (!getauxval(AT_SECURE)) return 0;
    const int has_capabilities = getuid() == geteuid() && getgid() == getegid();
    return has_capabilities || stat("/proc/self/exe", &found) != 0 || found.st_mode & (S_ISUID | S_ISGID);
}

/* `file` is left NULL unless a packed program is starting another. */
static command read_command(char **arguments, char **environment) {
    command given = {0};
    if (*arguments) app_name = *arguments;
    /* Each list then has its NULL, even if it stays empty. */
    given.arguments.items = given.environment.items = allocate(sizeof(char *));
    for (; *arguments; arguments++) push(&given.arguments, *arguments);
    for (; *environment; environment++) {
        const char *value;
        if ((value = after(CHILD_FILE, *environment)))
            given.file = value;
        else if ((value = after(CHILD_PATH, *environment)))
            given.path = value;
        else if ((value = after(CHILD_FOLDER, *environment)))
            given.working_folder = value;
        else if ((value = after(CHILD_BASE, *environment)) && *value == '/')
            push(&given.bases, value);
        else
            push(&given.environment, *environment);
    }
    if (given.file && is_app_privileged()) stop("is setuid, and so starts no packed program but its own", NULL);
    return given;
}

/* The loader takes the last of a name, and none if the process is privileged. `name` ends in its "=". */
static const char *loaders_variable(const command *run, const char *name, size_t *position) {
    for (*position = run->environment.count; !getauxval(AT_SECURE) && (*position)-- > 0;)
        if (after(name, run->environment.items[*position])) return run->environment.items[*position] + strlen(name);
    return NULL;
}

static void set_variable(text_list *environment, const char *variable) {
    const size_t name_size = strcspn(variable, "=") + 1;
    int is_replaced = 0;
    for (size_t at = 0; at < environment->count; at++) {
        if (strncmp(environment->items[at], variable, name_size) != 0) continue;
        environment->items[at] = variable;
        is_replaced = 1;
    }
    if (!is_replaced) push(environment, variable);
}

/* Applies --arg and --env, and puts the program's own path in argv[0]. */
static void add_own_words(command *run, const char *program, const char *own_folder) {
    const text_list callers = run->arguments;
    run->arguments = (text_list){0};
    push(&run->arguments, program);
    for (size_t at = 0; at < manifest.arguments.count; at++)
        push(&run->arguments, expand(manifest.arguments.items[at], own_folder));
    for (size_t at = 1; at < callers.count; at++) push(&run->arguments, callers.items[at]);
    for (size_t at = 0; at < manifest.variables.count; at++)
        set_variable(&run->environment, expand(manifest.variables.items[at], own_folder));
}

__attribute__((__noreturn__)) static void execute(const char *path, const command *run) {
    execve(path, (char **)run->arguments.items, (char **)run->environment.items);
    stop("cannot start ", path, ": ", strerror(errno), NULL);
}

#endif
