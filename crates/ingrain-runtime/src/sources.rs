//! The readers for other languages, as text. The first line of each marks it as ingrain's to overwrite.

/// `ingrain.h`, the reader for C.
pub const C_HEADER: &str = include_str!(concat!(env!("OUT_DIR"), "/ingrain.h"));

/// The name and text of each file that `ingrain runtime` writes.
pub const FILES: &[(&str, &str)] = &[
    ("ingrain.h", C_HEADER),
    ("ingrain.hpp", include_str!("../include/ingrain.hpp")),
    ("ingrain_lua.h", include_str!("../include/ingrain_lua.h")),
    ("ingrain_lua_files.h", include_str!("../include/ingrain_lua_files.h")),
    ("ingrain_lua_io.h", include_str!("../include/ingrain_lua_io.h")),
    ("ingrain_lua_module.h", include_str!("../include/ingrain_lua_module.h")),
    ("ingrain_lua_searcher.h", include_str!("../include/ingrain_lua_searcher.h")),
    ("ingrain_macho.h", include_str!("../include/ingrain_macho.h")),
    ("ingrain_launcher.c", include_str!("../include/ingrain_launcher.c")),
    ("cmake/ingrain-config.cmake", include_str!("../cmake/ingrain-config.cmake")),
    ("cmake/ingrain-config-version.cmake", include_str!("../cmake/ingrain-config-version.cmake")),
    ("cmake/ingrain-codecs.cmake", include_str!("../cmake/ingrain-codecs.cmake")),
    ("cmake/ingrain-depfile.cmake", include_str!("../cmake/ingrain-depfile.cmake")),
    ("cmake/ingrain-probe.cmake", include_str!("../cmake/ingrain-probe.cmake")),
    ("cmake/ingrain-rule.cmake", include_str!("../cmake/ingrain-rule.cmake")),
];
