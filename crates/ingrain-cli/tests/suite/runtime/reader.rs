//! The readers under test, and the language in which they are questioned.
//!
//! A driver reads one query a line, `VERB HEX`, and prints one line for each. In the answers, `TEXT`
//! is `=` and hex, and `FILE` is `TEXT(path) SIZE ENCODING HEX(hash) HEX(data)`, with the first two
//! stored bytes in place of the data when it is compressed, and no digits for a hash that is not there. A status
//! is its number in ingrain.h, and ends the answer unless it is 0 or 2.
//!
//! | query | does | answer |
//! |---|---|---|
//! | `load FILE` | takes the bundle from a `.ingrain` file | `STATUS` |
//! | `overlay FOLDER` | sets the overlay for `open` | `0` |
//! | `find PATH` | | `STATUS FILE` |
//! | `open PATH` | | `STATUS HEX(contents)` |
//! | `read PATH` | finds, and reads into a buffer of the exact size | `STATUS HEX(contents)` |
//! | `cramp PATH` | the same, into an empty buffer | `STATUS` |
//! | `stream PATH` | streams all, then up to 40 bytes at 1/2, 0, 3/4 and 1/4 | `STATUS HEX(all of those)` |
//! | `files` | | `;STATUS FILE` for each |
//! | `list FOLDER` | | `STATUS`, `;file TEXT(path) TEXT(name)` or `;folder ...` for each, `;STATUS` on damage |

use std::path::Path;
use std::sync::OnceLock;

use crate::support::Scratch;

pub type Query = (&'static str, Vec<u8>);

pub const ALL_VERBS: &str = "load overlay find open read cramp stream files list";

/// After reading a whole file, `stream` seeks to each of these quarters of it, and reads up to `SIP` bytes.
pub const QUARTERS: [usize; 4] = [2, 0, 3, 1];
pub const SIP: usize = 40;

pub struct Reader {
    pub name: &'static str,
    pub needs: &'static str,
    /// The queries that its driver knows. It is asked no others.
    pub verbs: &'static str,
    pub has_decoders: bool,
    pub driver: Driver,
}

pub enum Driver {
    /// Runs inside the test.
    Function(fn(&Scratch, &[Query]) -> Vec<String>),
    /// Two scripts. In both, `$DRIVER` is the program's path and `$SUITE` the folder of these tests.
    /// The first runs once, beside the runtime's headers.
    Program { build: &'static str, run: &'static str, build_log: OnceLock<String> },
}

impl Driver {
    pub const fn program(build: &'static str, run: &'static str) -> Self {
        Self::Program { build, run, build_log: OnceLock::new() }
    }
}

impl Reader {
    pub fn knows(&self, verb: &str) -> bool {
        self.verbs.split(' ').any(|known| known == verb)
    }

    pub fn ask(&self, dir: &Scratch, queries: &[Query]) -> Vec<String> {
        let (build, run, build_log) = match &self.driver {
            Driver::Function(answer) => return answer(dir, queries),
            Driver::Program { build, run, build_log } => (build, run, build_log),
        };
        let driver = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("driver-{}.exe", self.name));
        let suite = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite");
        let expand =
            |script: &str| script.replace("$DRIVER", &format!("{driver:?}")).replace("$SUITE", &format!("{suite:?}"));
        build_log.get_or_init(|| dir.sh(&format!("ingrain runtime .; {}", expand(build))));

        let lines: String = queries.iter().map(|(verb, argument)| format!("{verb} {}\n", hex(argument))).collect();
        dir.write("queries", lines);
        let run = expand(run) + " <queries";
        let output = run.strip_prefix("wine ").map_or_else(|| dir.sh_bytes(&run), |arguments| dir.wine(arguments));
        let answers: Vec<_> = String::from_utf8_lossy(&output).lines().map(with_valid_texts).collect();
        assert_eq!(answers.len(), queries.len());
        answers
    }

    /// Puts the queries that this reader knows, and compares each answer.
    #[track_caller]
    pub fn check(&self, dir: &Scratch, script: impl IntoIterator<Item = (Query, String)>) {
        let (queries, expected): (Vec<_>, Vec<_>) =
            script.into_iter().filter(|((verb, _), _)| self.knows(verb)).unzip();
        let mut bundle = &[][..];
        for (((verb, argument), expected), answer) in queries.iter().zip(expected).zip(self.ask(dir, &queries)) {
            bundle = if *verb == "load" { argument } else { bundle };
            assert_eq!(answer, expected, "{verb} \"{}\" in {}", argument.escape_ascii(), bundle.escape_ascii());
        }
    }
}

pub fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)])).collect()
}

/// A damaged path ends at a NUL in C, and where it stops being UTF-8 in Rust. This ends it at either.
pub fn text(bytes: &[u8]) -> String {
    let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    format!("={}", hex(valid.split('\0').next().unwrap().as_bytes()))
}

fn with_valid_texts(answer: &str) -> String {
    let mut parts = answer.split('=');
    let start = parts.next().unwrap().to_owned();
    parts.fold(start, |answer, part| {
        let (digits, rest) = part.split_at(part.find([' ', ';']).unwrap_or(part.len()));
        let byte = |at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap();
        answer + text(&(0..digits.len()).step_by(2).map(byte).collect::<Vec<_>>()).as_str() + rest
    })
}
