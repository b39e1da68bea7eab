/* Each released C name, with its type or value. Lines are only ever added. */
#define INGRAIN_WITH_ZSTD
#define INGRAIN_WITH_GZIP
#include "assets.h"
#include "fixed.h"
#include "gnu.h"
#include "ingrain_fs.h"
#include "ingrain_lua.h"
#include "sized.h"
#include "updatable.h"

#define HAS_TYPE(name, type) _Static_assert(_Generic((name), type: 1, default: 0), #name)
#define HAS_VALUE(name, value) _Static_assert((name) == (value), #name)

HAS_VALUE(INGRAIN_OK, 0);
HAS_VALUE(INGRAIN_NOT_FOUND, 1);
HAS_VALUE(INGRAIN_COMPRESSED, 2);
HAS_VALUE(INGRAIN_END, 3);
HAS_VALUE(INGRAIN_NOT_A_BUNDLE, 4);
HAS_VALUE(INGRAIN_UNKNOWN_VERSION, 5);
HAS_VALUE(INGRAIN_DAMAGED, 6);
HAS_VALUE(INGRAIN_NO_DECODER, 7);
HAS_VALUE(INGRAIN_BUFFER_TOO_SMALL, 8);
HAS_VALUE(INGRAIN_NO_MEMORY, 9);
HAS_VALUE(INGRAIN_IO_ERROR, 10);
HAS_VALUE(INGRAIN_ENCODING_NONE, 0);
HAS_VALUE(INGRAIN_ENCODING_ZSTD, 1);
HAS_VALUE(INGRAIN_ENCODING_GZIP, 2);
HAS_VALUE(INGRAIN_HASH_SIZE, 32);

typedef const ingrain_bundle *handle;
typedef const unsigned char *bytes;
typedef const char *text;

HAS_TYPE(ingrain_find, ingrain_status (*)(handle, text, ingrain_file *));
HAS_TYPE(ingrain_find_n, ingrain_status (*)(handle, text, size_t, ingrain_file *));
HAS_TYPE(ingrain_open, ingrain_status (*)(handle, text, text, ingrain_file *));
HAS_TYPE(ingrain_open_n, ingrain_status (*)(handle, text, text, size_t, ingrain_file *));
HAS_TYPE(ingrain_close, void (*)(ingrain_file *));
HAS_TYPE(ingrain_read, ingrain_status (*)(handle, const ingrain_file *, void *, size_t));
HAS_TYPE(ingrain_count, size_t (*)(handle));
HAS_TYPE(ingrain_at, ingrain_status (*)(handle, size_t, ingrain_file *));
HAS_TYPE(ingrain_list, ingrain_status (*)(handle, text, ingrain_listing *));
HAS_TYPE(ingrain_list_n, ingrain_status (*)(handle, text, size_t, ingrain_listing *));
HAS_TYPE(ingrain_next, ingrain_status (*)(ingrain_listing *, ingrain_entry *));
HAS_TYPE(ingrain_setting, text (*)(handle, text));
HAS_TYPE(ingrain_from_memory, ingrain_status (*)(const void *, size_t, const ingrain_decoders *, ingrain_bundle *));
HAS_TYPE(ingrain_from_symbol, ingrain_status (*)(const void *, const ingrain_decoders *, ingrain_bundle *));
HAS_TYPE(ingrain_status_text, text (*)(ingrain_status));
const ingrain_decoders ours = {.zstd = ingrain_decode_zstd, .gzip = ingrain_decode_gzip};

HAS_TYPE(ingrain_lua_install, void (*)(lua_State *, handle, text));
HAS_TYPE(ingrain_lua_hook_io, void (*)(lua_State *));
HAS_TYPE(ingrain_lua_install_macho, int (*)(lua_State *, const void *, text));

extern ingrain_file file;
HAS_TYPE(file.path, text);
HAS_TYPE(file.data, bytes);
HAS_TYPE(file.size, size_t);
HAS_TYPE(file.stored, bytes);
HAS_TYPE(file.stored_size, size_t);
HAS_TYPE(file.encoding, ingrain_encoding);
HAS_TYPE(file.hash, bytes);

extern ingrain_entry entry;
HAS_TYPE(entry.path, text);
HAS_TYPE(entry.path_size, size_t);
HAS_TYPE(entry.name, text);
HAS_TYPE(entry.name_size, size_t);
HAS_TYPE(entry.is_folder, int);
HAS_TYPE(entry.file, ingrain_file);

HAS_TYPE(assets, handle);
HAS_TYPE(fixed, bytes);
HAS_TYPE(fixed_size, size_t);
HAS_TYPE(fixed_end, bytes);
HAS_VALUE(sizeof sized, 4);
HAS_TYPE(updatable, bytes);
HAS_TYPE(updatable_size, size_t);
HAS_TYPE(updatable_end, bytes);
HAS_TYPE(_binary_gnu_start, bytes);
HAS_TYPE(_binary_gnu_end, bytes);
HAS_TYPE(_binary_gnu_size, bytes);

