//! Runs the cases of `ingrain_unpack` again, with a Rust program that calls `Bundle::unpack` in place of the C ones.

use std::sync::OnceLock;

use super::cargo::{CARGO, TARGET, write_package};
use crate::support::Scratch;

/// As `cases!`, and adds each case again as `NAME::in_rust`.
macro_rules! in_c_and_rust {
    ($suite:expr, $needs:tt: $($case:ident),+ $(,)?) => {
        $crate::support::cases!($suite, $needs: $($case),+);
        $($suite.add(concat!(module_path!(), "::", stringify!($case), "::in_rust"), concat!($needs, " cargo"), |dir| {
            $crate::runtime::twin::provide(dir);
            $case(dir)
        });)+
    };
}
pub(crate) use in_c_and_rust;

/// Writes the program as `twin`. Its own bundle is empty, for `ingrain update` to fill.
pub fn provide(dir: &Scratch) {
    static PROGRAM: OnceLock<Vec<u8>> = OnceLock::new();
    let build = || {
        let project = Scratch::new();
        let calls = r#".allow_empty().executable("bin").compile("assets")"#;
        write_package(&project, ".", "unpack-twin", "'fs', 'gzip'", calls, "");
        project.write("src/main.rs", include_str!("crates/unpack.rs"));
        project.sh_bytes(&format!("{CARGO} build; cat '{TARGET}/debug/unpack-twin'"))
    };
    dir.write("twin", PROGRAM.get_or_init(build));
    dir.sh("chmod +x twin");
}

pub fn is_provided(dir: &Scratch) -> bool {
    dir.path("twin").exists()
}
