//! WebAssembly objects, as the tool conventions' "Linking" document has them.
//!
//! ```text
//! magic, version
//! import section       env.__linear_memory, which marks the segments as wasm32's
//! data section         one segment for each of the module's sections
//! "linking"            the symbols; each segment's name, alignment and flags
//! "reloc.DATA"
//! ```
//!
//! Every number is padded to five bytes, so the contents' offsets do not depend on their sizes.

use crate::base::error::{Result, fail};
use crate::base::size::{KIB, add, align_up, narrow};
use crate::format::common::limits::check_alignment;
use crate::io::plan::Plan;
use crate::model::module::{Module, RelocationKind, Scope, Section, SectionKind, Symbol};
use crate::model::target::Target;

pub(crate) const MAGIC: &[u8; 8] = b"\0asm\x01\0\0\0";
pub(crate) const CUSTOM_SECTION: u8 = 0;
pub(crate) const IMPORT_SECTION: u8 = 2;
pub(crate) const DATA_SECTION: u8 = 11;
pub(crate) const LINKING_VERSION: u64 = 2;
pub(crate) const SEGMENT_INFO: u8 = 5;
pub(crate) const SYMBOL_TABLE: u8 = 8;
pub(crate) const DATA_SYMBOL: u8 = 1;
pub(crate) const I32_CONST: u8 = 0x41;
pub(crate) const END: u8 = 0x0b;

pub(crate) const SYMBOL_LOCAL: u64 = 0x2;
pub(crate) const SYMBOL_HIDDEN: u64 = 0x4;
const SYMBOL_EXPORTED: u64 = 0x20;
const SYMBOL_NO_STRIP: u64 = 0x80;
const SEGMENT_RETAIN: u64 = 0x4;

const MEMORY_IMPORT: u8 = 2;
const R_WASM_MEMORY_ADDR_I32: u8 = 5;
const R_WASM_MEMORY_ADDR_LOCREL_I32: u8 = 23;
/// The data section is the second.
const DATA_SECTION_INDEX: u64 = 1;

const PAGE: u64 = 64 * KIB;
/// The linker fills the gap before an aligned segment with real bytes.
const MAX_ALIGN: u64 = PAGE;
const NUMBER_SIZE: u64 = 5;
/// Flags, `i32.const ADDRESS end`, size.
const SEGMENT_HEADER_SIZE: u64 = 3 + 2 * NUMBER_SIZE;
/// Nothing refers to it. If the linker keeps it anyway, the `.bss` prefix keeps its zeros out of the module.
const PADDING_SEGMENT: &str = ".bss.ingrain.padding";

pub(crate) fn plan(module: Module, target: &Target) -> Result<Plan> {
    check_alignment(&module, target, MAX_ALIGN)?;
    // The format has no absolute symbols. A program that uses one fails to link.
    let symbols: Vec<_> = module.symbols.iter().enumerate().filter(|(_, symbol)| symbol.section.is_some()).collect();

    let origin = front(0)?.len() + 1 + NUMBER_SIZE;
    let mut data = Data { origin, body: number(0)?.into(), ..Data::default() };
    let mut segments = Vec::new();
    let mut relocations = List::default();
    for section in &module.sections {
        let (segment, start) = data.add(section)?;
        segments.push(segment);
        for relocation in &section.relocations {
            let kind = match relocation.kind {
                RelocationKind::Pointer => R_WASM_MEMORY_ADDR_I32,
                RelocationKind::Offset => R_WASM_MEMORY_ADDR_LOCREL_I32,
            };
            let symbol = symbols.partition_point(|(id, _)| *id < relocation.symbol.0) as u64;
            relocations.add(&[&[kind], &number(start + relocation.offset)?, &number(symbol)?, &leb(relocation.addend)]);
        }
    }
    data.body.overwrite(0, number(data.info.count)?)?;

    let mut table = List::default();
    for (_, symbol) in symbols {
        let section = symbol.section.map_or(0, |id| id.0);
        let flags = symbol_flags(symbol, &module.sections[section]);
        let place = [number(segments[section])?, number(symbol.value)?, number(symbol.size)?].concat();
        table.add(&[&[DATA_SYMBOL], &number(flags)?, &string(&symbol.name)?, &place]);
    }
    let mut linking = Plan::from([string("linking")?, number(LINKING_VERSION)?].concat());
    add_section(&mut linking, SYMBOL_TABLE, table.finish()?.into())?;
    add_section(&mut linking, SEGMENT_INFO, data.info.finish()?.into())?;

    let mut file = front(data.address.div_ceil(PAGE))?;
    add_section(&mut file, DATA_SECTION, data.body)?;
    add_section(&mut file, CUSTOM_SECTION, linking)?;
    if relocations.count > 0 {
        let contents = [string("reloc.DATA")?, number(DATA_SECTION_INDEX)?, relocations.finish()?].concat();
        add_section(&mut file, CUSTOM_SECTION, contents.into())?;
    }
    Ok(file)
}

