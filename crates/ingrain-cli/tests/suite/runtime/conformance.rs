//! What every reader must answer. Answers about a sound bundle come from the tree that was packed.

use std::collections::BTreeMap;

use super::reader::{QUARTERS, Query, Reader, SIP, hex, text};
use super::{damage, version_2};
use crate::support::{Scratch, Suite, noise, version_1_files};

type Script = Vec<(Query, String)>;
type Case = fn(&Scratch, &Reader);

pub fn register(suite: &mut Suite, reader: &'static Reader) {
    let cases: [(&str, &str, Case); 12] = [
        ("answers_match_the_packed_tree", "load", answers_match_the_packed_tree),
        ("a_version_1_bundle_opens", "load", a_version_1_bundle_opens),
        ("an_empty_bundle_has_only_its_top_folder", "load", an_empty_bundle_has_only_its_top_folder),
        ("a_wrong_header_is_named", "load", a_wrong_header_is_named),
        ("only_the_file_with_an_unknown_encoding_lacks_a_decoder", "load", only_that_file_lacks_a_decoder),
        ("damage_gives_the_same_answers_as_in_rust", "load", damage::gives_the_same_answers_as_in_rust),
        ("damage_to_version_2_gives_the_same_answers_as_in_rust", "load", damage::to_version_2_does_so_too),
        ("version_2_answers_match_the_packed_tree", "load", version_2::answers_match_the_packed_tree),
        ("a_header_must_suit_its_version", "load", version_2::a_header_must_suit_its_version),
        ("the_overlay_comes_first_and_is_not_listed", "overlay", the_overlay_comes_first),
        ("no_path_leaves_the_overlay", "overlay", no_path_leaves_the_overlay),
        ("only_regular_files_in_the_overlay_count", "overlay", only_regular_files_count),
    ];
    for (name, verb, case) in cases {
        // Rust has nobody to agree with but the others, and Wine hides a Unix link from its programs.
        let is_moot = (reader.name == "rust" && name.starts_with("damage"))
            || (reader.name == "windows" && name.starts_with("only_regular"));
        if reader.knows(verb) && !is_moot {
            let name = format!("runtime::conformance::{name}::{}", reader.name);
            suite.add(&name, reader.needs, move |dir| case(dir, reader));
        }
    }
}

/// Files ending in `.z` and `.g` compress well, and are packed with zstd and gzip.
pub struct Tree(pub BTreeMap<String, Vec<u8>>);

impl Tree {
    /// Folders whose names sort on both sides of `/`, and a file that does so beside them.
    pub fn small() -> Self {
        let paths =
            "top a/one a/b/two a/b/c/three a/bb/four a-/five a.txt a0/six größe.txt a/p.z a/b/q.g deep/er/still/x";
        let contents = |path: &str| path.repeat(if encoding(path) == 0 { 1 } else { 30 }).into_bytes();
        let files = paths.split(' ').map(|path| (path.to_owned(), contents(path)));
        Self(files.chain([("empty".into(), vec![]), ("same".into(), b"top".into())]).collect())
    }

    /// Adds paths of each length about the hash's words, and enough of them to collide.
    pub fn large() -> Self {
        let mut tree = Self::small();
        let lengths = (1..=33).chain([255]).map(|len| "n".repeat(len));
        let paths = lengths.chain((0..150).map(|n| format!("many/{}/{n:03}", n % 7))).chain([".dot/a b".into()]);
        tree.0.extend(paths.zip(0..).map(|(path, seed)| (path, noise(seed, seed as usize % 40))));
        tree
    }

    pub fn pack(&self, dir: &Scratch) -> (Query, String) {
        self.pack_with(dir, "--compress '*.z=zstd' --compress '*.g=gzip'")
    }

    pub fn pack_with(&self, dir: &Scratch, flags: &str) -> (Query, String) {
        self.0.iter().for_each(|(path, contents)| dir.write(format!("tree/{path}"), contents));
        dir.sh(&format!("ingrain pack tree -o tree.ingrain {flags}"));
        step("load", "tree.ingrain", "0")
    }

    /// By folder, then name.
    fn in_order(&self) -> Vec<&str> {
        let mut paths: Vec<_> = self.0.keys().map(String::as_str).collect();
        paths.sort_by_key(|path| path.split_at(path.rfind('/').map_or(0, |slash| slash + 1)));
        paths
    }

    pub fn folders(&self) -> Vec<&str> {
        let mut folders: Vec<_> =
            self.0.keys().flat_map(|path| path.match_indices('/').map(|(at, _)| &path[..=at])).chain([""]).collect();
        folders.sort();
        folders.dedup();
        folders
    }

    fn describe(&self, path: &str) -> String {
        let (contents, encoding) = (&self.0[path], encoding(path));
        let (status, shown) = [(0, &contents[..]), (2, b"\x28\xb5"), (2, b"\x1f\x8b")][encoding];
        let (path, hash) = (text(path.as_bytes()), blake3::hash(contents));
        format!("{status} {path} {} {encoding} {hash} {}", contents.len(), hex(shown))
    }

