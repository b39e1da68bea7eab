#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>

namespace fs = std::filesystem;

int main() {
    std::set<fs::path> paths(fs::recursive_directory_iterator{AT}, {});
    for (const fs::path &path : paths) {
        std::cout << fs::canonical(path) << fs::is_directory(path) << fs::equivalent(path, AT "/a");
        if (fs::is_regular_file(path)) std::cout << fs::file_size(path) << std::ifstream{path}.get();
    }
    fs::remove_all("copy");
    fs::copy(AT, "copy", fs::copy_options::recursive);
}
