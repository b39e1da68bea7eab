#include "assets.h"

size_t count_in_other_package(void) { return ingrain_count(assets); }
