//! ELF shared libraries.
//!
//! ```text
//! read-only    file header, program headers
//!              .note.gnu.property    without it, a program that loads the library loses CET or BTI
//!              .note.ingrain
//!              .hash                 Android before 6.0 reads no other
//!              .gnu.hash, .dynsym, .dynstr, .rel[a].dyn
//!              .rodata               the anchors
//! relocated    .dynamic
//!              .data.rel.ro          the exported pointers
//!              .bss.rel.ro           padding: the loader protects only whole pages
//! read-only    the payloads          alone and last, which is where `update` would put them
//! not loaded   .shstrtab, section headers
//! ```
//!
//! Each segment takes its address from its offset, so the file has no padding between them.

mod image;

use image::{ImageBuilder, Slot};
use object::write::elf::{Encoder, GnuHashTable, Rel, SectionHeader, Sym};
use object::{Endianness, elf};

use crate::base::error::{Error, Result, fail};
use crate::base::size::{KIB, narrow};
use crate::format::common::limits::check_alignment;
use crate::format::common::strings::StringTable;
use crate::format::elf::object::{MAX_ALIGN, anchor_note, property_note, symbol_record};
use crate::io::plan::Plan;
use crate::model::anchor::NOTE_SECTION;
use crate::model::module::{Module, RelocationKind, Scope, SectionKind, Symbol};
use crate::model::target::table::has_wide_hash;
use crate::model::target::{Elf, ElfLoader, Target};

/// Android uses pages of this size, even on x86-64.
const MIN_PAGE: u64 = 16 * KIB;
const SYMBOLS_PER_BUCKET: usize = 4;
const BLOOM_SHIFT: u32 = 26;

/// `None` if we cannot write a shared library for this ABI.
pub(crate) fn loader(abi: &Elf) -> Option<ElfLoader> {
    abi.loader.filter(|_| abi.hosted)
}

pub(crate) fn plan(module: Module, target: &Target, abi: &Elf, loader: ElfLoader, name: Option<&str>) -> Result<Plan> {
    check_alignment(&module, target, MAX_ALIGN)?;
    let encoder = Encoder::new(target.endian, target.is_64, abi.machine);
    let rela = abi.relocations.is_some_and(|types| types.rela);
    let exports = Exports::of(&module, abi, encoder, name)?;
    let linker = Linker { module: &module, target, encoder, exports, loader, rela };

    let (mut image, slots) = linker.lay_out(abi, loader.max_page.max(MIN_PAGE))?;
    linker.write_notes(&mut image, &slots);
    linker.write_sections(&mut image, &slots)?;
    linker.write_symbols(&mut image, &slots)?;
    image.finish(abi)
}

/// The dynamic symbols, in the order that their hash table needs.
struct Exports<'a> {
    /// Each with the offset of its name.
    symbols: Vec<(&'a Symbol, u32)>,
    names: Vec<u8>,
    soname: Option<u32>,
    gnu_hash: Vec<u8>,
    /// Left out where its words would have 64 bits. No loader there needs it.
    hash: Option<Vec<u8>>,
}

impl<'a> Exports<'a> {
    fn of(module: &'a Module, abi: &Elf, encoder: Encoder<Endianness>, name: Option<&str>) -> Result<Self> {
        let mut symbols: Vec<_> = module.symbols.iter().filter(|symbol| symbol.scope == Scope::Exported).collect();
        let bucket_count: u32 = narrow(symbols.len() / SYMBOLS_PER_BUCKET + 1, "the number of symbols")?;
        let hash = |symbol: &Symbol| elf::gnu_hash(symbol.name.as_bytes());
        symbols.sort_by_cached_key(|symbol| hash(symbol) % bucket_count);
        let table = GnuHashTable {
            bucket_count,
            bloom_shift: BLOOM_SHIFT,
            bloom_count: bucket_count.next_power_of_two(),
            symbol_base: 1,
            symbol_count: narrow(symbols.len(), "the number of symbols")?,
        };
        let mut gnu_hash = Vec::new();
        encoder.gnu_hash_table(&mut gnu_hash, &table, |index| hash(symbols[index as usize]));
        let hash = (!has_wide_hash(abi.machine)).then(|| {
            let hash = |index: u32| Some(elf::hash(symbols[index.checked_sub(1)? as usize].name.as_bytes()));
            let mut bytes = Vec::new();
            encoder.hash_table(&mut bytes, bucket_count, table.symbol_count + 1, hash);
            bytes
        });

        let mut names = StringTable::new();
        let soname = name.map(|name| names.add(name)).transpose()?;
        let symbols =
            symbols.into_iter().map(|symbol| Ok((symbol, names.add(&symbol.name)?))).collect::<Result<_>>()?;
        Ok(Self { symbols, names: names.0, soname, gnu_hash, hash })
    }
}

