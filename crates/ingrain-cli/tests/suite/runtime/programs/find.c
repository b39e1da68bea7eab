#include "assets.h"

int find(const char *path, ingrain_file *file) { return ingrain_find(assets, path, file); }
