//! Data goes into programs that were linked without ingrain.

use super::toolchain::{self, HOST, Toolchain, each};
use super::tools::{TOOL_NEEDS, TOOLS};
use super::{assert_is_gone, assert_no_new_complaints, assert_prints_samples, complaints, replace, write_samples};
use crate::support::{Scratch, Suite, cases, noise, programs};

pub const FUSE: &str = "POSTJECT_SENTINEL_fce680ab2cc467b6e072b8b5df1996b2";

pub fn register(suite: &mut Suite) {
    // Nothing that could move follows the headers of the other static musl programs.
    let has_room = |tools: &Toolchain| !tools.name.ends_with("static_musl") || tools.name.starts_with("bfd");
    let (roomy, cramped) = toolchain::all().into_iter().partition(has_room);
    each(suite, "inject::the_program_finds_the_data", "", roomy, the_program_finds_the_data);
    each(suite, "inject::a_program_with_no_notes_works_or_is_refused", "", cramped, no_false_success);
    let dynamic = [toolchain::glibc(&["pie", "no_pie"]), toolchain::current(&["pie", "no_pie"])].concat();
    each(suite, "inject::other_tools_run_before_or_after", TOOL_NEEDS, dynamic, other_tools_run);
    let hosts =
        [toolchain::glibc(&["pie"]), toolchain::cross("bfd")[1..2].into(), toolchain::cross("lld")[1..2].into()];
    each(suite, "inject::plug_ins_still_find_the_program_s_symbols", "", hosts.concat(), plug_ins_still_work);
    cases!(suite, HOST:
        a_name_that_is_taken_or_ambiguous_is_refused,
        a_missing_or_repeated_fuse_is_refused,
        a_name_with_folders_is_extracted,
        injected_data_and_payloads_share_a_program,
        a_program_with_no_room_is_refused,
        a_large_program_takes_little_memory,
    );
    cases!(suite, "host:linux cc postject-1.0": a_program_that_postject_changed_can_be_changed_again);
    cases!(suite, "host:linux node:sea strip": a_node_application_runs);
}

fn link(dir: &Scratch, cc: &str) {
    write_samples(dir, 100_001, 7);
    dir.write("find.c", include_str!("find.c"));
    dir.sh(&format!("{cc} find.c -o app"));
}

#[track_caller]
fn overwrite(dir: &Scratch, name: &str, size: usize) {
    let old = dir.read(name);
    dir.write(name, noise(size as u64, size));
    dir.sh(&format!("ingrain inject app {name} {name} --overwrite"));
    assert_is_gone(dir, "app", &old);
}

const INJECT: &str = "ingrain inject app a a && ingrain inject app b b";

fn the_program_finds_the_data(dir: &Scratch, tools: &Toolchain) {
    let Toolchain { cc, run, strip, .. } = tools;
    link(dir, cc);
    let (size, before, build_id) = (dir.size("app"), complaints(dir, "app"), "readelf -n app | sed -n '/Build ID/p'");
    let id = dir.sh(build_id);
    assert_prints_samples(dir, &format!("{INJECT} && {run} ./app a b"));
    overwrite(dir, "a", 30);
    assert_prints_samples(dir, &format!("{run} ./app a b"));
    assert!(dir.size("app") < size + 8192);
    assert_no_new_complaints(dir, "app", &before);
    assert_eq!(dir.sh(build_id), id);

    assert_prints_samples(dir, &format!("{} app -o stripped && {run} ./stripped a b", tools.other_strip()));
    assert_prints_samples(dir, &format!("{strip} app && {run} ./app a b"));
    overwrite(dir, "b", 50_000);
    assert_prints_samples(dir, &format!("{run} ./app a b"));
}

fn no_false_success(dir: &Scratch, tools: &Toolchain) {
    link(dir, &tools.cc);
    if dir.try_sh("ingrain inject app a a -o copy").status.success() {
        assert_prints_samples(dir, &format!("{INJECT} && ./app a b"));
    } else {
        dir.refuses("ingrain inject app a a", 1, &["app", "no room"]);
    }
}

fn other_tools_run(dir: &Scratch, tools: &Toolchain) {
    link(dir, &tools.cc);
    dir.sh("mv app linked");
    for tool in TOOLS {
        write_samples(dir, 100_001, 7);
        assert_prints_samples(dir, &format!("cp linked app && {tool} app && {INJECT} && ./app a b"));
        assert_prints_samples(dir, &format!("cp linked app && {INJECT} && {tool} app && ./app a b"));
        overwrite(dir, "a", 5000);
        assert_prints_samples(dir, &format!("./app a b # after {tool}"));
    }
}

