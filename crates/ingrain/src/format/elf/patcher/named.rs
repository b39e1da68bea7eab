//! Finds the blocks that the program itself may reach by address. Those must stay where they are.
//!
//! Symbols are the best evidence. In a stripped file, we look at relocations, pointers and instructions.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use object::elf;

use super::blocks::{Block, Kind};
use super::headers::{ElfFile, Extent};
use super::symbols::{self, Symbol};
use super::{code, relocations};
use crate::base::error::Result;
use crate::format::common::spans::{Span, subtract};

/// Only an address this near a note's header counts as a reference to it. A wider range would match ordinary numbers.
const NOTE_REACH: u64 = 256;

/// Takes out the blocks that a symbol names. Returns whether the file has all its symbols.
pub(super) fn remove_named_by_symbols(elf: &ElfFile, blocks: &mut Vec<Block>) -> Result<bool> {
    let watchlist = Watchlist::new(elf, blocks, |block| vec![block.span.clone()]);
    let mut has_all_symbols = false;
    symbols::for_each(elf, |symbol| {
        has_all_symbols |= symbol.record.st_info.st_type() == elf::STT_FILE;
        if let Some(watched) = watchlist.at(symbol.record.st_value)
            && symbol.is_address()
            && refers_to(elf, symbol, &blocks[watched.block], watched)?
        {
            watched.mark();
        }
        Ok(())
    })?;
    watchlist.remove_marked(blocks);
    Ok(has_all_symbols)
}

fn refers_to(elf: &ElfFile, symbol: &Symbol, block: &Block, watched: &Watched) -> Result<bool> {
    if let Kind::Payload { .. } = block.kind {
        // A symbol with no size marks the end of the preceding data. Ours ends in `.payload`, and Go adds one
        // for each input section, as in `main(.ingrain.a)`. None of those is a reference.
        let is_object = (1..=watched.addresses.end - symbol.record.st_value).contains(&symbol.record.st_size);
        return Ok(is_object && !symbol.name().map(|name| name.ends_with(b".payload") || name.ends_with(b")"))?);
    }
    let offset = block.span.start + (symbol.record.st_value - watched.addresses.start);
    let is_from_start_file = symbol.record.st_info.st_bind() == elf::STB_LOCAL
        && elf.notes.iter().any(|note| note.span.contains(&offset) && note.identifies_system());
    let name = symbol.name()?;
    let is_size = !symbols::is_ordinary(symbol.section()) && name.ends_with(b"_size");
    Ok(!is_from_start_file && !is_size && !is_bookkeeping_symbol(&name))
}

fn is_bookkeeping_symbol(name: &[u8]) -> bool {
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
pub(super) fn remove_referenced(elf: &ElfFile, blocks: &mut Vec<Block>) -> Result<()> {
    let watchlist = Watchlist::new(elf, blocks, |block| match block.kind {
        Kind::Notes { .. } => {
            let inside = elf.notes_in(&block.span).filter(|note| !note.is_ours());
            inside.map(|note| note.span.start..note.span.end.min(note.span.start + NOTE_REACH)).collect()
        }
        Kind::Segment => vec![block.span.clone()],
        Kind::Table => vec![Range { start: block.span.start, end: block.span.start + 1 }],
        Kind::Payload { .. } | Kind::Dynamic => Vec::new(),
    });
    let mark = |address: u64| watchlist.at(address).into_iter().for_each(Watched::mark);
    code::for_each_operand(elf, mark)?;
    relocations::for_each_address(elf, mark)?;
    if elf.header.e_type == elf::ET_EXEC {
        // Without PIE, pointers have no relocations.
        elf.read_words(&writable_data(elf), mark)?;
    }
    watchlist.remove_marked(blocks);
    Ok(())
}

/// The dynamic section is left out, since we correct its pointers.
fn writable_data(elf: &ElfFile) -> Vec<Range<u64>> {
    if elf.sections.is_empty() {
        let dynamic = elf.segments_of(elf::PT_DYNAMIC).next().map(Extent::in_file).unwrap_or_default();
        let loads = elf.loads().filter(|load| load.p_flags.contains(elf::PF_W)).map(Extent::in_file);
        // patchelf can leave the program headers, which hold the address of each block, in a writable segment.
        return subtract(loads.filter(|span| !span.overlaps(&elf.segment_table)), [dynamic]);
    }
    let data = elf.sections.iter().filter(|section| {
        section.sh_type == elf::SHT_PROGBITS && section.sh_flags.contains(elf::SHF_ALLOC | elf::SHF_WRITE)
    });
    data.map(Extent::in_file).collect()
}

/// The address ranges that are watched for references, in order.
struct Watchlist(Vec<Watched>);

struct Watched {
    addresses: Range<u64>,
    /// A position among the blocks.
    block: usize,
    is_marked: AtomicBool,
}

impl Watched {
    fn mark(&self) {
        self.is_marked.store(true, Ordering::Relaxed);
    }
}

impl Watchlist {
    /// `parts` gives the spans of the file at which a reference to a block counts.
    fn new(elf: &ElfFile, blocks: &[Block], parts: impl Fn(&Block) -> Vec<Range<u64>>) -> Self {
        let mut watchlist = Vec::new();
        for (block, spans) in blocks.iter().map(parts).enumerate() {
            watchlist.extend(spans.iter().filter_map(|span| {
                let start = elf.address_of(span.start)?;
                Some(Watched { addresses: start..start.checked_add(span.size())?, block, is_marked: false.into() })
            }));
        }
        watchlist.sort_by_key(|watched| watched.addresses.start);
        Self(watchlist)
    }

    fn at(&self, address: u64) -> Option<&Watched> {
        let after = self.0.partition_point(|watched| watched.addresses.start <= address);
        self.0[..after].last().filter(|watched| address < watched.addresses.end)
    }

    fn remove_marked(self, blocks: &mut Vec<Block>) {
        let mut is_marked = vec![false; blocks.len()];
        for watched in self.0 {
            is_marked[watched.block] |= watched.is_marked.into_inner();
        }
        let mut is_marked = is_marked.into_iter();
        blocks.retain(|_| is_marked.next() == Some(false));
    }
}
