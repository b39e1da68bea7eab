//! The readers for other languages, as text. The first line of each marks it as ingrain's to overwrite.

// The name and text of the files of each folder in `c/`, such as `FS`, and of the CMake package.
include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// `ingrain.h`, the reader for C.
pub const C_HEADER: &str = include_str!(concat!(env!("OUT_DIR"), "/ingrain.h"));

/// The name and text of each file that `ingrain runtime` writes.
///
/// `ingrain_zstd.c` is among them only with the feature `standalone`, and only if zstd-sys was built from its own source.
pub const FILES: &[(&str, &str)] = ALL;

/// The text of the file with this name.
#[doc(hidden)]
pub fn text(name: &str) -> Option<&'static str> {
    FILES.iter().chain(INTERCEPT).find(|file| file.0 == name).map(|file| file.1)
}