/// All that comes before the data section.
fn front(pages: u64) -> Result<Plan> {
    const NO_MAXIMUM: u8 = 0;
    let mut imports = List::default();
    imports.add(&[&string("env")?, &string("__linear_memory")?, &[MEMORY_IMPORT, NO_MAXIMUM], &number(pages)?]);
    let mut file = Plan::from(MAGIC.to_vec());
    add_section(&mut file, IMPORT_SECTION, imports.finish()?.into())?;
    Ok(file)
}

#[derive(Default)]
struct Data {
    /// Where `body` starts in the file.
    origin: u64,
    body: Plan,
    /// An object lays its segments out from 0, though the linker takes no notice.
    address: u64,
    info: List,
}

impl Data {
    /// Returns the segment's index, and where its contents start in the body.
    fn add(&mut self, section: &Section) -> Result<(u64, u64)> {
        // Nothing may lie between segments, so only another segment can line a large file up.
        let unpadded = self.origin + self.body.len() + SEGMENT_HEADER_SIZE;
        if section.contents.best_offset(unpadded, 1)? != unpadded {
            let earliest = unpadded + SEGMENT_HEADER_SIZE;
            let mut zeros = Plan::default();
            zeros.fill(0, section.contents.best_offset(earliest, 1)? - earliest)?;
            self.add_segment(PADDING_SEGMENT, 1, 0, zeros)?;
        }
        let flags = if section.kind.is_kept() { SEGMENT_RETAIN } else { 0 };
        self.add_segment(&segment_name(section)?, section.align, flags, section.contents.clone())
    }

    fn add_segment(&mut self, name: &str, align: u64, flags: u64, contents: Plan) -> Result<(u64, u64)> {
        let address = align_up(self.address, align)?;
        self.address = add(address, contents.len())?;
        self.body
            .push(&segment_header(narrow(address, "the size of the data, with its alignment")?, contents.len())?)?;
        let place = (self.info.count, self.body.len());
        self.body.append(contents)?;
        self.info.add(&[&string(name)?, &number(align.ilog2().into())?, &number(flags)?]);
        Ok(place)
    }
}

/// The start of a segment that is copied to `address` of the first memory.
pub(crate) fn segment_header(address: i32, len: u64) -> Result<Vec<u8>> {
    Ok([&[0, I32_CONST][..], &leb(address.into()), &[END], &number(len)?].concat())
}

/// The linker merges segments by these prefixes.
fn segment_name(section: &Section) -> Result<String> {
    const SPECIAL: [&str; 4] = [".bss", ".tdata", ".tbss", ".init_array"];
    Ok(match &section.kind {
        SectionKind::Named { name, .. } if SPECIAL.iter().any(|special| name.starts_with(special)) => {
            fail!(Usage, "the section '{name}' has a meaning to the linker; choose another name")
        }
        SectionKind::Named { name, .. } => name.clone(),
        SectionKind::Writable => format!(".data.{}", section.name),
        _ => format!(".rodata.{}", section.name),
    })
}

/// Before LLVM 19, only a global symbol can keep a segment alive. An anchor is kept through the pointer to it.
fn symbol_flags(symbol: &Symbol, section: &Section) -> u64 {
    match symbol.scope {
        Scope::Local => SYMBOL_LOCAL,
        Scope::Hidden if section.kind.is_kept() || section.kind == SectionKind::Pointers => {
            SYMBOL_HIDDEN | SYMBOL_NO_STRIP
        }
        Scope::Hidden => SYMBOL_HIDDEN,
        Scope::Exported => SYMBOL_EXPORTED | SYMBOL_NO_STRIP,
    }
}

/// Records, which are written after their count.
#[derive(Default)]
struct List {
    count: u64,
    bytes: Vec<u8>,
}

impl List {
    fn add(&mut self, fields: &[&[u8]]) {
        self.count += 1;
        self.bytes.extend(fields.concat());
    }

    fn finish(self) -> Result<Vec<u8>> {
        Ok([number(self.count)?, self.bytes].concat())
    }
}

/// Subsections have the same form.
pub(crate) fn add_section(file: &mut Plan, id: u8, contents: Plan) -> Result<()> {
    file.push(&[id])?;
    file.push(&number(contents.len())?)?;
    file.append(contents)
}

fn string(text: &str) -> Result<Vec<u8>> {
    Ok([&number(text.len() as u64)?, text.as_bytes()].concat())
}

pub(crate) fn number(value: u64) -> Result<Vec<u8>> {
    Ok(leb(narrow::<u32>(value, "a size in a Wasm file")?.into()))
}

/// LEB128 in five bytes, which is the same for signed and unsigned numbers of 32 bits.
fn leb(value: i64) -> Vec<u8> {
    let byte = |at: u64| (value >> (7 * at)) as u8 & 0x7f | if at + 1 < NUMBER_SIZE { 0x80 } else { 0 };
    (0..NUMBER_SIZE).map(byte).collect()
}
