/* usage: cache [whole|daemon COMMAND|part PATH]. Prints the folder of `assets`, or why there is none. */

#include "assets.h"
#include "check.h"
#include "ingrain_fs.h"

int main(int count, char **arguments) {
    const char *mode = count > 1 ? arguments[1] : "whole";
    char folder[4096];
    const int first_free = dup(0);
    ingrain_status status;
    CHECK(!close(first_free));
    if (strcmp(mode, "part") == 0) {
        status = ingrain_unpack_part_(assets, "game", arguments[2], folder, sizeof folder);
        CHECK(dup(0) == first_free && dup(0) == first_free + 1);
    } else {
        status = ingrain_unpack(assets, "game", folder, sizeof folder);
    }
    if (status != INGRAIN_OK) return puts(ingrain_status_text(status)) < 0;
    CHECK(puts(folder) >= 0 && !fflush(stdout));
    if (strcmp(mode, "daemon") != 0) return 0;
    for (int descriptor = 3; descriptor < 1024; descriptor++) close(descriptor);
    return system(arguments[2]) != 0;
}
