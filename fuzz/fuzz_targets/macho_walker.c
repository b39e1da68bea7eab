/* Gives the header's static function a symbol. */

#include "ingrain_macho.h"

const unsigned char *fuzz_macho_section(const unsigned char *image, size_t limit, const char *segment, const char *name,
                                        size_t *size) {
    return ingrain_macho_section_(image, limit, segment, name, size);
}
