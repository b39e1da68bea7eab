/* usage: unpack BUNDLE NAME [COMMAND]. Prints the folder or the failure, and runs the command meanwhile. */

#define INGRAIN_STANDALONE_GZIP
#include "check.h"
#include "ingrain_fs.h"

static const char *cause(void) {
    return errno == EACCES   ? "EACCES"
           : errno == EFBIG  ? "EFBIG"
           : errno == EINVAL ? "EINVAL"
           : errno == ENOENT ? "ENOENT"
                             : "?";
}

int main(int count, char **arguments) {
    static unsigned char bytes[1 << 22];
    const ingrain_decoders decoders = {NULL, ingrain_decode_gzip};
    char folder[4096], again[4096];
    FILE *file = fopen(arguments[1], "rb");
    ingrain_bundle bundle;
    ingrain_status status;
    CHECK(file && !ingrain_from_memory(bytes, fread(bytes, 1, sizeof bytes, file), &decoders, &bundle) &&
          !fclose(file));
    status = ingrain_unpack(&bundle, arguments[2], folder, sizeof folder);
    if (status != INGRAIN_OK) {
        CHECK(!*folder);
        return puts(status == INGRAIN_IO_ERROR ? cause() : ingrain_status_text(status)) < 0;
    }
    CHECK(ingrain_unpack(&bundle, arguments[2], again, strlen(folder)) == INGRAIN_BUFFER_TOO_SMALL);
    for (int round = 0; round < 20; round++)
        CHECK(!ingrain_unpack(&bundle, arguments[2], again, strlen(folder) + 1) && !strcmp(folder, again));
    puts(folder);
    fflush(stdout);
    return count > 3 && system(arguments[3]);
}
