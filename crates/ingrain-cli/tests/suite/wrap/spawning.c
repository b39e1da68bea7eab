/* Usage: spawning FOLDER OTHER PROGRAM ARGUMENT...
 *
 * Enters FOLDER, and starts the program in the folder OTHER, which it names by a descriptor. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **arguments) {
    posix_spawn_file_actions_t actions;
    pid_t child;
    int status;
    return count < 4 || chdir(arguments[1]) || posix_spawn_file_actions_init(&actions) ||
           posix_spawn_file_actions_addfchdir_np(&actions, open(arguments[2], O_DIRECTORY | O_CLOEXEC)) ||
           posix_spawn(&child, arguments[3], &actions, NULL, arguments + 3, environ) || wait(&status) < 0 || status;
}
