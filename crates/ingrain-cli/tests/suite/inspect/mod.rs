//! `ingrain inspect`, judged by llvm-readobj.

use serde_json::Value;

use crate::support::{Scratch, Suite, cases, noise};

const SOURCE: &str = include_str!("relocations.c");
const LIBRARY: &str = include_str!("library.c");

pub fn register(suite: &mut Suite) {
    let triples = "x86_64-linux-gnu i686-linux-gnu powerpc-linux-gnu mips64el-linux-gnuabi64 riscv64-linux-gnu \
        x86_64-pc-windows-msvc i686-pc-windows-gnu aarch64-pc-windows-msvc arm64-apple-macos11 x86_64-apple-macos11 \
        wasm32-wasi";
    for triple in triples.split(' ') {
        let name = format!("inspect::objects_read_as_llvm_reads_them::{triple}");
        suite.add(&name, "host:linux clang-19 llvm-readobj-19 llvm-nm-19", move |dir| objects(dir, triple));
    }
    cases!(suite, "host:linux clang-19 ld.lld-19 lld-link-19 ld64.lld-19 wasm-ld-19 llvm-readobj-19 llvm-objdump-19 llvm-strip-19":
        an_elf_image_shows_the_loaders_relocations_even_when_stripped,
        a_pe_image_shows_its_exports_and_base_relocations,
        a_macho_image_shows_its_rebases_and_binds,
        a_wasm_module_shows_its_imports_exports_and_anchors,
    );
    cases!(suite, "host:linux":
        the_text_names_the_target_and_draws_bars,
        each_member_of_a_fat_library_is_shown,
        names_print_safely,
        memory_does_not_depend_on_the_contents,
        other_files_are_refused,
        damage_never_causes_a_panic,
    );
}

fn inspect(dir: &Scratch, file: &str) -> Value {
    serde_json::from_str::<Value>(&dir.sh(&format!("ingrain inspect {file} --json"))).unwrap()[0].take()
}

fn column(object: &Value, list: &str, field: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    object[list].as_array().unwrap().iter().map(|record| text(&record[field])).collect()
}

fn number(text: &str) -> String {
    text.strip_prefix("0x").map_or(text.to_owned(), |digits| u64::from_str_radix(digits, 16).unwrap().to_string())
}

/// The first word after `key: ` in each line that starts so, `depth` spaces in.
fn fields(listing: &str, depth: usize, keys: &[&str]) -> Vec<String> {
    let value = |line: &str| {
        let (key, value) = line.strip_prefix(&" ".repeat(depth))?.split_once(": ")?;
        keys.contains(&key).then(|| number(value.split(' ').next().unwrap()))
    };
    listing.lines().filter_map(value).collect()
}

fn sorted(mut list: Vec<String>) -> Vec<String> {
    list.sort();
    list
}

fn objects(dir: &Scratch, triple: &str) {
    dir.write("model.c", SOURCE);
    dir.write("file", noise(1, 100));
    dir.sh(&format!(
        "clang-19 --target={triple} -c model.c && ingrain embed file --updatable --target {triple} -o file.o"
    ));
    for file in ["model.o", "file.o"] {
        let ours = inspect(dir, file);
        let sections = dir.sh(&format!("llvm-readobj-19 --sections {file}"));
        // The null section of ELF is no section, and Wasm sizes are of another span.
        let skip = usize::from(ours["format"] == "ELF");
        let names = column(&ours, "sections", "name");
        let names: Vec<_> = names.iter().map(|name| name.rsplit(',').next().unwrap()).collect();
        if ours["format"] == "Wasm" {
            let segments = fields(&sections, 8, &["Name"]);
            assert!(names.ends_with(&segments.iter().map(String::as_str).collect::<Vec<_>>()) && segments.len() > 2);
            assert!(column(&ours, "sections", "size").ends_with(&fields(&sections, 8, &["Size"])));
        } else {
            assert_eq!(names, fields(&sections, 4, &["Name"])[skip..]);
            assert_eq!(column(&ours, "sections", "size"), fields(&sections, 4, &["Size", "RawDataSize"])[skip..]);
        }

        let relocations = dir.sh(&format!("llvm-readobj-19 --relocations --expand-relocs {file}"));
        for (field, keys) in [("offset", &["Offset"][..]), ("kind", &["Type"]), ("symbol", &["Symbol", "Section"])] {
            let mut found = column(&ours, "relocations", field);
            found.retain(|value| value != "null");
            let found: Vec<_> = found.iter().map(|name| name.rsplit(',').next().unwrap().trim_end()).collect();
            let mut expected = fields(&relocations, 6, keys);
            expected.retain(|value| value != "-");
            assert!(found.len() >= 2 && found == expected, "{file}: {found:?}\n{relocations}");
        }

        let (names, scopes) = (column(&ours, "symbols", "name"), column(&ours, "symbols", "scope"));
        for (flags, wanted) in [("-u", &["undefined"][..]), ("-gU", &["global", "hidden"])] {
            let found = names.iter().zip(&scopes).filter(|(_, scope)| wanted.contains(&scope.as_str()));
            let listed = dir.sh(&format!("llvm-nm-19 -j {flags} {file}"));
            let listed = sorted(listed.lines().map(str::to_owned).collect());
            assert_eq!(sorted(found.map(|(name, _)| name.clone()).collect()), listed, "{file} {flags}");
        }
    }
    assert_anchor_leads_to_the_file(dir, "file.o");
}

