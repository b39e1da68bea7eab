//! Streams in C and C++, and the decoders that need no library.

mod reading;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::support::{Scratch, Suite, noise};

const NEEDS: &str = "host:linux cc c++ /usr/include/zstd.h /usr/include/zlib.h";

/// The folder of this file and of the C programs.
const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/streams");

const CHECKED: &str = "-g -O1 -Wall -Wextra -Werror -fsanitize=address,undefined -fno-sanitize-recover=all";

pub fn register(suite: &mut Suite) {
    reading::register(suite);
}

/// Whose decoders a program has.
#[derive(Clone, Copy, PartialEq)]
enum Decoders {
    Libraries,
    Standalone,
}

impl Decoders {
    /// Builds one of the programs here under the sanitizers, as `a.out`.
    fn build(self, dir: &Scratch, source: &str) {
        let compiler = if source.ends_with(".cpp") { "c++ -std=c++17" } else { "cc -std=c99" };
        let decoders = match self {
            Self::Libraries => "-DINGRAIN_WITH_ZSTD -DINGRAIN_WITH_GZIP -lzstd -lz".into(),
            Self::Standalone => {
                format!("-DINGRAIN_STANDALONE_ZSTD -DINGRAIN_STANDALONE_GZIP {:?}/*.o", standalone_objects(dir))
            }
        };
        dir.sh(&format!("ingrain runtime rt; {compiler} {CHECKED} -O0 -Irt '{SOURCES}/{source}' {decoders}"));
    }
}

/// The folder of the standalone decoders, which take too long to compile for each case.
fn standalone_objects(dir: &Scratch) -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("standalone");
        dir.sh(&format!("ingrain runtime {folder:?}; cd {folder:?}; cc {CHECKED} -O0 -c ingrain_{{zstd,inflate}}.c"));
        folder
    })
}

/// Words from a small vocabulary, so that there are matches at every distance.
fn prose(seed: u64, len: usize) -> Vec<u8> {
    let letters: Vec<u8> = noise(0, 4096).iter().map(|byte| b'a' + byte % 26).collect();
    let word = |&[high, low]: &[u8; 2]| &letters[usize::from(high) * 15..][..2 + usize::from(low % 12)];
    noise(seed, len).as_chunks().0.iter().flat_map(word).copied().take(len).collect()
}
