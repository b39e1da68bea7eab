//! Streams in C and C++, and the decoders that need no library.

mod damage;
mod reading;
mod standalone;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::support::{Scratch, Suite, noise};

const NEEDS: &str = "host:linux sanitizers:cc c++ /usr/include/zstd.h /usr/include/zlib.h";

/// The folder of this file and of the C programs.
const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/streams");

const CHECKED: &str = "-g -Wall -Wextra -Werror -fsanitize=address,undefined -fno-sanitize-recover=all";

pub fn register(suite: &mut Suite) {
    damage::register(suite);
    reading::register(suite);
    standalone::register(suite);
}

/// Adds each function as two cases, one for each kind of [`Decoders`].
macro_rules! for_both_decoders {
    ($suite:ident: $($case:ident),+ $(,)?) => {
        $(for (whose, decoders) in [("libraries", Decoders::Libraries), ("standalone", Decoders::Standalone)] {
            let name = format!("{}::{}::{whose}", module_path!(), stringify!($case));
            $suite.add(&name, NEEDS, move |dir| $case(dir, decoders));
        })+
    };
}
use for_both_decoders;

/// Whose decoders a program has.
#[derive(Clone, Copy)]
enum Decoders {
    Libraries,
    Standalone,
}

impl Decoders {
    /// Builds one of the programs here under the sanitizers, as `a.out`.
    fn build(self, dir: &Scratch, source: &str) {
        self.build_with(dir, &format!("'{SOURCES}/{source}'"));
    }

    fn build_with(self, dir: &Scratch, arguments: &str) {
        let compiler = if arguments.contains(".cpp") { "c++ -std=c++17" } else { "cc -std=c99" };
        let decoders = match self {
            Self::Libraries => "-DINGRAIN_WITH_ZSTD -DINGRAIN_WITH_GZIP -lzstd -lz".into(),
            Self::Standalone => {
                format!("-DINGRAIN_STANDALONE_ZSTD -DINGRAIN_STANDALONE_GZIP {:?}/*.o", standalone_objects(dir))
            }
        };
        dir.sh(&format!("ingrain runtime rt; {compiler} {CHECKED} -Irt {arguments} {decoders}"));
    }
}

/// The folder of the standalone decoders, which take too long to compile for each case.
fn standalone_objects(dir: &Scratch) -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("standalone");
        dir.sh(&format!("ingrain runtime {folder:?}; cd {folder:?}; cc {CHECKED} -c ingrain_{{zstd,inflate}}.c"));
        folder
    })
}

/// Words from a small vocabulary, so that there are matches at every distance.
pub fn prose(seed: u64, len: usize) -> Vec<u8> {
    let letters: Vec<u8> = noise(0, 4096).iter().map(|byte| b'a' + byte % 26).collect();
    let word = |&[high, low]: &[u8; 2]| &letters[usize::from(high) * 15..][..2 + usize::from(low % 12)];
    noise(seed, len).as_chunks().0.iter().flat_map(word).copied().take(len).collect()
}
