#include "assets.h"
#include "ingrain.hpp"

ingrain::bundle wrapped{assets};