    /// Every query about every file and folder, and about some that are not there. `describe` answers `find`.
    pub fn script(&self, reader: &Reader, describe: impl Fn(&str) -> String) -> Script {
        let all: String = self.in_order().iter().map(|path| format!(";{}", describe(path))).collect();
        let mut script = vec![step("files", "", all)];
        for (path, contents) in &self.0 {
            let opened =
                if encoding(path) == 0 || reader.has_decoders { format!("0 {}", hex(contents)) } else { "7".into() };
            script.extend([
                step("find", path, describe(path)),
                step("find", format!("/{path}"), describe(path)),
                step("open", path, &opened),
                step("open", format!("/{path}"), &opened),
                step("read", path, &opened),
                streams(path, contents, opened != "7"),
                step("cramp", path, if contents.is_empty() { "0" } else { "8" }),
                step("list", path, "1"),
            ]);
        }
        for folder in self.folders() {
            let bare = folder.trim_end_matches('/');
            script.extend(
                [folder, bare, &format!("/{folder}")].map(|spelling| step("list", spelling, self.listing(folder))),
            );
            script.push(step("find", bare, "1"));
        }
        let long = "top".repeat(22_000);
        for absent in
            ["TOP", "to", "top/", "//top", "./top", "a//one", "a\\one", "a/../top", "top\0", "//", "a//", "zz", &long]
        {
            script.extend(["find", "open", "read", "stream", "list"].map(|verb| step(verb, absent, "1")));
        }
        script
    }

    fn listing(&self, folder: &str) -> String {
        let files = self.0.keys().map(|path| ("file", path.as_str()));
        let folders = self.folders().into_iter().filter_map(|path| Some(("folder", path.strip_suffix('/')?)));
        files.chain(folders).fold("0".into(), |all, (kind, path)| match path.strip_prefix(folder) {
            Some(name) if !name.contains('/') => {
                format!("{all};{kind} {} {}", text(path.as_bytes()), text(name.as_bytes()))
            }
            _ => all,
        })
    }
}

fn encoding(path: &str) -> usize {
    usize::from(path.ends_with(".z")) + 2 * usize::from(path.ends_with(".g"))
}

pub fn step(verb: &'static str, argument: impl AsRef<[u8]>, answer: impl Into<String>) -> (Query, String) {
    ((verb, argument.as_ref().into()), answer.into())
}

fn opens(path: impl AsRef<[u8]>, contents: &str) -> (Query, String) {
    step("open", path, format!("0 {}", hex(contents.as_bytes())))
}

fn streams(path: &str, contents: &[u8], is_readable: bool) -> (Query, String) {
    let sips = QUARTERS.iter().flat_map(|quarter| contents[contents.len() * quarter / 4..].iter().take(SIP));
    let all: Vec<u8> = contents.iter().chain(sips).copied().collect();
    step("stream", path, if is_readable { format!("0 {}", hex(&all)) } else { "7".into() })
}

fn answers_match_the_packed_tree(dir: &Scratch, reader: &Reader) {
    let tree = Tree::large();
    reader.check(dir, [tree.pack(dir)].into_iter().chain(tree.script(reader, |path| tree.describe(path))));
}

fn a_version_1_bundle_opens(dir: &Scratch, reader: &Reader) {
    dir.write("v1.ingrain", include_bytes!("../../fixtures/v1.ingrain"));
    let files = version_1_files().into_iter().flat_map(|(path, contents)| {
        let is_readable = reader.has_decoders || !path.contains(".js");
        let opened = if is_readable { format!("0 {}", hex(&contents)) } else { "7".into() };
        [step("open", path, opened), streams(path, &contents, is_readable)]
    });
    reader.check(dir, [step("load", "v1.ingrain", "0")].into_iter().chain(files));
}

fn an_empty_bundle_has_only_its_top_folder(dir: &Scratch, reader: &Reader) {
    dir.sh("ingrain pack --empty -o empty.ingrain");
    let start = [step("load", "empty.ingrain", "0"), step("files", "", ""), step("list", "", "0")];
    reader.check(dir, start.into_iter().chain(["find", "open", "list"].map(|verb| step(verb, "a", "1"))));
}

fn a_wrong_header_is_named(dir: &Scratch, reader: &Reader) {
    Tree::small().pack(dir);
    let sound = dir.read("tree.ingrain");
    let with = |at: usize, byte: u8| [&sound[..at], &[byte], &sound[at + 1..]].concat();
    let variants = [
        ("nothing", vec![], "4"),
        ("magic", with(1, b'I'), "4"),
        ("version", with(8, 3), "5"),
        ("count", with(15, 1), "6"),
        ("half_a_header", sound[..40].to_vec(), "6"),
        ("short", sound[..sound.len() - 1].to_vec(), "6"),
        ("followed", [&sound[..], b"more"].concat(), "0"),
    ];
    variants.iter().for_each(|(name, bytes, _)| dir.write(name, bytes));
    reader.check(dir, variants.map(|(name, _, status)| step("load", name, status)));
}

