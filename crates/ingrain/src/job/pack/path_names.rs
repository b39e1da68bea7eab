//! A C macro for each path of a bundle, so that a misspelled path does not compile.

use std::collections::{HashMap, HashSet};

use crate::base::error::{Result, fail};
use crate::base::text::c_string;

/// The macros, for the header of the bundle `bundle`.
pub(super) fn definitions(bundle: &str, paths: &[String]) -> Result<String> {
    let names = unique_names(bundle, paths)?;
    let mut text = String::from("/* The paths. */\n");
    text.extend(names.iter().zip(paths).map(|(name, path)| {
        // Compilers only warn of a second definition, such as another bundle's, and the path would then be wrong.
        let check = format!("#ifdef {name}\n#error \"{name} is taken: give the bundle another name\"\n#endif\n");
        format!("{check}#define {name} {}\n", c_string(path))
    }));
    Ok(text + "\n")
}

/// Each of the paths that would share a name gets its own hash after it. If one of them kept the plain name, or they
/// were numbered, a new file could change what an old name means.
fn unique_names(bundle: &str, paths: &[String]) -> Result<Vec<String>> {
    let mut names: Vec<_> = paths.iter().map(|path| plain_name(bundle, path)).collect();
    let mut seen = HashSet::new();
    let shared: HashSet<_> = names.iter().filter(|name| !seen.insert(*name)).cloned().collect();
    for (name, path) in names.iter_mut().zip(paths).filter(|(name, _)| shared.contains(*name)) {
        *name += &format!("_{}", blake3::hash(path.as_bytes()).to_hex()[..8].to_uppercase());
    }

    let mut owners = HashMap::new();
    for (name, path) in names.iter().zip(paths) {
        if let Some(other) = owners.insert(name, path) {
            fail!(Conflict, "'{other}' and '{path}' would both be {name} in the header; rename one");
        }
    }
    Ok(names)
}

/// The path's words in capitals, with one `_` between them, since C++ reserves names that have two.
fn plain_name(bundle: &str, path: &str) -> String {
    let spell = |letter: char| match letter {
        _ if letter.is_ascii_alphanumeric() => letter.to_string(),
        _ if letter.is_ascii() => " ".to_owned(),
        _ => format!(" U{:04X} ", u32::from(letter)),
    };
    let spelled: String = path.chars().map(spell).collect();
    let words: Vec<_> = spelled.split_whitespace().collect();
    format!("{}_{}", bundle.trim_end_matches('_'), words.join("_")).to_ascii_uppercase()
}
