//! Formatting for what the reading commands print.

use std::io::{self, BufWriter, Write};

use anyhow::Context;
use ingrain::printable;

const BAR_WIDTH: u128 = 20;

/// Runs `print` with standard output, buffered.
pub fn to_stdout(print: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    print(&mut out).and_then(|()| out.flush()).context("standard output: cannot write")
}

/// `part` as a share of `whole`. It rounds up, so only a size of 0 gives an empty bar.
pub fn bar(part: u64, whole: u64) -> String {
    let filled = (u128::from(part) * BAR_WIDTH).div_ceil(whole.max(part).max(1).into()) as usize;
    "#".repeat(filled) + &".".repeat(BAR_WIDTH as usize - filled)
}

pub fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}

/// One line of JSON that is safe on a terminal too: JSON itself lets some control characters through.
pub fn json(value: &serde_json::Value) -> String {
    let text = value.to_string();
    if printable(&text) == text {
        return text;
    }
    let escape = |c: char| match c.to_string() {
        plain if printable(&plain) == plain => plain,
        _ => format!("\\u{:04x}", u32::from(c)),
    };
    text.chars().map(escape).collect()
}