fn only_that_file_lacks_a_decoder(dir: &Scratch, reader: &Reader) {
    let tree = Tree::small();
    tree.pack(dir);
    let sound = dir.read("tree.ingrain");
    let number = |at: usize| u32::from_le_bytes(*sound[at..].first_chunk().unwrap()) as usize;
    let entries = number(32) + 4 * number(16);
    let mut script = Script::new();
    // 4 is known, but this bundle has no dictionary.
    for (path, unknown, start) in [("a/p.z", 4, "28b5"), ("a/b/q.g", 5, "1f8b"), ("a.txt", 255, "612e")] {
        let position = tree.in_order().iter().position(|other| *other == path).unwrap();
        let mut bytes = sound.clone();
        bytes[entries + 32 * position + 30] = unknown;
        let name = format!("encoding{unknown}");
        dir.write(&name, bytes);

        let contents = &tree.0[path];
        let shown = if unknown == 4 { 4 } else { 255 };
        let hash = blake3::hash(contents);
        let found = format!("2 {} {} {shown} {hash} {start}", text(path.as_bytes()), contents.len());
        let describe = |other: &&str| format!(";{}", if *other == path { found.clone() } else { tree.describe(other) });
        script.extend([step("load", name, "0"), step("find", path, &found), opens("top", "top")]);
        script.extend(["open", "read", "stream"].map(|verb| step(verb, path, "7")));
        script.push(step("files", "", tree.in_order().iter().map(describe).collect::<String>()));
        script.extend(tree.folders().iter().map(|folder| step("list", folder, tree.listing(folder))));
    }
    reader.check(dir, script);
}

fn the_overlay_comes_first(dir: &Scratch, reader: &Reader) {
    let tree = Tree::small();
    for (path, contents) in [("top", "disk"), ("a/p.z", "plain"), ("new/größe", "new"), ("same", ""), ("..x", "dots")]
    {
        dir.write(format!("over/{path}"), contents);
    }
    let mut script = vec![tree.pack(dir)];
    for spelling in ["over", "over/", "./tree/../over"] {
        script.push(step("overlay", spelling, "0"));
        script.extend([opens("top", "disk"), opens("/top", "disk"), opens("a/p.z", "plain"), opens("same", "")]);
        script.extend([
            opens("new/größe", "new"),
            opens("..x", "dots"),
            opens("a/one", "a/one"),
            step("open", "no", "1"),
        ]);
    }
    script.extend([step("find", "top", tree.describe("top")), step("list", "", tree.listing(""))]);
    for useless in ["missing", "tree.ingrain", ""] {
        script.extend([step("overlay", useless, "0"), opens("top", "top")]);
    }
    reader.check(dir, script);
}

fn no_path_leaves_the_overlay(dir: &Scratch, reader: &Reader) {
    ["secret", "over2/secret", "over/a/inside"].iter().for_each(|path| dir.write(path, "disk"));
    let absolute = dir.path("secret").display().to_string();
    let spellings = "../secret /../secret a/../../secret ..\\secret a\\..\\..\\secret ../over2/secret ../over/a/inside \
                     ./a/inside a//inside a/./inside a/inside/ a/inside. a/inside::$DATA \
                     a/inside\0x ..\0/secret .. . / NUL a/con.txt";
    let built =
        [format!("/{absolute}"), format!("Z:{absolute}"), absolute, "x".repeat(5000), "../".repeat(3) + "secret"];
    let mut script = vec![Tree::small().pack(dir)];
    for (overlay, inside) in [("over", opens("a/inside", "disk")), ("", step("open", "secret", "1"))] {
        script.extend([step("overlay", overlay, "0"), inside]);
        script.extend(spellings.split(' ').chain(built.iter().map(String::as_str)).map(|path| step("open", path, "1")));
    }
    reader.check(dir, script);
}

fn only_regular_files_count(dir: &Scratch, reader: &Reader) {
    ["outside/one", "outside/secret", "over/plain"].iter().for_each(|path| dir.write(path, "disk"));
    dir.sh("ln -s over linked; cd over; mkdir top; mkfifo same pipe; ln -s ../outside a; ln -s ../outside/secret a.txt
            ln -s /dev/zero empty; ln -s loop loop; ln -s nowhere dangling");
    let mut script = vec![Tree::small().pack(dir), step("overlay", "linked", "0"), opens("plain", "disk")];
    script.extend([opens("top", "top"), opens("same", "top"), opens("a/one", "a/one"), opens("a.txt", "a.txt")]);
    script.push(opens("empty", ""));
    script.extend(["a/secret", "pipe", "pipe/x", "loop", "dangling", "plain/x"].map(|path| step("open", path, "1")));
    reader.check(dir, script);
}
