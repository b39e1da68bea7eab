//! `list`, `cat` and `extract`.

use serde_json::Value;

use crate::pack::{build, prose};
use crate::support::{Scratch, Suite, cases, noise, programs};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux-x86_64 glibc:2.34": a_version_1_program_reads_what_an_update_writes);
    cases!(suite, "host:any bash":
        objects_and_archives_of_every_format_are_read,
        a_listing_has_sizes_codecs_and_hashes,
        a_tree_adds_up_its_folders,
        a_version_1_bundle_opens,
    );
    cases!(suite, "cc strip host:linux":
        several_bundles_and_resources_are_told_apart,
        a_program_inside_a_bundle_is_only_a_file,
        any_section_can_be_printed,
        names_cannot_act_on_the_terminal,
        extract_follows_no_link_out_of_its_folder,
        a_closed_pipe_is_no_failure,
    );
    cases!(suite, "cc strace host:linux": listing_reads_no_contents);
}

fn listing(dir: &Scratch, arguments: &str) -> Vec<Value> {
    let json: Value = serde_json::from_str(&dir.sh(&format!("ingrain list --json {arguments}"))).unwrap();
    json["items"].as_array().unwrap().clone()
}

fn objects_and_archives_of_every_format_are_read(dir: &Scratch) {
    dir.write("t/sub/a", prose(0, 5000));
    dir.write("blob", noise(1, 777));
    let targets = [
        "x86_64-linux-gnu",
        "mips-linux-gnu",
        "thumbv7em-none-eabi",
        "i686-pc-windows-msvc",
        "x86_64-w64-mingw32",
        "arm64-apple-macos11",
        "arm64-apple-macos11 --target x86_64-apple-macos11",
        "wasm32-wasi",
    ];
    for (target, output) in targets.iter().flat_map(|target| [(target, "x.o"), (target, "x.a")]) {
        dir.sh(&format!(
            "ingrain pack t --compress zstd --decoders zstd -o {output} --target {target} && ingrain verify {output}
             rm -rf out && ingrain extract {output} -o out && diff -r t out
             ingrain embed blob --updatable -o {output} --target {target} && ingrain verify {output}
             ingrain cat {output} | cmp - blob
             ingrain embed blob t/sub/a -o {output} --target {target} && ingrain cat {output} --name blob | cmp - blob"
        ));
    }
}

fn a_listing_has_sizes_codecs_and_hashes(dir: &Scratch) {
    dir.write("t/text", prose(0, 5000));
    dir.sh("ingrain pack t -o b.ingrain --compress gzip --align 64");
    let (file, hash) = (&listing(dir, "b.ingrain")[0]["files"][0], blake3::hash(&dir.read("t/text")).to_hex());
    let fields = ["path", "size", "encoding", "align", "hash"].map(|key| file[key].to_string().replace('"', ""));
    assert_eq!(fields, ["text", "5000", "gzip", "64", &hash]);

    let table = dir.sh("ingrain list b.ingrain");
    let row: Vec<_> = table.lines().last().unwrap().split_whitespace().collect();
    assert_eq!(row, ["5000", &file["stored_size"].to_string(), "gzip", &hash[..16], "text"]);
}

fn a_tree_adds_up_its_folders(dir: &Scratch) {
    for (seed, (name, kib)) in (0..).zip([("top", 5), ("a/one", 2), ("a/b/two", 8), ("a.b/three", 5)]) {
        dir.write(format!("t/{name}"), noise(seed, kib << 10));
    }
    let tree = dir.sh("ingrain pack t -o b.ingrain && ingrain list b.ingrain --tree");
    let expected = [
        "5 KiB  #####...............  top",
        "5 KiB  #####...............  a.b/",
        "5 KiB  #####...............    three",
        "10 KiB  ##########..........  a/",
        "2 KiB  ##..................    one",
        "8 KiB  ########............    b/",
        "8 KiB  ########............      two",
    ];
    assert_eq!(tree.lines().skip(1).map(str::trim_start).collect::<Vec<_>>(), expected);
}

/// The file is never made again: it stands for the bundles that users already have.
/// The program is pack/reader.c, with the runtime that it was linked with then.
fn a_version_1_program_reads_what_an_update_writes(dir: &Scratch) {
    dir.write("old", include_bytes!("../../fixtures/v1-x86_64-linux"));
    dir.write("new", crate::support::noise(1, 50_000));
    dir.sh("chmod +x old && ingrain verify old && ingrain update old new --add && ./old new | cmp - new");
    for (path, contents) in crate::support::version_1_files() {
        assert_eq!(dir.sh_bytes(&format!("./old {path}")), contents);
    }
}

fn a_version_1_bundle_opens(dir: &Scratch) {
    dir.write("v1.ingrain", include_bytes!("../../fixtures/v1.ingrain"));
    dir.sh("ingrain verify v1.ingrain && ingrain extract v1.ingrain -o out");
    for (path, contents) in crate::support::version_1_files() {
        assert!(dir.read(format!("out/{path}")) == contents, "{path}");
    }
    dir.write("new.js", prose(0, 5000));
    dir.sh("ingrain update v1.ingrain new.js --add && ingrain verify v1.ingrain");
    assert!(dir.sh("ingrain list v1.ingrain | grep new.js").contains("gzip"));
}