#[track_caller]
fn assert_anchor_leads_to_the_file(dir: &Scratch, image: &str) {
    let anchor = &inspect(dir, image)["anchors"][0];
    let [offset, size] = ["payload_offset", "size"].map(|field| anchor[field].as_u64().unwrap() as usize);
    assert_eq!(anchor["name"], "file");
    assert_eq!(dir.read(image)[offset..offset + size], dir.read("file"));
}

fn compile(dir: &Scratch, triple: &str, flags: &str) {
    dir.write("model.c", SOURCE);
    dir.write("library.c", LIBRARY);
    dir.write("file", noise(1, 100));
    dir.sh(&format!("clang-19 --target={triple} {flags} -Wall -c model.c library.c"));
    dir.sh(&format!("ingrain embed file --updatable --target {triple} -o file.o"));
}

fn an_elf_image_shows_the_loaders_relocations_even_when_stripped(dir: &Scratch) {
    compile(dir, "aarch64-linux-gnu", "-fPIC");
    for flags in ["", "-z pack-relative-relocs"] {
        dir.sh(&format!("ld.lld-19 -shared {flags} model.o file.o && llvm-strip-19 a.out"));
        let (ours, theirs) = (inspect(dir, "a.out"), dir.sh("llvm-readobj-19 -r --expand-relocs a.out"));
        assert_eq!(ours["kind"], "shared library");
        assert_eq!(column(&ours, "relocations", "offset"), fields(&theirs, 6, &["Offset"]));
        assert!(column(&ours, "relocations", "section").contains(&".got.plt".into()));
        assert!(column(&ours, "relocations", "symbol").contains(&"theirs".into()));
        assert!(column(&ours, "symbols", "name").contains(&"start".into()));
        assert_anchor_leads_to_the_file(dir, "a.out");
    }
}

fn a_pe_image_shows_its_exports_and_base_relocations(dir: &Scratch) {
    compile(dir, "x86_64-pc-windows-msvc", "");
    dir.sh("lld-link-19 /dll /noentry /export:start /export:pointers,DATA model.o library.o file.o");
    let (ours, theirs) = (inspect(dir, "model.dll"), dir.sh("llvm-readobj-19 --coff-basereloc model.dll"));
    let entries = fields(&theirs, 4, &["Type"]).into_iter().zip(fields(&theirs, 4, &["Address"]));
    let based = |(_, address): (String, String)| (address.parse::<u64>().unwrap() + 0x1_8000_0000).to_string();
    let addresses: Vec<_> = entries.filter(|(kind, _)| kind == "DIR64").map(based).collect();
    assert!(addresses.len() >= 3 && column(&ours, "relocations", "offset") == addresses, "{ours}");
    assert_eq!(column(&ours, "symbols", "name"), ["pointers", "start"]);
    assert_eq!(column(&ours, "symbols", "section"), [".data", ".text"]);
    assert_anchor_leads_to_the_file(dir, "model.dll");
    assert!(dir.sh("ingrain inspect model.lib").contains("COFF import for x86_64"));
}

fn a_macho_image_shows_its_rebases_and_binds(dir: &Scratch) {
    compile(dir, "arm64-apple-macos12", "");
    let link = "ld64.lld-19 -arch arm64 -platform_version macos 12.0 12.0 -dylib -undefined dynamic_lookup";
    for (flag, tables) in [("-no_fixup_chains", "--rebase --bind --lazy-bind"), ("-fixup_chains", "--dyld-info")] {
        dir.sh(&format!("{link} {flag} model.o file.o"));
        let (ours, theirs) = (inspect(dir, "a.out"), dir.sh(&format!("llvm-objdump-19 --macho {tables} a.out")));
        let rows = theirs.lines().filter(|line| line.starts_with("__"));
        let addresses = sorted(rows.map(|row| number(row.split_whitespace().nth(2).unwrap())).collect());
        assert!(
            addresses.len() >= 4 && sorted(column(&ours, "relocations", "offset")) == addresses,
            "{ours}\n{theirs}"
        );
        assert!(column(&ours, "relocations", "symbol").contains(&"_theirs".into()));
        assert_anchor_leads_to_the_file(dir, "a.out");
    }
}