/* Since 1406e4e. */
_Static_assert(INGRAIN_VERSION >= 100, "INGRAIN_VERSION");
HAS_VALUE(INGRAIN_ENCODING_BROTLI, 3);
HAS_VALUE(INGRAIN_ENCODING_ZSTD_DICTIONARY, 4);
HAS_TYPE(ingrain_set_decoder, ingrain_status (*)(ingrain_bundle *, ingrain_encoding, ingrain_decoder));

extern ingrain_stream stream;
HAS_TYPE(stream.file, ingrain_file);
HAS_TYPE(stream.position, uint64_t);
HAS_TYPE(ingrain_stream_open, ingrain_status (*)(handle, text, ingrain_stream *));
HAS_TYPE(ingrain_stream_open_n, ingrain_status (*)(handle, text, size_t, ingrain_stream *));
HAS_TYPE(ingrain_stream_open_in, ingrain_status (*)(handle, text, void *, size_t, ingrain_stream *));
HAS_TYPE(ingrain_stream_workspace, ingrain_status (*)(handle, text, size_t *));
HAS_TYPE(ingrain_stream_read, ingrain_status (*)(ingrain_stream *, void *, size_t, size_t *));
HAS_TYPE(ingrain_stream_seek, ingrain_status (*)(ingrain_stream *, uint64_t));
HAS_TYPE(ingrain_stream_close, void (*)(ingrain_stream *));

typedef const ingrain_fs *tree;
HAS_TYPE(ingrain_fs_new, ingrain_fs *(*)(void));
HAS_TYPE(ingrain_fs_free, void (*)(ingrain_fs *));
HAS_TYPE(ingrain_fs_add_bundle, ingrain_status (*)(ingrain_fs *, text, handle));
HAS_TYPE(ingrain_fs_add_path, ingrain_status (*)(ingrain_fs *, text, text, const ingrain_fs_options *));
HAS_TYPE(ingrain_fs_open, ingrain_status (*)(tree, text, ingrain_file *));
HAS_TYPE(ingrain_fs_open_n, ingrain_status (*)(tree, text, size_t, ingrain_file *));
HAS_TYPE(ingrain_fs_stream_open, ingrain_status (*)(tree, text, ingrain_fs_stream *));
HAS_TYPE(ingrain_fs_stream_open_n, ingrain_status (*)(tree, text, size_t, ingrain_fs_stream *));
HAS_TYPE(ingrain_fs_stream_read, ingrain_status (*)(ingrain_fs_stream *, void *, size_t, size_t *));
HAS_TYPE(ingrain_fs_stream_seek, ingrain_status (*)(ingrain_fs_stream *, uint64_t));
HAS_TYPE(ingrain_fs_stream_close, void (*)(ingrain_fs_stream *));
HAS_TYPE(ingrain_fs_fopen, FILE *(*)(tree, text));
HAS_TYPE(ingrain_fs_fopen_n, FILE *(*)(tree, text, size_t));
HAS_TYPE(ingrain_fs_stat, ingrain_status (*)(tree, text, ingrain_fs_info *));
HAS_TYPE(ingrain_fs_stat_n, ingrain_status (*)(tree, text, size_t, ingrain_fs_info *));
HAS_TYPE(ingrain_fs_list, ingrain_status (*)(tree, text, ingrain_fs_listing *));
HAS_TYPE(ingrain_fs_list_n, ingrain_status (*)(tree, text, size_t, ingrain_fs_listing *));
HAS_TYPE(ingrain_fs_listing_close, void (*)(ingrain_fs_listing *));
HAS_TYPE(ingrain_unpack, ingrain_status (*)(handle, text, char *, size_t));

extern ingrain_fs_options options;
HAS_TYPE(options.decoders, ingrain_decoders);
HAS_TYPE(options.brotli, ingrain_decoder);
HAS_TYPE(options.follow_links, int);

extern ingrain_fs_stream fs_stream;
HAS_TYPE(fs_stream.size, uint64_t);
HAS_TYPE(fs_stream.position, uint64_t);

extern ingrain_fs_info info;
HAS_TYPE(info.size, uint64_t);
HAS_TYPE(info.stamp, uint64_t);
HAS_TYPE(info.layer, size_t);
HAS_TYPE(info.is_folder, int);

extern ingrain_fs_listing names;
HAS_TYPE(names.count, size_t);
HAS_TYPE(names.entries->name, text);
HAS_TYPE(names.entries->layer, size_t);
HAS_TYPE(names.entries->is_folder, int);
