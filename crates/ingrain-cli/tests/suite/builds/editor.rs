//! `bundle!` as an editor sees it.

use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux cargo rust-analyzer-current": rust_analyzer_expands_the_macro);
}

/// The build script writes what `ingrain::Build` does, since rust-analyzer would check all of that crate too.
fn rust_analyzer_expands_the_macro(dir: &Scratch) {
    let top = Scratch::repository().display();
    let dependency = format!("ingrain-runtime = {{ path = '{top}/crates/ingrain-runtime', features = ['gzip'] }}");
    dir.write("Cargo.toml", format!("[package]\nname = 'app'\nedition = '2024'\n[dependencies]\n{dependency}\n"));
    let build = r#"fn main() {
        let path = std::env::var("OUT_DIR").unwrap() + "/assets.ingrain.rs";
        std::fs::write(path, "::ingrain_runtime::__linked_bundle!(\"assets\", \"anchor\", GZIP or \"no gzip\")").unwrap();
    }"#;
    dir.write("build.rs", build);
    // The mistake shows that the file is checked at all.
    let source = "pub static ASSETS: ingrain_runtime::Bundle = ingrain_runtime::bundle!(\"assets\");
        pub static WRONG: u8 = no_such_macro!();\n";
    dir.write("src/lib.rs", source);
    dir.sh(&format!("cp '{top}/Cargo.lock' ."));

    let script = "program=$(readlink -f $(command -v rust-analyzer-current))
        export RUST_SRC_PATH=${program%/bin/*}/lib/rustlib/src/rust/library CARGO_NET_OFFLINE=true
        $program diagnostics . 2>&1";
    let output = String::from_utf8_lossy(&dir.try_sh(script).stdout).into_owned();
    let is_ours = |line: &&str| line.contains("Error") && line.contains(dir.path("src/lib.rs").to_str().unwrap());
    let errors: Vec<_> = output.split(['\n', '\r']).filter(is_ours).collect();
    assert!(matches!(errors[..], [only] if only.contains("no_such_macro")), "{output}");
}
