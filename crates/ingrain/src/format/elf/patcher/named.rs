//! Finds the blocks that the program itself may reach by address. Those must stay where they are.
//!
//! Symbols show that. Once they are stripped, relocations, pointers and instructions have to.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use object::elf;

use super::blocks::{Block, Kind};
use super::headers::{Elf, Extent, Span};
use super::notes::Note;
use super::symbols::{self, Symbol};
use super::{code, dynamic};
use crate::base::error::Result;

/// Code that reads a note starts this near its header. A wider net would catch mere numbers.
const NOTE_REACH: u64 = 256;

/// Takes out the blocks that a symbol names. Returns whether the file has all its symbols.
pub(super) fn keep_without_symbols(elf: &Elf, notes: &[Note], blocks: &mut Vec<Block>) -> Result<bool> {
    let targets = Targets::new(elf, blocks, |block| vec![block.span.clone()]);
    let mut has_all_symbols = false;
    symbols::for_each(elf, |symbol| {
        has_all_symbols |= symbol.info().st_type() == elf::STT_FILE;
        if let Some(target) = targets.at(symbol.value())
            && symbol.is_address()
            && names(symbol, &blocks[target.block], target, notes)?
        {
            target.mark();
        }
        Ok(())
    })?;
    targets.remove_marked(blocks);
    Ok(has_all_symbols)
}

fn names(symbol: &Symbol, block: &Block, target: &Target, notes: &[Note]) -> Result<bool> {
    if let Kind::Payload { .. } = block.kind {
        // A label here ends the data before. Go names each input section, as in `main(.ingrain.a)`.
        let is_object = (1..=target.addresses.end - symbol.value()).contains(&symbol.size());
        return Ok(is_object && !symbol.name().map(|name| name.ends_with(b".payload") || name.ends_with(b")"))?);
    }
    let offset = block.span.start + (symbol.value() - target.addresses.start);
    let is_from_start_file = symbol.info().st_bind() == elf::STB_LOCAL
        && notes.iter().any(|note| note.span.contains(&offset) && note.identifies_system());
    let name = symbol.name()?;
    let is_size = !symbols::is_ordinary(symbol.section()) && name.ends_with(b"_size");
    Ok(!is_from_start_file && !is_size && !leads_to_no_data(&name))
}

fn leads_to_no_data(name: &[u8]) -> bool {
    let is_left_by_patchelf = matches!(name, b"__abi_tag" | b"_DYNAMIC");
    let is_assembler_mark = name.starts_with(b"$") || name.starts_with(b".L");
    // A linker puts these in the first section when it has no better place.
    let is_placeholder = matches!(name, b"__dso_handle" | b"_TLS_MODULE_BASE_" | b"__global_pointer$")
        || ["__init_array_", "__fini_array_", "__preinit_array_", "__rela_iplt_", "__rel_iplt_"]
            .iter()
            .any(|prefix| name.starts_with(prefix.as_bytes()));
    is_left_by_patchelf || is_assembler_mark || is_placeholder
}

/// Takes out the notes and tables that a relocation, a pointer or an instruction leads to. Reads all code.
pub(super) fn keep_without_references(elf: &Elf, notes: &[Note], blocks: &mut Vec<Block>) -> Result<()> {
    let targets = Targets::new(elf, blocks, |block| match block.kind {
        Kind::Notes { .. } => {
            let inside = notes.iter().filter(|note| block.span.covers(&note.span) && !note.is_ours());
            inside.map(|note| note.span.start..note.span.end.min(note.span.start + NOTE_REACH)).collect()
        }
        Kind::Segment => vec![block.span.clone()],
        Kind::Table => vec![block.span.start..block.span.start + 1],
        Kind::Payload { .. } | Kind::Dynamic => Vec::new(),
    });
    let mark = |address: u64| targets.at(address).into_iter().for_each(Target::mark);
    code::for_each_operand(elf, mark)?;
    dynamic::for_each_relocated(elf, mark)?;
    if elf.header.e_type == elf::ET_EXEC {
        // Such a program's pointers need no relocation. Its dynamic section is ours to correct.
        let data = elf.sections.iter().filter(|section| {
            section.sh_type == elf::SHT_PROGBITS && section.sh_flags.contains(elf::SHF_ALLOC | elf::SHF_WRITE)
        });
        elf.read_words(&data.map(Extent::in_file).collect::<Vec<_>>(), mark)?;
    }
    targets.remove_marked(blocks);
    Ok(())
}

/// In the order of their addresses.
struct Targets(Vec<Target>);

struct Target {
    addresses: Range<u64>,
    /// A position among the blocks.
    block: usize,
    is_marked: AtomicBool,
}

impl Target {
    fn mark(&self) {
        self.is_marked.store(true, Ordering::Relaxed);
    }
}

impl Targets {
    /// `parts` gives the spans of the file at which a reference to a block counts.
    fn new(elf: &Elf, blocks: &[Block], parts: impl Fn(&Block) -> Vec<Range<u64>>) -> Self {
        let mut targets = Vec::new();
        for (block, spans) in blocks.iter().map(parts).enumerate() {
            targets.extend(spans.iter().filter_map(|span| {
                let start = elf.address_of(span.start)?;
                Some(Target { addresses: start..start.checked_add(span.size())?, block, is_marked: false.into() })
            }));
        }
        targets.sort_by_key(|target| target.addresses.start);
        Self(targets)
    }

    fn at(&self, address: u64) -> Option<&Target> {
        let after = self.0.partition_point(|target| target.addresses.start <= address);
        self.0[..after].last().filter(|target| address < target.addresses.end)
    }

    fn remove_marked(self, blocks: &mut Vec<Block>) {
        let mut is_marked = vec![false; blocks.len()];
        for target in self.0 {
            is_marked[target.block] |= target.is_marked.into_inner();
        }
        let mut is_marked = is_marked.into_iter();
        blocks.retain(|_| is_marked.next() == Some(false));
    }
}
