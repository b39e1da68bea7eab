/* Looks up each line of standard input, in the bundle `assets` and with bsearch and strcmp.
 * Prints the median nanoseconds of each. lookup.rs does the same from Rust. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "assets.h"

enum { MOST_PATHS = 100000, ROUNDS = 101 };

/* Separate copies, as a program's own table and its callers' strings would be. */
static char *queries[MOST_PATHS], *sorted[MOST_PATHS];
static size_t count;
static volatile size_t sink;

static int compare_paths(const void *left, const void *right) { return strcmp(*(char **)left, *(char **)right); }

static int compare_times(const void *left, const void *right) {
    return (*(double *)left > *(double *)right) - (*(double *)left < *(double *)right);
}

static void with_ingrain(char *path) {
    ingrain_file file;
    if (ingrain_find(assets, path, &file) != INGRAIN_OK) abort();
    sink = (size_t)file.data + file.size;
}

static void with_bsearch(char *path) {
    char **found = bsearch(&path, sorted, count, sizeof *sorted, compare_paths);
    if (!found) abort();
    sink = (size_t)*found;
}

/* The call is indirect, so that no check is hoisted out of the loop. */
static double time_each(void (*volatile look_up)(char *)) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (size_t n = 0; n < count; n++) look_up(queries[n]);
    clock_gettime(CLOCK_MONOTONIC, &end);
    return ((end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec)) / count;
}

int main(void) {
    char line[4096];
    while (count < MOST_PATHS && fgets(line, sizeof line, stdin)) queries[count++] = strndup(line, strcspn(line, "\n"));
    for (size_t n = 0; n < count; n++) sorted[n] = strdup(queries[n]);
    qsort(sorted, count, sizeof *sorted, compare_paths);

    double ours[ROUNDS], theirs[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        ours[round] = time_each(with_ingrain);
        theirs[round] = time_each(with_bsearch);
    }
    qsort(ours, ROUNDS, sizeof *ours, compare_times);
    qsort(theirs, ROUNDS, sizeof *theirs, compare_times);
    printf("%f %f\n", ours[ROUNDS / 2], theirs[ROUNDS / 2]);
}
