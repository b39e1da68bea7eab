//! Records the triple that the library is built for: the default target.

fn main() {
    let triple = std::env::var("TARGET").expect("Cargo sets TARGET");
    println!("cargo::rustc-env=INGRAIN_HOST={triple}");
    println!("cargo::rerun-if-changed=build.rs");
}
