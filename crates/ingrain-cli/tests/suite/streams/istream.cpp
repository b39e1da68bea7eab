// istream BUNDLE FOLDER PATH: does the same random things to an ingrain::istream on a stream and to a
// std::istringstream, and compares each result.

#include <sstream>
#include <string>

#include "common.h"
#include "ingrain.hpp"

static std::string act(std::istream &in, size_t action, std::streamoff number) {
    std::string text;
    in.clear();
    switch (action) {
    case 0: in.seekg(number); break;
    case 1: in.seekg(number % 9000 - 4500, std::ios::cur); break;
    case 2: in.seekg(1 - number % 6000, std::ios::end); break;
    case 3: text = std::to_string(in.get()); break;
    case 4: text = std::to_string(in.unget().peek()); break;
    case 5: std::getline(in, text, 'q'); break;
    default:
        text.resize(static_cast<size_t>(number % 20000));
        text.resize(static_cast<size_t>(in.read(text.data(), number % 20000).gcount()));
    }
    text += ' ' + std::to_string(in.rdstate());
    in.clear();
    return text + ' ' + std::to_string(in.tellg());
}

int main(int, char **arguments) {
    ingrain_bundle handle;
    size_t size;
    unsigned char *bytes = load(arguments[1], &handle), *contents = slurp(arguments[2], arguments[3], &size);
    const ingrain::bundle files{&handle};
    std::istringstream expected{std::string(contents, contents + size)};

    // A stream that has begun to decode can be moved.
    ingrain::stream first = files.stream(arguments[3]), moved;
    char letter;
    assert(first.size() == size && first.read(&letter, 1) == 1 && letter == expected.get());
    moved = std::move(first);
    assert(!first && first.read(&letter, 1) == 0 && moved.position() == 1);

    ingrain::istream in{std::move(moved)};
    for (int round = 0; round < 1000; round++) {
        size_t action = random_below(8);
        auto number = static_cast<std::streamoff>(random_below(size + 100));
        assert(act(in, action, number) == act(expected, action, number));
    }
    ingrain::istream absent{files.stream("absent")};
    assert(in.status() == INGRAIN_OK && !absent && absent.status() == INGRAIN_NOT_FOUND);

    // In both codecs the end of the stored bytes is checked.
    const ingrain::file found = files.find(arguments[3]);
    if (found.encoding() != INGRAIN_ENCODING_NONE) {
        memset(bytes + (found.stored().end() - bytes) - 8, 0xff, 8);
        ingrain::istream damaged{files.stream(arguments[3])};
        while (damaged.get() != EOF) continue;
        assert(damaged.bad() && damaged.status() == INGRAIN_DAMAGED);
    }
    free(contents);
    free(bytes);
}
