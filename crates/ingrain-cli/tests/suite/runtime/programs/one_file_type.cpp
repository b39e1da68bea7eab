#include "assets.h"
#include "ingrain.hpp"

using ingrain::bundle;

ingrain::file (bundle::*member)(std::string_view, const char *) const = &bundle::open;
bool all(bundle files) {
    auto either = [&](bool open) {
        if (open) return files.open("s");
        return files.find("s");
    };
    auto opened = files.open("s"), found = files.find("s");
    std::swap(opened, found);
    return either(true).exists();
}
