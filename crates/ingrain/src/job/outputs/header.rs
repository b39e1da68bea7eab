//! What all generated C headers have in common.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::Output;
use crate::base::advice::Advice;
use crate::base::error::{Cannot, Result, fail};
use crate::base::message::{Message, message};
use crate::base::text::printable;
use crate::format::common::generated::{MARK, first_line};
use crate::io::output::Destination;
use crate::job::outputs::advice::OutputAdvice;

const FIRST_LINE_MAX: u64 = 200;

/// Headers that a file of ours could hide, since its folder goes on the include path.
const WELL_KNOWN: &str = "assert complex ctype dirent dlfcn elf errno error fcntl features fenv float glob \
    ingrain inttypes io lauxlib limits link locale lua luaconf lualib malloc math memory png poll process pthread \
    regex sched search setjmp signal sqlite3 stdarg stdatomic stdbool stddef stdint stdio stdlib string strings \
    syslog threads time unistd wchar windows zlib zstd";

/// A whole header. `symbol` is any link symbol that it declares, which makes its guard unique.
pub(crate) fn frame(symbol: &str, before: &str, declarations: &str, after: &str) -> String {
    let first_line = first_line();
    format!(
        "{first_line}#ifndef INGRAIN_GUARD_{symbol}\n#define INGRAIN_GUARD_{symbol}\n\n{before}\n\
         #ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{declarations}\
         #ifdef __cplusplus\n}}\n#endif\n\n{after}#endif\n"
    )
}

/// Defines `INGRAIN_API_symbol`, to go before an exported declaration, and returns it with a space.
/// MSVC needs `dllimport` to reach data in another DLL. Only the user knows whether an object ends up
/// in a DLL, so there it takes `INGRAIN_DLLIMPORT`.
pub(crate) fn import_macro(symbol: &str, output: &Output, before: &mut String) -> String {
    let if_asked = if output.is_shared() { "" } else { " && defined(INGRAIN_DLLIMPORT)" };
    *before += &format!(
        "\n#if defined(_WIN32){if_asked}\n#define INGRAIN_API_{symbol} __declspec(dllimport)\n\
         #else\n#define INGRAIN_API_{symbol}\n#endif\n"
    );
    format!("INGRAIN_API_{symbol} ")
}

/// For a path that we derived and the user did not name. Refuses to replace a file that ingrain did not generate.
pub(crate) fn derived_destination(path: &Path, advice: impl Advice) -> Result<Destination> {
    let destination = Destination::of(path)?;
    match destination.resolved().map_or(Ok(false), is_generated) {
        Ok(false) => fail!(Conflict in path, advice: advice, "exists, and ingrain did not generate it"),
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error).cannot("read", path),
        _ => Ok(destination),
    }
}

/// Whether the file's first line has our mark.
pub(super) fn is_generated(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(FIRST_LINE_MAX).read_to_end(&mut start)?;
    Ok(String::from_utf8_lossy(&start).lines().next().is_some_and(|line| line.contains(MARK)))
}

/// A warning, if a header at `path` would hide a well-known one.
pub(super) fn hides_another(path: &Path) -> Option<Message> {
    let stem = path.file_stem()?;
    let known = WELL_KNOWN.split(' ').find(|known| stem.eq_ignore_ascii_case(known))?;
    let path = path.to_string_lossy();
    Some(message!(advice: OutputAdvice::RenameHeader, "{}: may hide the well-known <{known}.h>", printable(&path)))
}
