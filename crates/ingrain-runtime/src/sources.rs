//! The readers for other languages, as text. The first line of each marks it as ingrain's to overwrite.

/// `ingrain.h`, the reader for C.
pub const C_HEADER: &str = include_str!("../include/ingrain.h");

/// The name and text of each file that `ingrain runtime` writes.
pub const FILES: &[(&str, &str)] = &[("ingrain.h", C_HEADER), ("ingrain.hpp", include_str!("../include/ingrain.hpp"))];
