//! C programs that many cases use. They need no generated header, so `.ci/lint` compiles them with warnings on.

pub const EMPTY: &str = include_str!("empty.c");
/// `inject` takes it with `--sentinel-fuse FUSE_OF_THE_TEST`. It fails until then.
pub const FUSED: &str = include_str!("fused.c");
/// Its entry point is `start`, which returns 7.
pub const NO_LIBC: &str = include_str!("no_libc.c");
pub(super) const USES_LIBC: &str = include_str!("uses_libc.c");
