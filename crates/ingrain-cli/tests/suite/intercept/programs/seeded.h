/* For programs that take SEED FOLDER, and make random calls on paths in that folder. */

#include "common.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PICK(array) array[below(COUNT(array))]

static unsigned long long state;
static const char *mount_path;
static char start[PATH_MAX], mounted[PATH_MAX];
static int folder = AT_FDCWD;

static void read_arguments(int count, char **arguments) {
    CHECK(count == 3 && getcwd(start, sizeof start) && realpath(mount_path = arguments[2], mounted));
    state = strtoull(arguments[1], NULL, 10);
}

static size_t below(size_t limit) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (size_t)(state >> 33) % limit;
}

/* Prints errno after a failure. Returns whether the call succeeded. */
static int outcome(const char *call, int has_succeeded) {
    printf(" %s:%d", call, has_succeeded ? 0 : errno);
    return has_succeeded;
}
