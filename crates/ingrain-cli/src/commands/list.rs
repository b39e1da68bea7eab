//! `ingrain list`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use ingrain::{Container, Item, ItemFile, ItemKind, Size, printable};
use serde_json::json;

use crate::display::{self, bar, hex};
use crate::messages;

/// Enough of a hash to tell files apart by eye.
const SHORT_HASH: usize = 8;

/// List the data in a program, library, object, archive or bare bundle
#[derive(clap::Args)]
#[command(before_help = "Example:\n  ingrain list game --tree")]
pub struct Args {
    /// The file to look in
    file: PathBuf,
    /// Only this bundle or resource
    #[arg(long)]
    name: Option<String>,
    /// Show folders, and a bar for the share of the stored bytes that each takes
    #[arg(long)]
    tree: bool,
    /// Print JSON, with whole hashes
    #[arg(long, conflicts_with = "tree")]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let container = Container::open(&args.file)?;
    messages::warn(container.check_name_is_used(args.name.as_deref()));
    let items = container.list(args.name.as_deref())?;
    display::to_stdout(|out| {
        if args.json {
            return print_json(&items, out);
        }
        items.iter().try_for_each(|item| {
            print_heading(item, out)?;
            if args.tree { print_tree(&item.files, out) } else { print_table(&item.files, out) }
        })
    })
}

fn kind(item: &Item) -> &'static str {
    match item.kind {
        ItemKind::Bundle => "bundle",
        ItemKind::Resource => "resource",
        _ => "injected",
    }
}

fn print_heading(item: &Item, out: &mut dyn Write) -> io::Result<()> {
    let mut facts = vec![kind(item).to_owned()];
    if item.kind == ItemKind::Bundle {
        facts.push(format!("{} file{}", item.files.len(), if item.files.len() == 1 { "" } else { "s" }));
    }
    facts.push(format!("{} bytes", item.size));
    // A resource's NUL is no room.
    facts.extend(item.capacity.filter(|room| *room > item.size + 1).map(|room| format!("room for {room}")));
    facts.extend(item.hash.map(|hash| format!("blake3 {}", hex(&hash[..SHORT_HASH]))));
    facts.extend(item.member.iter().map(|member| format!("in {member}")));
    writeln!(out, "{}", printable(&format!("{}: {}", item.name, facts.join(", "))))
}

fn print_table(files: &[ItemFile], out: &mut dyn Write) -> io::Result<()> {
    if !files.is_empty() {
        writeln!(out, "{:>12} {:>12}  codec  {:16}  path", "size", "stored", "blake3")?;
    }
    files.iter().try_for_each(|ItemFile { path, size, stored_size, encoding, hash, .. }| {
        writeln!(out, "{size:12} {stored_size:12}  {encoding:5}  {}  {}", hex(&hash[..SHORT_HASH]), printable(path))
    })
}

/// A bundle's order is already that of a tree: a folder's files, then each of its subfolders.
fn print_tree(files: &[ItemFile], out: &mut dyn Write) -> io::Result<()> {
    let stored = |files: &[ItemFile]| files.iter().map(|file| file.stored_size).fold(0, u64::saturating_add);
    let whole = stored(files);
    let mut line = |size: u64, depth: usize, name: &str| {
        writeln!(out, "{:>12}  {}  {}{}", Size(size), bar(size, whole), "  ".repeat(depth), printable(name))
    };
    let mut previous = "";
    for (at, file) in files.iter().enumerate() {
        let (mut start, mut depth) = (0, 0);
        for (slash, _) in file.path.match_indices('/') {
            let folder = &file.path[..=slash];
            if !previous.starts_with(folder) {
                let len = files[at..].partition_point(|file| file.path.starts_with(folder));
                line(stored(&files[at..at + len]), depth, &folder[start..])?;
            }
            (start, depth) = (slash + 1, depth + 1);
        }
        line(file.stored_size, depth, &file.path[start..])?;
        previous = &file.path;
    }
    Ok(())
}

/// Written a file at a time, since a tree of values for a million files would take a gigabyte.
fn print_json(items: &[Item], out: &mut dyn Write) -> io::Result<()> {
    let separator = |at: usize| if at == 0 { "\n" } else { ",\n" };
    write!(out, "{{\"items\":[")?;
    for (at, item) in items.iter().enumerate() {
        let fields = display::json(&json!({
            "name": item.name, "kind": kind(item), "member": item.member,
            "size": item.size, "capacity": item.capacity, "hash": item.hash.map(|hash| hex(&hash)),
        }));
        write!(out, "{}{},\"files\":[", separator(at), &fields[..fields.len() - 1])?;
        for (at, file) in item.files.iter().enumerate() {
            let file = json!({
                "path": file.path, "size": file.size, "stored_size": file.stored_size,
                "encoding": file.encoding.to_string(), "align": file.align, "hash": hex(&file.hash),
            });
            write!(out, "{}  {}", separator(at), display::json(&file))?;
        }
        write!(out, "]}}")?;
    }
    writeln!(out, "]}}")
}
