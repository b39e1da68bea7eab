#include "ingrain.h"

int flags[] = {INGRAIN_OPEN_FILE_, INGRAIN_O_NOFOLLOW_, INGRAIN_OPEN_FOLDER_};
