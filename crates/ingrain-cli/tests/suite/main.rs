//! Runs the real binary in scratch folders, and lets real linkers and loaders judge what it writes.

mod apple;
mod bazel;
mod builds;
mod elf;
mod embed;
mod faults;
mod files;
mod firmware;
mod hosts;
mod http;
mod inspect;
mod intercept;
mod limits;
mod lua;
mod model;
mod native;
mod pack;
mod patchers;
mod postject_api;
mod promises;
mod runtime;
mod streams;
mod structure;
mod support;
mod targets;
mod update;
mod windows;
mod wrap;

fn main() -> std::process::ExitCode {
    let mut suite = support::Suite::default();
    apple::register(&mut suite);
    bazel::register(&mut suite);
    builds::register(&mut suite);
    elf::register(&mut suite);
    embed::register(&mut suite);
    faults::register(&mut suite);
    files::register(&mut suite);
    firmware::register(&mut suite);
    hosts::register(&mut suite);
    http::register(&mut suite);
    inspect::register(&mut suite);
    intercept::register(&mut suite);
    limits::register(&mut suite);
    lua::register(&mut suite);
    native::register(&mut suite);
    model::register(&mut suite);
    pack::register(&mut suite);
    postject_api::register(&mut suite);
    promises::register(&mut suite);
    patchers::register(&mut suite);
    runtime::register(&mut suite);
    streams::register(&mut suite);
    structure::register(&mut suite);
    targets::register(&mut suite);
    update::register(&mut suite);
    windows::register(&mut suite);
    wrap::register(&mut suite);
    suite.run()
}
