/* mutate FILE...: gives a fuzz target each file, and then copies of it with seeded damage. */

#include "common.h"

int LLVMFuzzerTestOneInput(const unsigned char *input, size_t size);

int main(int count, char **arguments) {
    int at, round;
    for (at = 1; at < count; at++) {
        for (round = 0; round < 600; round++) {
            size_t size;
            unsigned char *bytes = slurp(".", arguments[at], &size);
            int changes = round == 0 ? 0 : 1 + round % 3;
            while (changes-- > 0) bytes[random_below(size)] ^= (unsigned char)(1 << random_below(8));
            LLVMFuzzerTestOneInput(bytes, size);
            free(bytes);
        }
    }
    return 0;
}
