//! Injections by postject's convention: each is a Windows resource of the type RCDATA.

use crate::base::error::{Result, fail};
use crate::format::common::advice::FormatAdvice;
use crate::format::common::image::{Injection, Part};
use crate::format::pe::res::RCDATA;
use crate::format::pe::resources::{Key, Tree, WinResource};

const KIND: Key = Key::Number(RCDATA as u32);
const NEUTRAL_LANGUAGE: Key = Key::Number(0);

/// Where a name has several languages, each but the first is listed as `NAME@LANGUAGE`.
pub(super) fn list(tree: &Tree) -> Result<Vec<Part>> {
    let mut parts = Vec::new();
    for name in tree.names(&KIND) {
        for (index, (language, resource)) in tree.languages(&KIND, name).enumerate() {
            if let WinResource::Stored(entry) = resource {
                let name = if index == 0 { name.to_string() } else { format!("{name}@{language}") };
                let start = entry.offset()?;
                parts.push(Part { name, span: start..start + entry.size });
            }
        }
    }
    Ok(parts)
}

/// Replaces every language of the name, since `FindResource` would prefer the user's to the neutral one.
pub(super) fn add(tree: &mut Tree, Injection { name, data, overwrite, .. }: Injection) -> Result<()> {
    let key = Key::parse(name);
    if tree.languages(&KIND, &key).next().is_some() && !overwrite {
        fail!(Conflict, advice: FormatAdvice::Overwrite, "already has a resource named '{key}'");
    }
    tree.remove_every_language(&KIND, &key);
    tree.set(KIND, key, NEUTRAL_LANGUAGE, data);
    Ok(())
}
