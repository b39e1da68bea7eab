"""Which parts make which of the C files that users get.

Each job has a folder here. A file at the top of it is what users get under that name, once each line
`/* PARTS: JOB */` is replaced by those of its parts that lie in JOB/parts/, in the order given. A part may use only
the parts before it. `@zstd` stands for Zstandard's decoder, from the zstd-sys crate.

Bazel loads this list. The crate's build script reads it as lines, so keep one name on each.
"""

FILES = {
    "core/ingrain.h": [
        "core/parts/platform.h",
        "core/parts/interface.h",
        "core/parts/index.h",
        "core/parts/handle.h",
        "core/parts/codecs.h",
        "core/parts/find.h",
        "core/parts/listing.h",
        "core/parts/overlay_windows.h",
        "core/parts/overlay_posix.h",
        "core/parts/overlay.h",
        "core/parts/contents.h",
        "core/parts/frames.h",
        "core/parts/stream.h",
        "core/parts/status.h",
        "codecs/parts/standalone.h",
        "codecs/parts/decode_zstd.h",
        "codecs/parts/decode_gzip.h",
    ],
    "core/ingrain.hpp": [],
    "codecs/ingrain_inflate.c": [
        "codecs/parts/inflate_crc.c",
        "codecs/parts/inflate_bits.c",
        "codecs/parts/inflate_huffman.c",
        "codecs/parts/inflate_blocks.c",
        "codecs/parts/inflate_member.c",
    ],
    "codecs/ingrain_zstd.c": [
        "codecs/parts/zstd_configure.c",
        "codecs/parts/@zstd",
        "codecs/parts/decode_zstd.h",
    ],
    "fs/ingrain_fs.c": [
        "fs/parts/base.c",
        "fs/parts/disk_windows.c",
        "fs/parts/disk_posix.c",
        "fs/parts/layers.c",
        "fs/parts/lookup.c",
        "fs/parts/reading.c",
        "fs/parts/listing.c",
        "fs/parts/copying.c",
        "fs/parts/fopen.c",
        "fs/parts/cache_windows.c",
        "fs/parts/cache_posix.c",
        "fs/parts/unpack.c",
    ],
    "fs/ingrain_fs.h": [],
    "fs/ingrain_fs.hpp": [],
    "fs/ingrain_path.h": [],
    "fs/ingrain_stdio.h": [],
    "intercept/ingrain_intercept.c": [
        "intercept/parts/wrapping.c",
        "intercept/parts/paths.c",
        "intercept/parts/mounts.c",
        "intercept/parts/folders.c",
        "intercept/parts/resolve.c",
        "intercept/parts/filter.c",
        "intercept/parts/stat.c",
        "intercept/parts/open.c",
        "intercept/parts/names.c",
        "intercept/parts/listing.c",
        "intercept/parts/glob.c",
        "intercept/parts/changes.c",
    ],
    "intercept/ingrain_intercept.h": [],
    "lua/ingrain_lua.h": [
        "lua/parts/files.h",
        "lua/parts/io.h",
        "lua/parts/module.h",
        "lua/parts/searcher.h",
    ],
    "lua/ingrain_macho.h": [],
    "launcher/ingrain_launcher.c": [
        "launcher/parts/calls.c",
        "launcher/parts/arguments.c",
        "launcher/parts/interpreter.c",
        "launcher/parts/isolation.c",
        "launcher/parts/unpacked.c",
        "launcher/parts/lua_dll.c",
        "launcher/parts/libraries.c",
    ],
    "adapters/ingrain_sdl.h": [],
}
