#include "assets.h"
#include "ingrain.hpp"

#include <optional>
#include <string>
#include <vector>

using ingrain::bundle;

void use(std::string_view);
std::string_view found(bundle files) { return files.find("s").text(); }
ingrain::span first(bundle files) { return files.at(0).bytes(); }
ingrain::span hash(bundle files) { return files.open("s").hash(); }
std::string copied(bundle files) { return std::string{files.open("s").text()}; }
ingrain::file either(bundle files, bool open) { return open ? files.open("s") : files.find("s"); }
void all(bundle files) {
    std::string_view view = bundle{assets}.find("s").text(), walked = (*files.begin()).text();
    use(view), use(walked), use(files.open("s").text());
    auto opened = files.open("s");
    auto other = files.find("s");
    opened = files.find("t"), other = files.open("t");
    opened = std::move(other), opened = files.open("u"), opened = {};
    const ingrain::file &bound = files.open("s");
    view = bound.text();
    std::optional<ingrain::file> kept = files.open("s");
    std::vector<ingrain::file> list;
    list.push_back(files.open("s"));
    ingrain::istream stream{files.open("s")}, moved{std::move(opened)};
}
