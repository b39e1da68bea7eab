/* Linked with --wrap=ingrain_unpack_part_, it stands for a machine with no folder to write in. */

#include <errno.h>

#include "ingrain.h"

ingrain_status __wrap_ingrain_unpack_part_(void) {
    errno = EROFS;
    return INGRAIN_IO_ERROR;
}
