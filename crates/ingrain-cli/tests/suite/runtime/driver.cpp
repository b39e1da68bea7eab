// The driver for ingrain.hpp.

#include <string>

#include "driver.h"
#include "ingrain.hpp"

template <class Run> static void print(const char *before, const Run &run) {
    print_hex(before, run.data(), run.size());
}

static void describe(const ingrain::file &file) {
    printf("%d", file.status());
    if (!file.exists()) return;
    print(" =", file.path());
    printf(" %zu %d", file.size(), encoding_number(file.encoding()));
    print(" ", file.hash());
    print(" ", file ? file.bytes() : ingrain::span{file.stored().data(), file.stored().size() < 2 ? 0u : 2u});
}

// Through the stream, measured by seeking.
static void answer_open(ingrain::file file) {
    ingrain::istream stream{std::move(file)};
    printf("%d", stream.status());
    if (!stream) return;
    std::string contents(static_cast<size_t>(stream.seekg(0, std::ios::end).tellg()), '?');
    auto size = static_cast<std::streamsize>(contents.size());
    if (!stream.seekg(-size, std::ios::cur).read(contents.data(), size) || stream.peek() != EOF) abort();
    if (stream.seekg(size + 1)) abort();
    print(" ", contents);
}

static void answer_stream(ingrain::stream source) {
    const auto size = static_cast<std::streamoff>(source.size());
    ingrain::istream stream{std::move(source)};
    std::string all;
    auto take = [&](std::streamsize count) {
        char piece[PIECE];
        all.append(piece, static_cast<size_t>(stream.read(piece, count).gcount()));
    };
    while (stream) take(PIECE);
    for (int quarter : QUARTERS) {
        if (stream.status() != INGRAIN_OK) break;
        stream.clear();
        if (!stream.seekg(size * quarter / 4)) abort();
        take(SIP);
    }
    printf("%d", stream.status());
    if (stream.status() == INGRAIN_OK) print(" ", all);
}

static void answer(const char *verb_text, const char *path_text, size_t size) {
    const ingrain::bundle bundle{&handle};
    std::string_view verb{verb_text}, path{path_text, size};
    if (verb == "find") {
        describe(bundle.find(path));
    } else if (verb == "open") {
        answer_open(bundle.open(path, overlay));
    } else if (verb == "read" || verb == "cramp") {
        ingrain::file file = bundle.find(path);
        std::string buffer(verb == "read" ? file.size() : 0, '?');
        ingrain_status status = bundle.read(file, buffer.data(), buffer.size());
        printf("%d", status);
        if (status == INGRAIN_OK && verb == "read") print(" ", buffer);
    } else if (verb == "stream") {
        answer_stream(bundle.stream(path));
    } else if (verb == "files") {
        for (const ingrain::file &file : bundle) {
            putchar(';');
            describe(file);
        }
    } else {
        ingrain::listing listing = bundle.list(path);
        ingrain_status at_first = listing.status();
        printf("%d", at_first);
        // Asking whether it is empty must not use an entry up.
        (void)(listing.begin() == listing.end());
        for (const ingrain::entry &entry : listing) {
            print(entry.is_folder() ? ";folder =" : ";file =", entry.path());
            print(" =", entry.name());
        }
        if (listing.status() != at_first) printf(";%d", listing.status());
    }
}
