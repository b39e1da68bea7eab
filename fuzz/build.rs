//! Compiles the C readers with the sanitizers that the Rust code has.

fn main() {
    let include = std::path::PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
    for name in ["ingrain.h", "ingrain_macho.h"] {
        std::fs::write(include.join(name), ingrain_runtime::sources::text(name).unwrap()).unwrap();
    }
    let sources = ["fuzz_targets/c_reader.c", "fuzz_targets/macho_walker.c"];
    sources.iter().for_each(|source| println!("cargo::rerun-if-changed={source}"));

    let mut build = cc::Build::new();
    build.files(sources).include(include).warnings_into_errors(true).inherit_rustflags(false);
    // A trap needs no runtime library, and rustc has none for this sanitizer.
    build.flags(["-fsanitize=fuzzer-no-link,undefined", "-fsanitize-trap=undefined"]);
    if std::env::var("CARGO_CFG_SANITIZE").is_ok_and(|list| list.contains("address")) {
        build.flag("-fsanitize=address");
    }
    build.compile("c_readers");
    // libzstd is the Rust reader's own, since its versions differ in what damage they notice.
    println!("cargo::rustc-link-lib=z");
}
