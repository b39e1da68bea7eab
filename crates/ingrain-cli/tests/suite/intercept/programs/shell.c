/* The tree lies at /bin, and its sh is starting.c, which prints its first argument. */

#include "common.h"

int main(void) {
    char line[100] = "";
    FILE *output;
    CHECK(WEXITSTATUS(system("true")) == 3 && (output = popen("true", "r")));
    CHECK(fgets(line, sizeof line, output) && WEXITSTATUS(pclose(output)) == 3);
    return fputs(line, stdout) < 0;
}