/// With no build id and few notes, the hash tables are what makes room.
fn plug_ins_still_work(dir: &Scratch, tools: &Toolchain) {
    let Toolchain { cc, run, .. } = tools;
    let functions: String =
        (0..500).map(|n| include_str!("programs/numbered.c").replace("NUMBER", &n.to_string())).collect();
    dir.write("host.c", functions + include_str!("programs/load_plug_in.c"));
    dir.write("plug-in.c", include_str!("programs/plug_in.c"));
    dir.sh(&format!("{} -shared -fPIC plug-in.c -o plug-in.so", cc.replace("-fPIE -pie", "")));
    for strip in ["true", "llvm-objcopy-19 --strip-sections"] {
        link(dir, &format!("{cc} -rdynamic -Wl,--hash-style=both,--build-id=none host.c"));
        assert_prints_samples(dir, &format!("{strip} app && {INJECT} && {run} ./app a b"));
    }
}

fn a_missing_or_repeated_fuse_is_refused(dir: &Scratch) {
    dir.write("main.c", programs::FUSED.replace("FUSE_OF_THE_TEST", "TWICE:0 TWICE:0 BARE ONCE"));
    dir.sh("cc main.c -o app");
    for (fuse, cause) in [("ABSENT", "does not hold"), ("TWICE", "more than once"), ("BARE", "no ':0' follows")] {
        dir.refuses(&format!("ingrain inject app a main.c --sentinel-fuse {fuse}"), 1, &["app", fuse, cause]);
    }
    dir.sh("ingrain inject app a main.c --sentinel-fuse ONCE && grep -q 'BARE ONCE:1' app");
}

fn a_name_with_folders_is_extracted(dir: &Scratch) {
    link(dir, "cc");
    dir.sh("ingrain inject app img/logo a && ingrain extract app -o out && cmp a out/img/logo");
    dir.sh("ingrain inject app ../up b");
    dir.refuses("ingrain extract app -o out", 1, &["'..'"]);
}

fn a_name_that_is_taken_or_ambiguous_is_refused(dir: &Scratch) {
    link(dir, "clang-19");
    dir.write("empty", "");
    dir.sh("ingrain inject app resource_one a");
    dir.refuses("ingrain inject app resource_one b", 1, &["resource_one", "--overwrite"]);
    dir.refuses("ingrain inject app resource_two b --overwrite", 1, &["resource_one", "8 bytes"]);
    dir.refuses("ingrain inject app GNU b --overwrite", 1, &["GNU"]);
    dir.refuses("ingrain inject app other empty", 1, &["empty"]);
}

fn injected_data_and_payloads_share_a_program(dir: &Scratch) {
    write_samples(dir, 100_001, 7);
    dir.write("find.c", include_str!("find.c"));
    dir.sh("ingrain embed a --updatable -o data.o && clang-19 find.c data.o -o app && ingrain inject app b b");
    replace(dir, "app", "a", 200_000);
    overwrite(dir, "b", 9000);
    replace(dir, "app", "a", 20);
    assert_prints_samples(dir, "strip app && ingrain verify app && ingrain cat app --name a && ./app b");
}

fn a_program_that_postject_changed_can_be_changed_again(dir: &Scratch) {
    write_samples(dir, 100_001, 5000);
    dir.write("find.c", include_str!("find.c"));
    dir.sh("ingrain embed a --updatable -o data.o && cc find.c data.o -fPIE -pie -o app");
    dir.sh("postject-1.0 app b b > log 2>&1");
    replace(dir, "app", "a", 200_000);
    overwrite(dir, "b", 9000);
    replace(dir, "app", "a", 20);
    assert_prints_samples(dir, "ingrain verify app && ingrain cat app --name a && ./app b");
}

fn a_program_with_no_room_is_refused(dir: &Scratch) {
    dir.write("a", "data");
    dir.write("main.c", format!("const char fuse[] = \"{FUSE}:0\";\n{}", programs::NO_LIBC));
    dir.sh("clang-19 -static -nostdlib -e start -Wl,--build-id=none,-z,noseparate-code main.c -o app");
    dir.refuses("ingrain inject app a a", 1, &["app", "no room", "'.text'"]);
}

fn a_large_program_takes_little_memory(dir: &Scratch) {
    link(dir, "clang-19");
    dir.sh("truncate -s 400M app && ulimit -d 65536 && ingrain inject app a a -o big");
    assert!(dir.sh_bytes("./big a") == dir.read("a"));
}

fn a_node_application_runs(dir: &Scratch) {
    dir.write("sea.json", r#"{"main": "main.js", "output": "blob", "disableExperimentalSEAWarning": true}"#);
    let inject = |text: &str, flags: &str| {
        dir.write("main.js", format!("console.log('{text}')"));
        dir.sh(&format!(
            "node --experimental-sea-config sea.json 2> log && \
             ingrain inject {flags} NODE_SEA_BLOB blob --sentinel-fuse NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2"
        ));
    };
    inject("first", "\"$(node -p process.execPath)\" -o app");
    assert_eq!(dir.sh("./app"), "first\n");
    assert_eq!(dir.sh("strip app && ./app"), "first\n");
    inject("and then a second", "app --overwrite");
    assert_eq!(dir.sh("./app"), "and then a second\n");
    dir.sh("strip \"$(node -p process.execPath)\" -o app");
    inject("stripped first", "app");
    assert_eq!(dir.sh("./app"), "stripped first\n");
}
