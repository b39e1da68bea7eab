/* Describes each path: a file by its first byte, a folder by its names, and a link by its target too. */

#include "common.h"

int main(int count, char **arguments) {
    for (int at = 1; at < count; at++) {
        char target[PATH_MAX] = "";
        struct dirent **names;
        const int name_count = scandir(arguments[at], &names, NULL, alphasort);
        if (readlink(arguments[at], target, sizeof target - 1) > 0) printf("->%s ", target);
        if (name_count < 0) printf("%c", first(arguments[at]) < 0 ? '?' : first(arguments[at]));
        for (int name = 2; name < name_count; name++) printf("%s,", names[name]->d_name);
        printf(at + 1 < count ? " " : "\n");
    }
    return 0;
}
