//! `ingrain inspect`

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;
use ingrain::inspect::{self, Anchor, Inspection, Relocation, Section, Symbol};
use ingrain::{ItemKind, Size, printable};
use serde_json::{Value, json};

use crate::display::{self, bar};

/// The widest that a column gets. A longer cell shifts only the rest of its own line.
const MAX_COLUMN: usize = 40;

/// Show the sections, symbols, relocations and anchors of an object, library or program
#[derive(clap::Args)]
#[command(before_help = "Example:\n  ingrain inspect assets.o")]
pub struct Args {
    /// An ELF, COFF, PE, Mach-O or Wasm file, an archive of them, or a firmware image
    file: PathBuf,
    /// Print JSON: an array, with one element for each member of an archive or fat file
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    let mut objects = inspect::open(&args.file)?;
    if args.json {
        // Nothing is printed for a file that cannot be read at all.
        let first = objects.next().transpose()?;
        write!(out, "[")?;
        for (at, object) in first.map(Ok).into_iter().chain(objects).enumerate() {
            write!(out, "{}", if at == 0 { "" } else { ",\n" })?;
            print_json(&object?, &mut out)?;
        }
        writeln!(out, "]")?;
    } else {
        for (at, object) in objects.enumerate() {
            write!(out, "{}", if at == 0 { "" } else { "\n" })?;
            print_text(&args.file.to_string_lossy(), &object?, &mut out)?;
        }
    }
    Ok(out.flush()?)
}

fn anchor_kind(anchor: &Anchor) -> &'static str {
    if anchor.kind == ItemKind::Bundle { "bundle" } else { "resource" }
}

fn print_text(path: &str, object: &Inspection, out: &mut dyn Write) -> io::Result<()> {
    let name = if object.member.is_empty() { path.to_owned() } else { format!("{path} ({})", object.member) };
    let format =
        if object.format.is_empty() { "data".to_owned() } else { format!("{} {}", object.format, object.kind) };
    let target = object.target.as_ref().map(|target| {
        let description = target.description();
        let (_format, rest) = description.split_once(", ").unwrap_or_default();
        format!(" for {target} ({rest})")
    });
    writeln!(out, "{}: {format}{}, {}", printable(&name), target.unwrap_or_default(), Size(object.size))?;
    for warning in &object.warnings {
        writeln!(out, "warning: {}", printable(warning))?;
    }

    let or_dash = |text: &Option<String>| text.clone().unwrap_or_else(|| "-".to_owned());
    table(out, ["section", "address", "offset", "size", "share of the file"], &object.sections, |section| {
        let Section { name, address, size, offset, .. } = section;
        let share = bar(if offset.is_some() { *size } else { 0 }, object.size);
        let offset = or_dash(&offset.map(|offset| format!("{offset:#x}")));
        [name.clone(), format!("{address:#x}"), offset, size.to_string(), share]
    })?;
    table(out, ["symbol", "scope", "section", "value", "size"], &object.symbols, |symbol| {
        let Symbol { name, scope, section, value, size, .. } = symbol;
        [name.clone(), (*scope).to_owned(), or_dash(section), format!("{value:#x}"), size.to_string()]
    })?;
    table(out, ["relocation in", "at", "kind", "symbol"], &object.relocations, |relocation| {
        let Relocation { section, offset, kind, symbol, addend, .. } = relocation;
        let addend = addend.filter(|addend| *addend != 0).map(|addend| {
            let sign = if addend < 0 { '-' } else { '+' };
            format!("{sign} {:#x}", addend.unsigned_abs())
        });
        let target = symbol.iter().cloned().chain(addend).collect::<Vec<_>>().join(" ");
        [or_dash(section), format!("{offset:#x}"), kind.clone(), target]
    })?;
    table(out, ["anchor", "kind", "offset", "payload", "size", "capacity"], &object.anchors, |anchor| {
        let Anchor { name, offset, payload_offset, size, capacity, .. } = anchor;
        let offset = format!("{offset:#x}");
        let payload = format!("{payload_offset:#x}");
        [name.clone(), anchor_kind(anchor).to_owned(), offset, payload, size.to_string(), capacity.to_string()]
    })
}

/// Formats each row twice, once to measure it and once to print it, so that no rows are kept in memory.
fn table<T, const N: usize>(
    out: &mut dyn Write,
    titles: [&str; N],
    records: &[T],
    cells: impl Fn(&T) -> [String; N],
) -> io::Result<()> {
    if records.is_empty() {
        return Ok(());
    }
    let rows = || [titles.map(str::to_owned)].into_iter().chain(records.iter().map(&cells));
    let mut widths = [0; N];
    for row in rows() {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = printable(&cell).chars().count().clamp(*width, MAX_COLUMN);
        }
    }
    writeln!(out)?;
    rows().try_for_each(|row| {
        let line: String =
            row.iter().zip(widths).map(|(cell, width)| format!("  {:width$}", printable(cell))).collect();
        writeln!(out, "{}", line.trim_end())
    })
}

fn print_json(object: &Inspection, out: &mut dyn Write) -> io::Result<()> {
    let Inspection { member, size, format, kind, target, warnings, .. } = object;
    let some = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
    let head = json!({
        "member": some(member), "size": size, "format": some(format), "kind": some(kind), "warnings": warnings,
        "machine": target.as_ref().map(ToString::to_string), "target": target.as_ref().map(|target| target.description()),
    });
    // The lists can be long, so they join the object one record at a time.
    write!(out, "{}", display::json(&head).trim_end_matches('}'))?;
    json_list(out, "sections", &object.sections, |section| {
        let Section { name, address, size, offset, .. } = section;
        json!({"name": name, "address": address, "size": size, "offset": offset})
    })?;
    json_list(out, "symbols", &object.symbols, |symbol| {
        let Symbol { name, scope, section, value, size, .. } = symbol;
        json!({"name": name, "scope": scope, "section": section, "value": value, "size": size})
    })?;
    json_list(out, "relocations", &object.relocations, |relocation| {
        let Relocation { section, offset, kind, symbol, addend, .. } = relocation;
        json!({"section": section, "offset": offset, "kind": kind, "symbol": symbol, "addend": addend})
    })?;
    json_list(out, "anchors", &object.anchors, |anchor| {
        let Anchor { name, offset, payload_offset, size, capacity, .. } = anchor;
        json!({
            "name": name, "kind": anchor_kind(anchor), "offset": offset, "payload_offset": payload_offset,
            "size": size, "capacity": capacity,
        })
    })?;
    write!(out, "}}")
}

fn json_list<T>(out: &mut dyn Write, key: &str, records: &[T], value: impl Fn(&T) -> Value) -> io::Result<()> {
    write!(out, ",\n\"{key}\":[")?;
    for (at, record) in records.iter().enumerate() {
        write!(out, "{}\n{}", if at == 0 { "" } else { "," }, display::json(&value(record)))?;
    }
    write!(out, "]")
}
