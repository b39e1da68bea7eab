/* Usage: measure REPORT PROGRAM [ARGUMENT...]
 *
 * Runs a program, and writes its seconds and its peak resident KiB to REPORT. Linux charges a child
 * with the memory that it had before exec, so a child of Python would never show less than Python. */
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

int main(int argc, char **argv) {
    if (argc < 3) return 2;
    double start = now();
    pid_t child = fork();
    if (child == 0) {
        execvp(argv[2], argv + 2);
        perror(argv[2]);
        _exit(127);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0) return 1;
    double seconds = now() - start;

    FILE *report = fopen(argv[1], "w");
    if (!report || fprintf(report, "%.9f %ld\n", seconds, usage.ru_maxrss) < 0 || fclose(report) != 0) return 1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
