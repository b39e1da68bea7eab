/* No file system here counts whole seconds, so this hands such a time to the function that waits. */
#include "ingrain_fs.c"

#include "../check.h"

int main(void) {
    const int64_t edited_at = file_clock() / NANOSECONDS_PER_SECOND * NANOSECONDS_PER_SECOND;
    wait_out_tick(edited_at);
    CHECK(file_clock() >= edited_at + NANOSECONDS_PER_SECOND);
}
