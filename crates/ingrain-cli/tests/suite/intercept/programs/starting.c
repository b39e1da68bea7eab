/* Starts the programs and scripts in AT/bin in every way. With arguments, it prints them: it is one of those too. */

#include "common.h"

#include <spawn.h>

#define BIN AT "/bin"

static void report(const char *what, int error) {
    int status = 0;
    if (!error) wait(&status);
    printf("%s: %d %d\n", what, error, WEXITSTATUS(status));
}

#define EXEC(call) report(#call, vfork() == 0 ? (call, _exit(errno), 0) : 0)
#define SPAWN(function, path, actions) report(path, function(&child, path, actions, NULL, words, environ))

int main(int count, char **arguments) {
    char *words[] = {"name", "one two", NULL}, *variables[] = {"SAID=yes", NULL};
    posix_spawn_file_actions_t actions;
    pid_t child;
    setbuf(stdout, NULL);
    if (count > 1) return printf("%s|%s|%d\n", arguments[0], arguments[1], getenv("SAID") != NULL), 3;

    CHECK(!setenv("PATH", AT "/absent:" AT ":" BIN ":/usr/bin:/bin", 1));
    EXEC(execv(BIN "/helper", words));
    EXEC(execle(BIN "/linked", "name", "list", (char *)NULL, variables));
    EXEC(execlp("helper", "name", "searched", (char *)NULL));
    EXEC(execvpe("script", words, variables));
    EXEC(execvp("bare", words));
    EXEC(execv(BIN "/bare", words));
    EXEC(execv(BIN "/data", words));
    EXEC(execvp("data", words));
    EXEC(execv(BIN, words));
    EXEC(execvp("absent", words));
    EXEC(execlp("echo", "echo", "the host's", (char *)NULL));
    EXEC(fexecve(open(BIN "/helper", O_RDONLY), words, environ));
    EXEC(execv("./hosts-script", words));
    SPAWN(posix_spawn, BIN "/helper", NULL);
    SPAWN(posix_spawn, BIN "/absent", NULL);
    SPAWN(posix_spawnp, "script", NULL);
    SPAWN(posix_spawnp, "data", NULL);
    if (!getenv("HAS_NO_CACHE")) SPAWN(posix_spawnp, "sourcing", NULL);

    words[1] = NULL;
    CHECK(!posix_spawn_file_actions_init(&actions));
    CHECK(!posix_spawn_file_actions_addopen(&actions, 0, BIN "/data", O_RDONLY, 0));
    SPAWN(posix_spawnp, "cat", &actions);
    words[1] = "moved";
    CHECK(!posix_spawn_file_actions_addchdir_np(&actions, "share"));
    SPAWN(posix_spawn, "app/bin/helper", &actions);
    CHECK(!posix_spawn_file_actions_addfchdir_np(&actions, open(".", O_DIRECTORY)));
    SPAWN(posix_spawn, "share/app/bin/helper", &actions);
    /* The descriptor is what the actions make it, and not what it is here. */
    CHECK(dup2(open("/", O_DIRECTORY), 9) == 9 && !posix_spawn_file_actions_addopen(&actions, 8, "share", O_RDONLY, 0));
    CHECK(!posix_spawn_file_actions_adddup2(&actions, 8, 9) && !posix_spawn_file_actions_addfchdir_np(&actions, 9));
    SPAWN(posix_spawn, "app/bin/helper", &actions);
    CHECK(!posix_spawn_file_actions_destroy(&actions));
    return 0;
}