/// What is written once all addresses are known.
struct Slots {
    notes: Slot,
    symbols: Slot,
    relocations: Slot,
    /// One for each section of the module.
    sections: Vec<Slot>,
}

struct Linker<'a> {
    module: &'a Module,
    target: &'a Target,
    encoder: Encoder<Endianness>,
    exports: Exports<'a>,
    loader: ElfLoader,
    rela: bool,
}

impl Linker<'_> {
    /// Assigns all offsets and addresses, and writes what does not depend on an address.
    fn lay_out(&self, abi: &Elf, page: u64) -> Result<(ImageBuilder, Slots)> {
        let encoder = self.encoder;
        let sections = &self.module.sections;
        let word = self.target.word_size();
        if let Some(section) = sections
            .iter()
            .find(|section| matches!(section.kind, SectionKind::Writable | SectionKind::Named { writable: true, .. }))
        {
            fail!(Usage, "{} is writable, and a shared library's data is read-only", section.name);
        }
        let header = |sh_type, sh_flags| SectionHeader { sh_type, sh_flags, ..SectionHeader::default() };
        let read = elf::SHF_ALLOC;
        let write = elf::SHF_ALLOC | elf::SHF_WRITE;
        let property = property_note(self.target, abi);
        // Three `PT_LOAD`s, `PT_DYNAMIC`, `PT_NOTE`, `PT_GNU_STACK` and `PT_GNU_RELRO`. The property note adds two.
        let mut image = ImageBuilder::new(encoder, page, if property.is_some() { 9 } else { 7 });
        let mut slots = vec![Slot::default(); sections.len()];
        let mut gather = |image: &mut ImageBuilder, kinds: &[SectionKind]| {
            for (section, slot) in sections.iter().zip(&mut slots).filter(|(s, _)| kinds.contains(&s.kind)) {
                *slot = image.reserve(section.contents.len(), section.align)?;
            }
            Ok::<(), Error>(())
        };

        if let Some(note) = property {
            let slot = image.add_bytes(".note.gnu.property", header(elf::SHT_NOTE, read), &note, word)?;
            image.add_segment(elf::PT_NOTE, slot);
            image.add_segment(elf::PT_GNU_PROPERTY, slot);
        }
        let notes_size = self.anchors().count() * anchor_note(self.target, 0).0.len();
        let notes = image.add(NOTE_SECTION, header(elf::SHT_NOTE, read), notes_size as u64, 4)?;
        image.add_segment(elf::PT_NOTE, notes);
        let (symbols, relocations, dynamic) = self.lay_out_tables(&mut image)?;
        image.start_section(".rodata", header(elf::SHT_PROGBITS, read))?;
        gather(&mut image, &[SectionKind::Anchor, SectionKind::ReadOnly])?;
        image.end_load(elf::PF_R)?;

        let dynamic =
            image.add_bytes(".dynamic", encoder.dynamic_section_header(symbols.section + 1), &dynamic, word)?;
        image.add_segment(elf::PT_DYNAMIC, dynamic);
        image.start_section(".data.rel.ro", header(elf::SHT_PROGBITS, write))?;
        gather(&mut image, &[SectionKind::Pointers])?;
        image.end_relro()?;

        image.align_load(sections.iter().map(|section| section.align).fold(1, u64::max));
        for (section, slot) in sections.iter().zip(&mut slots) {
            let name = match &section.kind {
                SectionKind::Payload => format!(".ingrain.{}", section.name),
                SectionKind::Named { name, .. } => name.clone(),
                _ => continue,
            };
            image.start_section(&name, header(elf::SHT_PROGBITS, read))?;
            *slot = image.reserve_for(&section.contents, section.align)?;
        }
        image.end_load(elf::PF_R)?;
        Ok((image, Slots { notes, symbols, relocations, sections: slots }))
    }

    /// Returns the slots of `.dynsym` and the relocations, and the contents of `.dynamic`. `.dynstr` follows `.dynsym`.
    fn lay_out_tables(&self, image: &mut ImageBuilder) -> Result<(Slot, Slot, Vec<u8>)> {
        let encoder = self.encoder;
        let exports = &self.exports;
        let word = self.target.word_size();
        let dynsym = image.next_section() + 1 + u32::from(exports.hash.is_some());
        let hash =
            exports.hash.as_ref().map(|hash| image.add_bytes(".hash", encoder.hash_section_header(dynsym), hash, word));
        let hash = hash.transpose()?;
        let gnu_hash =
            image.add_bytes(".gnu.hash", encoder.gnu_hash_section_header(dynsym), &exports.gnu_hash, word)?;
        let size = (exports.symbols.len() as u64 + 1) * encoder.sym_size();
        let symbols = image.add(".dynsym", encoder.dynsym_section_header(dynsym + 1, 1), size, word)?;
        let names = image.add_bytes(".dynstr", encoder.dynstr_section_header(), &exports.names, 1)?;

        let (name, [table, table_size, entry_size]) = match self.rela {
            true => (".rela.dyn", [elf::DT_RELA, elf::DT_RELASZ, elf::DT_RELAENT]),
            false => (".rel.dyn", [elf::DT_REL, elf::DT_RELSZ, elf::DT_RELENT]),
        };
        let all = self.module.sections.iter().flat_map(|section| &section.relocations);
        let pointers = all.filter(|relocation| relocation.kind == RelocationKind::Pointer).count() as u64;
        let header =
            SectionHeader { sh_flags: elf::SHF_ALLOC, sh_link: dynsym, ..encoder.relocation_section_header(self.rela) };
        let relocations = image.add(name, header, pointers * encoder.rel_size(self.rela), word)?;

        let soname = exports.soname.map(|name| (elf::DT_SONAME, name.into()));
        let tags = [
            (elf::DT_GNU_HASH, gnu_hash.address),
            (elf::DT_SYMTAB, symbols.address),
            (elf::DT_SYMENT, encoder.sym_size()),
            (elf::DT_STRTAB, names.address),
            (elf::DT_STRSZ, names.size),
            (table, relocations.address),
            (table_size, relocations.size),
            (entry_size, encoder.rel_size(self.rela)),
            (elf::DT_NULL, 0),
        ];
        let mut dynamic = Vec::new();
        for (tag, value) in soname.into_iter().chain(hash.map(|hash| (elf::DT_HASH, hash.address))).chain(tags) {
            encoder.dynamic(&mut dynamic, tag, value)?;
        }
        Ok((symbols, relocations, dynamic))
    }

    fn anchors(&self) -> impl Iterator<Item = usize> {
        (0..self.module.sections.len()).filter(|&index| self.module.sections[index].has_anchor)
    }

    fn address_of(&self, symbol: &Symbol, slots: &Slots) -> u64 {
        symbol.section.map_or(0, |section| slots.sections[section.0].address) + symbol.value
    }

    fn write_notes(&self, image: &mut ImageBuilder, slots: &Slots) {
        let mut notes = Vec::new();
        let (_, field) = anchor_note(self.target, 0);
        for anchor in self.anchors() {
            let from = slots.notes.address + notes.len() as u64 + field;
            notes.extend(anchor_note(self.target, slots.sections[anchor].address.wrapping_sub(from)).0);
        }
        image.write(slots.notes, notes.into());
    }

    /// Offsets are resolved here. A pointer is left for the loader to add its base to.
    fn write_sections(&self, image: &mut ImageBuilder, slots: &Slots) -> Result<()> {
        let mut records = Vec::new();
        for (section, &slot) in self.module.sections.iter().zip(&slots.sections) {
            let mut contents = section.contents.clone();
            for relocation in &section.relocations {
                let symbol = self.address_of(&self.module.symbols[relocation.symbol.0], slots);
                let to = symbol.wrapping_add_signed(relocation.addend);
                let from = slot.address + relocation.offset;
                let value = match relocation.kind {
                    RelocationKind::Offset => to.wrapping_sub(from),
                    RelocationKind::Pointer => {
                        let record =
                            Rel { r_offset: from, r_sym: 0, r_type: self.loader.relative, r_addend: to.cast_signed() };
                        self.encoder.relocation(&mut records, self.rela, &record);
                        if self.loader.adds_field { 0 } else { to }
                    }
                };
                contents.overwrite(relocation.offset, self.target.encode(value, relocation.kind.size(self.target)))?;
            }
            image.write(slot, contents);
        }
        image.write(slots.relocations, Plan::from(records));
        Ok(())
    }

    fn write_symbols(&self, image: &mut ImageBuilder, slots: &Slots) -> Result<()> {
        let mut table = Vec::new();
        self.encoder.null_symbol(&mut table);
        for &(symbol, name) in &self.exports.symbols {
            let record = symbol_record(symbol, name, symbol.section.map(|section| slots.sections[section.0].section));
            if self.encoder.symbol(&mut table, &Sym { st_value: self.address_of(symbol, slots), ..record }).is_some() {
                fail!(Limit, "there are too many sections to export {}", symbol.name);
            }
        }
        image.write(slots.symbols, table.into());
        Ok(())
    }
}