fn a_wasm_module_shows_its_imports_exports_and_anchors(dir: &Scratch) {
    compile(dir, "wasm32", "");
    let memory = "--import-memory --max-memory=1048576";
    dir.sh(&format!("wasm-ld-19 --no-entry --export=start --allow-undefined {memory} model.o file.o -o a.out"));
    let ours = inspect(dir, "a.out");
    assert_eq!(column(&ours, "symbols", "name"), ["memory", "call", "start"]);
    assert_eq!(column(&ours, "symbols", "scope"), ["undefined", "undefined", "global"]);
    assert_anchor_leads_to_the_file(dir, "a.out");
}

fn the_text_names_the_target_and_draws_bars(dir: &Scratch) {
    dir.write("file", noise(1, 100_000));
    let text = dir.sh("ingrain embed file --updatable --target s390x-linux-gnu && ingrain inspect file.o");
    let has_line = |words: &[&str]| text.lines().any(|line| words.iter().all(|word| line.contains(word)));
    assert!(has_line(&["file.o: ELF object for s390x", "big-endian"]), "{text}");
    assert!(has_line(&[".ingrain.file", "100001", &"#".repeat(20)]), "{text}");
    assert!(has_line(&[".rodata.file.anchor", "0x10", "R_390_PC64", "file.payload + 0x10"]), "{text}");
    assert!(has_line(&["file ", "resource", "100000"]), "{text}");
}

fn each_member_of_a_fat_library_is_shown(dir: &Scratch) {
    dir.write("file", "data");
    dir.sh("ingrain embed file --target x86_64-apple-ios --target arm64-apple-ios-simulator -o fat.a");
    let all: Value = serde_json::from_str(&dir.sh("ingrain inspect fat.a --json")).unwrap();
    assert_eq!([&all[0]["member"], &all[1]["member"]], ["file.o (x86_64)", "file.o (arm64)"]);
    assert!(all[1]["target"].as_str().unwrap().contains("iOS simulator"));
}

fn names_print_safely(dir: &Scratch) {
    let name = "\x1b[2J\u{9b}\u{202e}\"";
    dir.write("file", "data");
    dir.sh("ingrain embed file --section XXXXXXXXXX --target x86_64-linux-gnu");
    let mut object = dir.read("file.o");
    let at = object.windows(name.len()).position(|window| window == b"XXXXXXXXXX").unwrap();
    object[at..at + name.len()].copy_from_slice(name.as_bytes());
    dir.write("file.o", object);
    assert!(dir.sh("ingrain inspect file.o; ingrain inspect file.o --json").bytes().all(|b| b != 0x1b && b.is_ascii()));
    assert_eq!(inspect(dir, "file.o")["sections"][0]["name"], name);
}

fn memory_does_not_depend_on_the_contents(dir: &Scratch) {
    dir.sparse("file", 48 << 20);
    for output in ["x86_64-linux -o x.so", "x86_64-windows -o x.dll", "arm64-macos -o x.a", "wasm32 -o x.o"] {
        let file = output.rsplit(' ').next().unwrap();
        let text = dir.sh(&format!("ingrain embed file --target {output}; ulimit -d 20000; ingrain inspect {file}"));
        assert!(text.contains("48.") && !text.contains("warning"), "{text}");
    }
}

fn other_files_are_refused(dir: &Scratch) {
    dir.write("notes.txt", "Not an object, though long enough to be one.");
    dir.write("empty", "");
    for file in ["notes.txt", "empty"] {
        dir.refuses(&format!("ingrain inspect {file} --json"), 1, &[file, "is not an ELF"]);
    }
    dir.refuses("ingrain inspect .", 1, &["not a regular file"]);
}

fn damage_never_causes_a_panic(dir: &Scratch) {
    dir.write("file", "data");
    let outputs = ["i686-linux -o x.a", "x86_64-linux -o x.so", "x86_64-windows -o x.dll", "i686-windows -o x.obj"];
    for (seed, output) in (0..).zip(outputs.into_iter().chain(["arm64-macos -o x.o", "wasm32 -o x.o"])) {
        dir.sh(&format!("ingrain embed file --updatable --target {output}"));
        let sound = dir.read(output.rsplit(' ').next().unwrap());
        let mut refused = 0;
        for change in noise(seed, 3 * 300).chunks(3) {
            let at = usize::from(u16::from_le_bytes([change[0], change[1]])) % sound.len().min(2000);
            let mut bytes = sound.clone();
            if change[2] % 8 == 0 {
                bytes.truncate(at)
            } else {
                bytes[at] = change[2]
            }
            dir.write("damaged", bytes);
            let read = ingrain::inspect::open(dir.path("damaged")).and_then(Iterator::collect::<Result<Vec<_>, _>>);
            refused += usize::from(read.is_err());
            let _may_go_either_way = ingrain::Target::like(dir.path("damaged"));
        }
        assert!(refused > 0, "{output}");
    }
}