fn several_bundles_and_resources_are_told_apart(dir: &Scratch) {
    for name in ["one/both", "two/both", "two/only", "logo"] {
        dir.write(name, name);
    }
    dir.write("main.c", programs::EMPTY);
    dir.sh("ingrain pack one -o 1.o --name assets --prefix x_ && ingrain pack two -o 2.o --name assets --prefix y_
            ingrain embed logo --updatable --prefix z_ && cc main.c 1.o 2.o logo.o -o app && strip app");
    assert_eq!(listing(dir, "app").len(), 3);
    assert_eq!(listing(dir, "app --name y_assets")[0]["files"].as_array().unwrap().len(), 2);
    let cats = "ingrain cat app only; ingrain cat app both --name x_assets; ingrain cat app --name logo";
    assert_eq!(dir.sh(cats), "two/onlyone/bothlogo");

    dir.refuses("ingrain cat app both", 2, &["'x_assets', 'y_assets'", "--name"]);
    dir.refuses("ingrain list app --name assets", 2, &["'x_assets', 'y_assets'"]);
    dir.refuses("ingrain update app one", 2, &["'x_assets', 'y_assets'", "--name"]);
    dir.refuses("ingrain list app --name other", 1, &["'other'", "'z_logo'"]);
    dir.refuses("ingrain cat app absent", 1, &["'absent'"]);

    dir.sh("ingrain extract app -o all && diff -r one all/x_assets && diff -r two all/y_assets && cmp logo all/z_logo");
    dir.sh("ingrain update app --name y_assets one && ingrain extract app --name x_assets -o x && diff -r one x");
    assert_eq!(dir.sh("ingrain cat app both --name y_assets"), "one/both");
}

fn a_program_inside_a_bundle_is_only_a_file(dir: &Scratch) {
    dir.write("t/a", "a");
    build(dir, "t --prefix inner_");
    dir.sh("mv reader assets.o t");
    build(dir, "t");
    for file in ["reader", "assets.o"] {
        assert_eq!(listing(dir, file).iter().map(|item| &item["name"]).collect::<Vec<_>>(), ["assets"]);
    }
}

fn any_section_can_be_printed(dir: &Scratch) {
    dir.write("blob", noise(1, 1001));
    dir.write("main.c", include_str!("incbin.c"));
    dir.sh("cc -c main.c && cc main.o && strip a.out");
    dir.sh("for file in main.o a.out; do ingrain cat $file --section mine | cmp - blob; done");
    dir.refuses("ingrain cat a.out --section other", 1, &["a.out", "'other'"]);
    dir.refuses("ingrain list a.out", 1, &["a.out", "holds no bundle"]);
}

fn names_cannot_act_on_the_terminal(dir: &Scratch) {
    let name = "a\u{1b}[2J\n\u{7f}\u{9b}\u{202e}\"b";
    dir.write(format!("t/{name}/{name}"), "x");
    dir.sh("ingrain pack t -o b.ingrain");
    for script in ["list b.ingrain", "list b.ingrain --tree", "list b.ingrain --json", "pack t --dry-run"] {
        let said = dir.sh(&format!("ingrain {script}"));
        assert!(said.is_ascii() && !said.contains(['\u{1b}', '\u{7f}']) && !said.contains("J\n"), "{said:?}");
    }
    assert_eq!(listing(dir, "b.ingrain")[0]["files"][0]["path"], format!("{name}/{name}"));
}

fn extract_follows_no_link_out_of_its_folder(dir: &Scratch) {
    for name in ["t/soft", "t/hard", "t/fifo", "t/sub/f", "outside/victim"] {
        dir.write(name, name);
    }
    dir.sh("ingrain pack t -o b.ingrain && mkdir out && cd out && ln -s ../outside sub
            ln -s ../outside/victim soft && ln ../outside/victim hard && mkfifo fifo");
    dir.refuses("ingrain extract b.ingrain -o out", 1, &["out/sub", "link"]);
    dir.sh("rm out/sub && ingrain extract b.ingrain -o out && diff -r --no-dereference t out");
    assert_eq!(dir.sh("ls outside; cat outside/victim"), "victim\noutside/victim");

    dir.sh("ingrain pack self.ingrain=t/soft -o self.ingrain");
    dir.refuses("ingrain extract self.ingrain -o .", 1, &["self.ingrain", "is an input"]);
}

fn a_closed_pipe_is_no_failure(dir: &Scratch) {
    dir.write("t/a", prose(0, 3_000_000));
    assert_eq!(dir.sh("ingrain pack t -o b.ingrain && ingrain cat b.ingrain a | head -c 4"), "line");
}

fn listing_reads_no_contents(dir: &Scratch) {
    dir.write("t/large", noise(1, 20_000_000));
    build(dir, "t");
    for file in ["reader", "assets.o"] {
        let calls =
            dir.sh(&format!("strace -e trace=read,pread64 -o calls ingrain list {file} > /dev/null; cat calls"));
        let bytes: u64 = calls.lines().filter_map(|call| call.rsplit_once("= ")?.1.parse::<u64>().ok()).sum();
        assert!((100..100_000).contains(&bytes), "{file}: {bytes}");
    }
}
