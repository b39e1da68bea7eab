//! Bundles with seeded damage. A reader must survive each, and say what the Rust reader says.

use std::collections::BTreeSet;

use ingrain_runtime::Bundle;

use super::conformance::Tree;
use super::driver;
use super::reader::{Query, Reader};
use super::version_2::{ALL_AT_ONCE, with_alike_files};
use crate::support::{Scratch, noise};

pub fn gives_the_same_answers_as_in_rust(dir: &Scratch, reader: &Reader) {
    let tree = Tree::small();
    tree.pack(dir);
    compare_with_rust(dir, reader, &dir.read("tree.ingrain"), 400);
}

pub fn to_version_2_does_so_too(dir: &Scratch, reader: &Reader) {
    let sound = ALL_AT_ONCE.pack(dir, &with_alike_files(Tree::small()));
    compare_with_rust(dir, reader, &sound, 250);
}

fn compare_with_rust(dir: &Scratch, reader: &Reader, sound: &[u8], bundle_count: u64) {
    let tree = Tree::small();
    let verbs: &[_] = if reader.has_decoders { &["find", "open", "stream"] } else { &["find"] };
    let mut queries: Vec<Query> = Vec::new();
    for seed in 0..bundle_count {
        let (name, bytes) = (format!("damaged{seed}"), damaged(sound, seed));
        dir.write(&name, &bytes);
        queries.push(("load", name.into()));
        if Bundle::from_bytes(&bytes).is_ok() {
            queries.push(("files", vec![]));
            queries.extend(tree.folders().iter().map(|folder| ("list", folder.as_bytes().into())));
            let paths = tree.0.keys().map(String::as_str).chain(["absent", "alike/1.z", "alike/2.z"]);
            queries.extend(paths.flat_map(|path| verbs.iter().map(move |verb| (*verb, path.into()))));
        }
    }
    let answers = driver::answer_all(dir, &queries);
    let refused: BTreeSet<_> =
        queries.iter().zip(&answers).filter(|(_, answer)| *answer == "6").map(|(q, _)| q.0).collect();
    assert!(refused.is_superset(&["load", "find", "list"].into()), "the damage reaches only {refused:?}");
    // Lua's `list` gives names alone, and all of them or none, so damage shows there in other ways.
    let is_comparable = |((verb, _), _): &(Query, String)| (reader.name, *verb) != ("lua", "list");
    reader.check(dir, queries.into_iter().zip(answers).filter(is_comparable));
}

/// Changes up to three places, most of them in the header, slots, entries, names and dictionary.
fn damaged(sound: &[u8], seed: u64) -> Vec<u8> {
    let number = |at: usize| u32::from_le_bytes(*sound[at..].first_chunk().unwrap()) as usize;
    let (slots, count) = (number(32), number(12));
    let entries = slots + 4 * number(16);
    let is_compact = slots == entries;
    let hashes = entries + count * if is_compact { 16 } else { 32 };
    let names = hashes + if is_compact { 64 } else { 48 * count };
    let dictionary = names + number(20) + number(24);
    let mut parts =
        vec![8..48, 80..slots, slots..entries, entries..hashes, entries..hashes, entries..hashes, names..dictionary];
    parts.push(dictionary..sound.len());
    parts.retain(|part| !part.is_empty());

    let mut bytes = sound.to_vec();
    for &[part, low, high, how, value] in noise(seed, 5 * (1 + seed as usize % 3)).as_chunks().0 {
        let part = &parts[usize::from(part) % parts.len()];
        let at = part.start + usize::from(u16::from_le_bytes([low, high])) % part.len();
        match how % 8 {
            0 => bytes[at] = value,
            1 => bytes[at] ^= 1 << (value % 8),
            2 => bytes[at] = bytes[at].wrapping_add(1),
            3 => bytes[at] = bytes[at].wrapping_sub(1),
            4 => bytes[at] = b'/',
            5 => bytes[at..part.end.min(at + 8)].fill(0xff),
            6 => bytes[at..part.end.min(at + 8)].fill(0),
            // With no empty slot, nothing but the count of steps ends a search.
            _ => bytes[part.clone()].fill(value),
        }
    }
    bytes
}
