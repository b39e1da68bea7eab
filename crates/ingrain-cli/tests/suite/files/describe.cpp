// As describe.c, through the classes.

#define INGRAIN_STANDALONE_GZIP
#include <iostream>
#include <string>

#include "check.h"
#include "ingrain_fs.hpp"

static void describe(const ingrain::fs &files, const std::string &path) {
    const ingrain::fs_info info = files.stat(path);
    if (!info) {
        CHECK(!files.open(path) && !files.list(path) && !ingrain::fs_istream{files.stream(path)});
        std::cout << "absent";
    } else if (info.is_folder) {
        std::cout << "folder " << info.layer;
        for (const ingrain_fs_entry &entry : files.list(path))
            std::cout << ' ' << entry.name << (entry.is_folder ? '/' : ':') << entry.layer;
    } else {
        const ingrain::file file = files.open(path);
        ingrain::fs_stream moved;
        moved = files.stream(path);
        ingrain::fs_istream input{std::move(moved)};
        input.seekg(static_cast<std::streamoff>(info.size / 2));
        CHECK(std::string(std::istreambuf_iterator<char>{input}, {}) == file.text().substr(info.size / 2));
        CHECK(!fclose(files.fopen(path)));
        std::uint32_t sum = 0;
        for (unsigned char byte : file.bytes()) sum = sum * 31 + byte;
        std::cout << "file " << info.layer << ' ' << file.size() << ' ' << sum;
    }
    std::cout << '\n';
}

int main(int count, char **arguments) {
    ingrain::fs files;
    ingrain_fs_options options{};
    options.decoders.gzip = ingrain_decode_gzip;
    for (int at = 1; at < count; at += 2) CHECK(!files.add_path(arguments[at + 1], arguments[at], options));
    const ingrain::fs moved = std::move(files);
    for (std::string line; std::getline(std::cin, line);) describe(moved, line);
}
