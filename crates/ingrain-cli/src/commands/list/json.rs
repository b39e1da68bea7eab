//! `ingrain list --json`

use std::io::{self, Write};

use ingrain::Item;
use serde_json::json;

use super::{View, kind};
use crate::display::{self, hex};

/// Written a file at a time, since a tree of values for a million files would take a gigabyte.
pub fn print(items: &[Item], view: View, out: &mut dyn Write) -> io::Result<()> {
    let separator = |at: usize| if at == 0 { "\n" } else { ",\n" };
    write!(out, "{{\"items\":[")?;
    for (at, item) in items.iter().enumerate() {
        let fields = display::json(&json!({
            "name": item.name, "kind": kind(item), "member": item.member, "size": item.size,
            "capacity": item.capacity, "hash": item.hash.map(|hash| hex(&hash)), "id": item.id.map(|id| hex(&id)),
        }));
        write!(out, "{}{},\"files\":[", separator(at), &fields[..fields.len() - 1])?;
        let mut files: Vec<_> = item.files.iter().collect();
        view.arrange(&mut files, |file| &file.path, |file| file.stored_size);
        for (at, file) in files.into_iter().enumerate() {
            let file = json!({
                "path": file.path, "size": file.size, "stored_size": file.stored_size,
                "encoding": file.encoding.to_string(), "align": file.align, "hash": file.try_hash().map(|hash| hex(hash)),
            });
            write!(out, "{}  {}", separator(at), display::json(&file))?;
        }
        write!(out, "]}}")?;
    }
    writeln!(out, "]}}")
}
