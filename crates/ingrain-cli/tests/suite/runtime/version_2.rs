//! What every reader must answer about the compact index, a dictionary, brotli and small windows.

use std::collections::HashSet;

use ingrain_runtime::{Bundle, Encoding};

use super::conformance::{Tree, step};
use super::reader::{Reader, hex, text};
use crate::streams::prose;
use crate::support::Scratch;

/// How a [`Tree`] is packed.
pub struct Packing {
    flags: &'static str,
    /// Of the files that end in `.z` and `.g`.
    encodings: [Encoding; 2],
}

const COMPACT: Packing = Packing { flags: "--index compact", encodings: [Encoding::Zstd, Encoding::Gzip] };
const DICTIONARY: Packing = Packing { flags: "--dictionary", encodings: [Encoding::ZstdDictionary, Encoding::Gzip] };
const BROTLI: Packing = Packing { flags: "", encodings: [Encoding::Zstd, Encoding::Brotli] };
const WINDOWED: Packing = Packing { flags: "--window 4K", encodings: [Encoding::Zstd, Encoding::Gzip] };
pub const ALL_AT_ONCE: Packing = Packing {
    flags: "--index compact --dictionary --window 4K",
    encodings: [Encoding::ZstdDictionary, Encoding::Brotli],
};

impl Packing {
    /// Writes `tree.ingrain`, and returns it.
    pub fn pack(&self, dir: &Scratch, tree: &Tree) -> Vec<u8> {
        let codec = if self.encodings.contains(&Encoding::Brotli) { "br:5" } else { "gzip" };
        tree.pack_with(dir, &format!("--compress '*.z=zstd' --compress '*.g={codec}' {}", self.flags));
        let bytes = dir.read("tree.ingrain");
        let files = Bundle::from_bytes(&bytes).unwrap().files();
        let used: HashSet<_> = files.map(|file| file.unwrap().encoding()).collect();
        assert!(self.encodings.iter().all(|encoding| used.contains(encoding)), "{}: {used:?}", self.flags);
        bytes
    }
}

/// Adds files that have enough in common for a dictionary.
pub fn with_alike_files(mut tree: Tree) -> Tree {
    let alike = |seed| [prose(0, 300), prose(seed, 40).repeat(4), prose(100, 200)].concat();
    tree.0.extend((1..=30).map(|seed| (format!("alike/{seed}.z"), alike(seed))));
    tree
}

pub fn answers_match_the_packed_tree(dir: &Scratch, reader: &Reader) {
    let mut tree = with_alike_files(Tree::large());
    tree.0.extend(["wide.z", "wide.g"].map(|path| (path.into(), prose(1, 20_000))));
    for packing in [COMPACT, DICTIONARY, BROTLI, WINDOWED, ALL_AT_ONCE] {
        let bytes = packing.pack(dir, &tree);
        let bundle = Bundle::from_bytes(&bytes).unwrap();
        // The writer chooses which files use the dictionary, and brotli has no magic number.
        let describe = |path: &str| {
            let (file, contents) = (bundle.find(path).unwrap(), &tree.0[path]);
            let (status, shown) = if file.data().is_some() { (0, &contents[..]) } else { (2, &file.stored()[..2]) };
            let hash = if packing.flags.contains("compact") { "".into() } else { blake3::hash(contents).to_string() };
            let encoding = file.encoding() as u8;
            format!("{status} {} {} {encoding} {hash} {}", text(path.as_bytes()), contents.len(), hex(shown))
        };
        reader.check(dir, [step("load", "tree.ingrain", "0")].into_iter().chain(tree.script(reader, describe)));
    }
}

pub fn a_header_must_suit_its_version(dir: &Scratch, reader: &Reader) {
    let tree = with_alike_files(Tree::small());
    for (name, packing) in [("compact", COMPACT), ("dictionary", DICTIONARY)] {
        let mut bytes = packing.pack(dir, &tree);
        assert_eq!(bytes[8], 2);
        bytes[8] = 1;
        dir.write(name, bytes);
    }
    // The dictionary is what remains of the stated size.
    let sound = COMPACT.pack(dir, &tree);
    for (name, dictionary_size) in [("largest", 16 << 20), ("too_large", (16 << 20) + 1)] {
        let mut bytes = [&sound[..], &vec![0; dictionary_size]].concat();
        let size = bytes.len() as u64;
        bytes[40..48].copy_from_slice(&size.to_le_bytes());
        dir.write(name, bytes);
    }
    dir.sh("ingrain pack --empty --index compact --emit bundle -o empty");
    let loads = [("compact", "6"), ("dictionary", "6"), ("largest", "0"), ("too_large", "6"), ("empty", "0")];
    let in_empty = [step("files", "", ""), step("list", "", "0"), step("find", "a", "1")];
    reader.check(dir, loads.map(|(name, status)| step("load", name, status)).into_iter().chain(in_empty));
}
