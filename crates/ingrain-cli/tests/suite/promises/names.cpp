// Each released C++ name, with its type. Lines are only ever added.
#include <type_traits>

#include "assets.h"
#include "ingrain.hpp"
#include "ingrain_fs.hpp"

#define HAS_TYPE(expression, ...) static_assert(std::is_same_v<decltype(expression), __VA_ARGS__>)

extern const ingrain::bundle bundle;
extern const ingrain::file file;
extern const ingrain::entry entry;
extern const ingrain::span span;
extern ingrain::listing listing;

HAS_TYPE(ingrain::bundle{assets}, ingrain::bundle);
HAS_TYPE(bundle.find("path"), ingrain::file);
HAS_TYPE(bundle.open("path"), ingrain::file);
HAS_TYPE(bundle.open("path", "overlay"), ingrain::file);
HAS_TYPE(bundle.read(file, nullptr, 0), ingrain_status);
HAS_TYPE(bundle.list(), ingrain::listing);
HAS_TYPE(bundle.list("folder"), ingrain::listing);
HAS_TYPE(bundle.at(0), ingrain::file);
HAS_TYPE(bundle.size(), std::size_t);
HAS_TYPE(*bundle.begin(), ingrain::file);
HAS_TYPE(bundle.end(), ingrain::bundle::iterator);

HAS_TYPE(bool(file), bool);
HAS_TYPE(file.status(), ingrain_status);
HAS_TYPE(file.exists(), bool);
HAS_TYPE(file.path(), std::string_view);
HAS_TYPE(file.size(), std::size_t);
HAS_TYPE(file.text(), std::string_view);
HAS_TYPE(file.bytes(), ingrain::span);
HAS_TYPE(file.stored(), ingrain::span);
HAS_TYPE(file.encoding(), ingrain_encoding);
HAS_TYPE(file.hash(), ingrain::span);
HAS_TYPE(bundle.open("path").text(), std::string_view);
HAS_TYPE(bundle.open("path").bytes(), ingrain::span);
static_assert(std::is_nothrow_move_constructible_v<ingrain::file> && std::is_move_assignable_v<ingrain::file>);

HAS_TYPE(bool(listing), bool);
HAS_TYPE(listing.status(), ingrain_status);
HAS_TYPE(*listing.begin(), const ingrain::entry &);
HAS_TYPE(listing.end(), ingrain::listing::iterator);

HAS_TYPE(entry.path(), std::string_view);
HAS_TYPE(entry.name(), std::string_view);
HAS_TYPE(entry.is_folder(), bool);
HAS_TYPE(entry.file(), const ingrain::file &);

HAS_TYPE(ingrain::span(nullptr, 0).data(), const unsigned char *);
HAS_TYPE(span.size(), std::size_t);
HAS_TYPE(span.empty(), bool);
HAS_TYPE(span[0], unsigned char);
HAS_TYPE(span.begin(), const unsigned char *);
HAS_TYPE(span.end(), const unsigned char *);

HAS_TYPE(ingrain::istream{bundle.open("path")}.status(), ingrain_status);
static_assert(std::is_base_of_v<std::istream, ingrain::istream>);

// Since 1406e4e.
template <class Stream, class Istream> void is_a_stream(Stream &stream) {
    HAS_TYPE(bool(stream), bool);
    HAS_TYPE(stream.read(nullptr, 0), std::size_t);
    HAS_TYPE(stream.seek(0), ingrain_status);
    HAS_TYPE(stream.position(), std::uint64_t);
    HAS_TYPE(stream.size(), std::uint64_t);
    HAS_TYPE(stream.status(), ingrain_status);
    HAS_TYPE(Istream{std::move(stream)}.status(), ingrain_status);
    static_assert(std::is_nothrow_move_constructible_v<Stream> && std::is_base_of_v<std::istream, Istream>);
}
template void is_a_stream<ingrain::stream, ingrain::istream>(ingrain::stream &);
template void is_a_stream<ingrain::fs_stream, ingrain::fs_istream>(ingrain::fs_stream &);
HAS_TYPE(bundle.stream("path"), ingrain::stream);

extern ingrain::fs fs;
HAS_TYPE(fs.add(assets), ingrain_status);
HAS_TYPE(fs.add(assets, "prefix"), ingrain_status);
HAS_TYPE(fs.add_path("path"), ingrain_status);
HAS_TYPE(fs.add_path("path", "prefix", ingrain_fs_options{}), ingrain_status);
HAS_TYPE(fs.open("path"), ingrain::file);
HAS_TYPE(fs.stream("path"), ingrain::fs_stream);
HAS_TYPE(fs.fopen("path"), FILE *);
HAS_TYPE(fs.stat("path"), ingrain::fs_info);
HAS_TYPE(bool(fs.stat("path")), bool);
HAS_TYPE(fs.list(), ingrain::fs_listing);
HAS_TYPE(bool(fs.list("folder")), bool);
HAS_TYPE(*fs.list().begin(), const ingrain_fs_entry &);
HAS_TYPE(fs.get(), ingrain_fs *);
static_assert(std::is_base_of_v<ingrain_fs_info, ingrain::fs_info>);
