//! Indexes out of the ordinary: paths that collide, many globs, and an encoding from the future.

use ingrain_runtime::format::{self, ENTRY_SIZE, HASHED_HEADER_SIZE, HEADER_SIZE, Header, SLOT_SIZE};

use super::{build, prose};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux cc": paths_that_collide_are_all_found);
    cases!(suite, "host:linux":
        verify_finds_a_slot_that_a_look_up_would_miss,
        each_of_a_thousand_excludes_leaves_out_its_own_files,
        an_unknown_encoding_costs_only_that_file,
    );
}

/// Names whose home is one of the last slots, so that their run wraps round the table.
fn colliding_names(count: usize) -> Vec<String> {
    let mask = (2 * count).next_power_of_two() as u64 - 1;
    let is_last = |name: &String| format::path_hash(name.as_bytes()) & mask > mask - 4;
    (0..).map(|n| format!("n{n}")).filter(is_last).take(count).collect()
}

/// Changes the index of the first bundle in a file, and gives it the hash that goes with that.
fn edit_index(dir: &Scratch, file: &str, edit: impl FnOnce(&Header, &mut [u8])) {
    let mut bytes = dir.read(file);
    let at = (0..).find(|&at| bytes[at..].starts_with(&format::MAGIC)).unwrap();
    let header = Header::parse(&bytes[at..], bytes.len() as u64).unwrap();
    let (start, index) = bytes[at..][..header.size() as usize].split_at_mut(header.index_offset as usize);
    edit(&header, index);
    let hash = blake3::Hasher::new().update(&start[..HASHED_HEADER_SIZE]).update(index).finalize();
    start[HASHED_HEADER_SIZE..HEADER_SIZE].copy_from_slice(hash.as_bytes());
    dir.write(file, bytes);
}

/// Replaces a text, wherever the bundle's settings have it, with one of the same length.
pub fn replace_setting(dir: &Scratch, file: &str, old: &str, new: &str) {
    edit_index(dir, file, |header, index| {
        let start = index.len() - header.settings_size as usize;
        let settings = str::from_utf8(&index[start..]).unwrap().to_owned();
        assert!(settings.contains(old), "{settings:?}");
        index[start..].copy_from_slice(settings.replace(old, new).as_bytes());
    });
}

fn paths_that_collide_are_all_found(dir: &Scratch) {
    let names = colliding_names(1000);
    names.iter().for_each(|name| dir.write(format!("t/{name}"), name));
    build(dir, "t");
    assert_eq!(dir.sh(&format!("ingrain verify reader; ./reader {}", names.join(" "))), names.concat());
}

fn verify_finds_a_slot_that_a_look_up_would_miss(dir: &Scratch) {
    colliding_names(16).iter().for_each(|name| dir.write(format!("t/{name}"), name));
    let edits: [fn(&mut [u8]); 3] = [
        |slots| (0..SLOT_SIZE).for_each(|at| slots.swap(at, 20 * SLOT_SIZE + at)),
        |slots| slots[3] ^= 1,
        |slots| slots[0] = 99,
    ];
    for edit in edits {
        dir.sh("ingrain pack t -o b.ingrain; ingrain verify b.ingrain");
        edit_index(dir, "b.ingrain", |_, index| edit(index));
        dir.refuses("ingrain verify b.ingrain", 1, &["damaged"]);
    }
}

fn each_of_a_thousand_excludes_leaves_out_its_own_files(dir: &Scratch) {
    let shapes = ["f#_.txt", "d/f#_.txt", "f#_*.txt", "*f#_*", "**/f#_.{txt,md}"];
    let exclude = |n: usize| format!("--exclude={}\n", shapes[n % shapes.len()].replace('#', &(2 * n).to_string()));
    dir.write("list", (0..1000).map(exclude).collect::<String>());
    (0..2000).for_each(|n| dir.write(format!("t/d/f{n}_.txt"), ""));
    let kept = dir.sh(r"ingrain pack t @list --dry-run | sed -n 's/^in  d.f\([0-9]*\)_.*/\1/p' | sort -n");
    assert_eq!(kept, dir.sh("seq 1 2 2000"));
}

fn an_unknown_encoding_costs_only_that_file(dir: &Scratch) {
    dir.write("t/a", prose(1, 5000));
    dir.write("t/b", "b");
    dir.write("new", "newer");
    dir.sh("ingrain pack t -o b.ingrain --compress a=zstd");
    let set_encoding = |from: (u8, &str), to: (u8, &str)| {
        edit_index(dir, "b.ingrain", |header, index| {
            let encoding = &mut index[header.slot_count as usize * SLOT_SIZE + ENTRY_SIZE - 2];
            assert_eq!(std::mem::replace(encoding, to.0), from.0);
        });
        replace_setting(dir, "b.ingrain", from.1, to.1);
    };
    set_encoding((1, "=zstd"), (9, "=lzma"));

    assert!(dir.sh("ingrain list b.ingrain --json").contains(r#""encoding":"unknown""#));
    assert_eq!(dir.sh("ingrain cat b.ingrain b; mkdir out"), "b");
    for command in ["cat b.ingrain a", "verify b.ingrain", "extract b.ingrain -o out"] {
        dir.refuses(&format!("ingrain {command}"), 1, &["no decoder for 'a'", "encoding 9"]);
    }
    assert_eq!(dir.sh("ls out; cat out/b"), "b\nb");

    assert_eq!(dir.sh("ingrain update b.ingrain b=new; ingrain cat b.ingrain b"), "newer");
    set_encoding((9, "=lzma"), (1, "=zstd"));
    dir.sh("ingrain verify b.ingrain; ingrain cat b.ingrain a | cmp - t/a");
}
