#include "assets.h"

const ingrain_bundle *handle = assets;
