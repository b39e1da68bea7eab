//! Chromium visits what VitePress and Vite have built, from a bundle and from the disk.

use super::browser::{modules_of, run_in_chromium};
use super::project::Project;
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux cargo tar gzip brotli node:20 chromium playwright-core-web vitepress-1.6 vite-5":
        a_generated_manual_and_a_bundled_game_work_as_built_and_a_link_follows_an_update,
    );
}

/// A module that exports `answer`, which returns 42.
const WASM: &[u8] =
    b"\0asm\x01\0\0\0\x01\x05\x01\x60\0\x01\x7f\x03\x02\x01\0\x07\x0a\x01\x06answer\0\0\x0a\x06\x01\x04\0\x41\x2a\x0b";

fn a_generated_manual_and_a_bundled_game_work_as_built_and_a_link_follows_an_update(dir: &Scratch) {
    let project = Project::copy(dir, "axum", "with-sites");
    let sources = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/http/sites");
    dir.sh(&format!("rm -r site; cp -r '{sources}'/. .; mv server.rs src/main.rs"));
    dir.write("manual/public/version.js", "window.version = 1;");
    dir.write("manual/public/old.html", b"<!doctype html><meta charset=iso-8859-1><p>caf\xe9</p>");
    dir.write("game/public/engine.wasm", WASM);
    dir.write("game/public/logo.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='7' height='7'/>");
    // Compression plug-ins leave only the compressed files, if they are told to delete the originals.
    dir.sh(&format!(
        "ln -s '{}' node_modules
         {{ vitepress-1.6 build manual; vite-5 build game --base /game/; }} 2>&1
         cd game/dist; gzip engine.wasm logo.svg index.html assets/*.css; brotli --rm assets/*.js; mv logo.svg.gz logo.svgz",
        modules_of("vite-5")
    ));
    project.build();
    assert_eq!(run_in_chromium(dir, "visit.js", ""), "passed\n");
}
