//! Compiles ingrain.h with the sanitizers that the Rust code has.

fn main() {
    let include = "../crates/ingrain-runtime/include";
    println!("cargo::rerun-if-changed={include}");
    println!("cargo::rerun-if-changed=fuzz_targets/c_reader.c");

    let mut build = cc::Build::new();
    build.file("fuzz_targets/c_reader.c").include(include).warnings_into_errors(true).inherit_rustflags(false);
    // A trap needs no runtime library, and rustc has none for this sanitizer.
    build.flags(["-fsanitize=fuzzer-no-link,undefined", "-fsanitize-trap=undefined"]);
    if std::env::var("CARGO_CFG_SANITIZE").is_ok_and(|list| list.contains("address")) {
        build.flag("-fsanitize=address");
    }
    build.compile("c_reader");
    // libzstd is the Rust reader's own, since its versions differ in what damage they notice.
    println!("cargo::rustc-link-lib=z");
}
