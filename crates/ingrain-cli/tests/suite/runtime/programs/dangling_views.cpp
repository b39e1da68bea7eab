#include "assets.h"
#include "ingrain.hpp"

using ingrain::bundle;

// Each line that ends in "dangles" must get a warning.
char a() {
    std::string_view view = bundle{assets}.open("s").text(); // dangles
    return view[0];
}

int b(bundle files) {
    auto view = files.open("s", "overlay").bytes(); // dangles
    return view[0];
}

std::string_view c(bundle files) { return files.open("s").text(); } // dangles

std::string_view d(bundle files) {
    auto file = files.open("s");
    return file.text(); // dangles
}
