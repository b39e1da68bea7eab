/* Prints the time of modification of each file. */

#include "common.h"

#include <time.h>

/* As in programs that bring their own. */
time_t timegm(struct tm *parts) { return parts->tm_sec; }

int main(int count, char **arguments) {
    struct stat found;
    for (int at = 1; at < count; at++) CHECK(!stat(arguments[at], &found) && printf("%ld\n", (long)found.st_mtime));
    return 0;
}
