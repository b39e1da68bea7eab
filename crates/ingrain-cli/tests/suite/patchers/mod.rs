//! The PE, Mach-O and Wasm patchers, on the linked programs in `tests/fixtures/patchers`. These need no tool.

mod reader;
mod wasm;

use reader::Program;

use crate::support::{Scratch, Suite, cases, noise};

const NATIVE: [&str; 4] = ["gnu-x86_64.exe", "lld-i686.exe", "ld64-x86_64.macho", "lld-arm64.macho"];
const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/patchers");
const ONE: &[u8] = b"the first resource";
const TWO: &[u8] = b"the second resource";

const LINKERS: &str = "host:linux clang-19 lld-link-19 ld64.lld-19 wasm-ld-19 llvm-dlltool-19 x86_64-w64-mingw32-ld \
    x86_64-w64-mingw32-gcc arm64-apple-darwin20.0.0-ld";

pub fn register(suite: &mut Suite) {
    for name in NATIVE {
        let case = format!("{}::data_grows_shrinks_and_is_injected::{name}", module_path!());
        suite.add(&case, "host:linux", move |dir| data_grows_shrinks_and_is_injected(dir, &fixture(name)));
    }
    cases!(suite, "host:linux":
        wasm_data_changes_within_its_reserve,
        nodes_fuse_is_flipped_only_with_its_blob,
    );
    cases!(suite, LINKERS: the_script_makes_programs_that_serve_as_well);
    wasm::register(suite);
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{FIXTURES}/{name}")).unwrap()
}

fn data_grows_shrinks_and_is_injected(dir: &Scratch, linked: &[u8]) {
    dir.write("app", linked);
    let mut expected = Program::read(linked);
    assert!(expected.data["one"] == ONE && expected.data["two"] == TWO && !expected.fuse_is_flipped);
    // Each kind of data grows and shrinks both before the other kind and after it.
    let steps = [
        ("one", 200),
        ("one", 100_000),
        ("BLOB", 50_000),
        ("two", 300_000),
        ("BLOB", 150_000),
        ("MORE", 7),
        ("two", 0),
        ("BLOB", 10),
        ("one", 5),
    ];
    for (seed, (name, len)) in (0..).zip(steps) {
        dir.write("new", noise(seed, len));
        if matches!(name, "one" | "two") {
            dir.sh(&format!("ingrain update app --name {name} new"));
        } else {
            dir.sh(&format!("ingrain inject app {name} new --overwrite"));
            expected.fuse_is_flipped = true;
        }
        expected.data.insert(name.to_owned(), dir.read("new"));
        assert!(Program::read(&dir.read("app")) == expected, "after {len} bytes for {name}");
    }
    assert!(dir.size("app") < linked.len() as u64 + 20_000, "old space was not given back");
}

fn wasm_data_changes_within_its_reserve(dir: &Scratch) {
    change_wasm(dir, &fixture("lld.wasm"));
}

/// Nothing moves, so all but the anchor and the payload must be as the linker wrote it.
fn change_wasm(dir: &Scratch, linked: &[u8]) {
    const CAPACITY: usize = 257;
    let payload = reader::find(linked, ONE).unwrap();
    let anchor = reader::find(linked, b"\x89ingrain").unwrap();
    dir.write("app", linked);
    for len in [256, 3] {
        dir.write("new", noise(1, len));
        dir.sh("ingrain update app --name one new");
        let changed = dir.read("app");
        assert_eq!(changed[payload..][..=len], [dir.read("new"), vec![0]].concat());
        assert_eq!(changed[anchor + 24..][..4], (len as u32).to_le_bytes());
        let is_ours = |at| (payload..payload + CAPACITY).contains(&at) || (anchor + 12..anchor + 96).contains(&at);
        assert!(changed.len() == linked.len() && (0..linked.len()).all(|at| is_ours(at) || changed[at] == linked[at]));
    }
    dir.write("new", noise(1, 257));
    dir.refuses("ingrain update app --name one new", 1, &["--reserve"]);
}

fn the_script_makes_programs_that_serve_as_well(dir: &Scratch) {
    dir.sh(&format!("'{FIXTURES}/make.sh'"));
    NATIVE.iter().for_each(|name| data_grows_shrinks_and_is_injected(dir, &dir.read(name)));
    change_wasm(dir, &dir.read("lld.wasm"));
}

fn nodes_fuse_is_flipped_only_with_its_blob(dir: &Scratch) {
    const FUSE: &str = "NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2";
    dir.write("blob", b"\x20\xda\x43\x01 and a script");
    dir.write("main.js", "script");
    for name in ["gnu-x86_64.exe", "ld64-x86_64.macho"] {
        let mut node = fixture(name);
        let at = reader::find(&node, b"SENTINEL_").unwrap() - "NODE_".len();
        node[at..at + FUSE.len()].copy_from_slice(FUSE.as_bytes());
        dir.write("node", node);
        let inject = |arguments: &str| format!("ingrain inject {arguments} --sentinel-fuse {FUSE}");
        dir.refuses(&inject("node SEA blob --macho-segment-name NODE_SEA"), 1, &["NODE_SEA_BLOB"]);
        dir.refuses(
            &inject("node NODE_SEA_BLOB main.js --macho-segment-name NODE_SEA"),
            1,
            &["main.js", "--experimental-sea-config"],
        );
        if name.ends_with(".macho") {
            dir.refuses(&inject("node NODE_SEA_BLOB blob"), 1, &["--macho-segment-name NODE_SEA"]);
        }
        dir.sh(&inject("node NODE_SEA_BLOB blob --macho-segment-name NODE_SEA -o app"));
        dir.sh(&inject("app EXTRA main.js"));
    }
}
