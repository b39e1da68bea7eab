/* ---- system and popen, with a packed shell --------------------------------------------------- */

#define SHELL "/bin/sh"

static int spawn_shell(pid_t *child, const char *command, const spawn_actions *actions,
                       const posix_spawnattr_t *attributes) {
    char name[] = "sh", flag[] = "-c", *arguments[] = {name, flag, (char *)(uintptr_t)command, NULL};
    return wrap_posix_spawn(child, SHELL, actions, attributes, arguments, environ);
}

static int wait_for(pid_t child) {
    int status = -1;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR) return -1;
    return status;
}

static process_lock shell_lock;

/* The first of several threads in `system` ignores SIGINT and SIGQUIT, and the last restores them. `defaults` gets
 * those that the shell must not ignore. */
static void ignore_interrupts(int change, sigset_t *defaults) {
    static const int signals[2] = {SIGINT, SIGQUIT};
    static struct sigaction before[2];
    static int waiting;
    struct sigaction ignore;
    memset(&ignore, 0, sizeof ignore);
    ignore.sa_handler = SIG_IGN;
    sigemptyset(defaults);
    take_lock(&shell_lock);
    for (size_t at = 0; at < 2; at++) {
        if (waiting == 0) sigaction(signals[at], &ignore, &before[at]);
        if (waiting + change == 0) sigaction(signals[at], &before[at], NULL);
        if (before[at].sa_handler != SIG_IGN) sigaddset(defaults, signals[at]);
    }
    waiting += change;
    release_lock(&shell_lock);
}

WRAP(int, system, (const char *command)) {
    posix_spawnattr_t attributes;
    sigset_t defaults, blocked, before;
    pid_t child;
    int status;
    try_to_leave_stand_in();
    if (!is_packed_code(SHELL)) return REAL(system)(command);
    if (!command) return 1;
    ignore_interrupts(1, &defaults);
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGCHLD);
    sigprocmask(SIG_BLOCK, &blocked, &before);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &before);
    posix_spawnattr_setsigdefault(&attributes, &defaults);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    status = spawn_shell(&child, command, NULL, &attributes) == 0 ? wait_for(child) : 127 << 8;
    posix_spawnattr_destroy(&attributes);
    ignore_interrupts(-1, &defaults);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return status;
}

typedef struct shell_pipe {
    struct shell_pipe *next;
    FILE *file;
    int descriptor;
    pid_t child;
} shell_pipe;

static shell_pipe *shell_pipes;

/* Starts the shell with `theirs` as its descriptor `standard`. It must not inherit the pipes of earlier calls. */
static int start_piped_shell(shell_pipe *added, const char *command, int theirs, int standard) {
    const shell_pipe *other;
    spawn_actions actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error) return error;
    take_lock(&shell_lock);
    for (other = shell_pipes; other && !error; other = other->next)
        if (other->descriptor != theirs) error = posix_spawn_file_actions_addclose(&actions, other->descriptor);
    if (!error) error = posix_spawn_file_actions_adddup2(&actions, theirs, standard);
    if (!error) error = spawn_shell(&added->child, command, &actions, NULL);
    added->next = shell_pipes;
    if (!error) shell_pipes = added;
    release_lock(&shell_lock);
    wrap_posix_spawn_file_actions_destroy(&actions);
    return error;
}

WRAP(FILE *, popen, (const char *command, const char *mode)) {
    const int writes = *mode == 'w';
    shell_pipe *added;
    int ends[2], error = ENOMEM;
    try_to_leave_stand_in();
    if (!is_packed_code(SHELL) || (!writes && *mode != 'r')) return REAL(popen)(command, mode);
    if (pipe2(ends, O_CLOEXEC) != 0) return NULL;
    added = (shell_pipe *)calloc(1, sizeof *added);
    if (added) added->file = fdopen(added->descriptor = ends[writes], writes ? "w" : "r");
    if (added && added->file) error = start_piped_shell(added, command, ends[!writes], writes ? 0 : 1);
    close(ends[!writes]);
    if (!error && !strchr(mode, 'e')) REAL(fcntl)(ends[writes], F_SETFD, 0);
    if (!error) return added->file;
    if (added && added->file)
        fclose(added->file);
    else
        close(ends[writes]);
    free(added);
    errno = error;
    return NULL;
}

WRAP(int, pclose, (FILE *file)) {
    shell_pipe **link = &shell_pipes, *found;
    pid_t child;
    take_lock(&shell_lock);
    while (*link && (*link)->file != file) link = &(*link)->next;
    found = *link;
    if (found) *link = found->next;
    release_lock(&shell_lock);
    if (!found) return REAL(pclose)(file);
    child = found->child;
    free(found);
    fclose(file);
    return wait_for(child);
}
