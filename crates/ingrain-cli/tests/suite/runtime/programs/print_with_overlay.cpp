#include <cstdio>
#include "assets.h"
#include "ingrain.hpp"

void NAME() { std::puts(ingrain::bundle{assets}.open("folder/b", "tree").text().data()); }
