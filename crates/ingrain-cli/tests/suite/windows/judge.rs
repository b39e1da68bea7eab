//! Asks `judge.py` about PE files. It ends when the suite does, with its input.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex};

use crate::support::Scratch;

static JUDGE: LazyLock<Mutex<Child>> = LazyLock::new(|| {
    let script = Scratch::repository().join("crates/ingrain-cli/tests/suite/windows/judge.py");
    Mutex::new(Command::new("python3").arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap())
});

/// `words` are a file, which must obey the specification, and perhaps a question.
#[track_caller]
pub fn judge(dir: &Scratch, words: &str) -> Vec<u8> {
    let folder = dir.path(".");
    let request: Vec<_> = folder.to_str().into_iter().chain(words.split(' ')).collect();
    let (mut judge, mut reply) = (JUDGE.lock().unwrap(), String::new());
    writeln!(judge.stdin.as_mut().unwrap(), "{}", serde_json::json!(request)).unwrap();
    BufReader::new(judge.stdout.as_mut().unwrap()).read_line(&mut reply).unwrap();
    drop(judge);
    assert!(reply == "ok\n", "{words}: {}", reply.replace("\\n", "\n"));
    dir.read("answer")
}
