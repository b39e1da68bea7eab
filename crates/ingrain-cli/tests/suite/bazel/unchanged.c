/* Knows nothing of ingrain, and looks for its data beside itself. */

#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(void) {
    char path[5000] = "";
    FILE *file;
    if (readlink("/proc/self/exe", path, 4096) < 0) return 2;
    file = fopen(strcat(dirname(path), "/data/lone.txt"), "r");
    return !file || fgetc(file) != 'l';
}
