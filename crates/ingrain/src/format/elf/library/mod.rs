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

use image::{Image, Piece};
use object::write::elf::{Encoder, GnuHashTable, Rel, SectionHeader, Sym};
use object::{Endianness, elf};

use crate::base::error::{Result, fail};
use crate::base::size::{KIB, narrow};
use crate::format::common::limits::check_alignment;
use crate::format::elf::object::{MAX_ALIGN, Strings, anchor_note, property_note, symbol_record};
use crate::io::plan::Plan;
use crate::model::anchor::NOTE_SECTION;
use crate::model::module::{Module, RelocationKind, Scope, SectionKind, Symbol};
use crate::model::target::{Elf, Target};

/// For each machine: the relocation that adds the load address, and the largest page that its systems use.
/// MIPS is missing because its loaders want a global offset table.
const MACHINES: &[(elf::Machine, elf::RelocationType, u64)] = &[
    (elf::EM_X86_64, elf::R_X86_64_RELATIVE, 4 * KIB),
    (elf::EM_386, elf::R_386_RELATIVE, 4 * KIB),
    (elf::EM_AARCH64, elf::R_AARCH64_RELATIVE, 64 * KIB),
    (elf::EM_ARM, elf::R_ARM_RELATIVE, 64 * KIB),
    (elf::EM_RISCV, elf::R_RISCV_RELATIVE, 4 * KIB),
    (elf::EM_PPC, elf::R_PPC_RELATIVE, 64 * KIB),
    (elf::EM_PPC64, elf::R_PPC64_RELATIVE, 64 * KIB),
    (elf::EM_S390, elf::R_390_RELATIVE, 4 * KIB),
    (elf::EM_LOONGARCH, elf::R_LARCH_RELATIVE, 64 * KIB),
];

/// Android runs x86-64 with pages of this size too.
const MIN_PAGE: u64 = 16 * KIB;
const SYMBOLS_PER_BUCKET: usize = 4;
const BLOOM_SHIFT: u32 = 26;

/// The relocation that adds the load address, whether its addend is in the record, and the page size.
fn loader(abi: &Elf) -> Option<(elf::RelocationType, bool, u64)> {
    let &(_, relative, page) = MACHINES.iter().find(|(machine, ..)| abi.hosted && *machine == abi.machine)?;
    Some((relative, abi.relocations?.rela, page.max(MIN_PAGE)))
}

pub(crate) fn is_supported(abi: &Elf) -> bool {
    loader(abi).is_some()
}

pub(crate) fn plan(module: Module, target: &Target, abi: &Elf, name: Option<&str>) -> Result<Plan> {
    let Some((relative, rela, page)) = loader(abi) else { return Err(crate::format::link::needs_linker(target)) };
    check_alignment(&module, target, MAX_ALIGN)?;
    let encoder = Encoder::new(target.endian, target.is_64, abi.machine);
    let exports = Exports::of(&module, abi, encoder, name)?;
    let linker = Linker { module: &module, target, encoder, exports, relative, rela };

    let (mut image, places) = linker.lay_out(abi, page)?;
    linker.write_notes(&mut image, &places);
    linker.write_sections(&mut image, &places)?;
    linker.write_symbols(&mut image, &places)?;
    let mut dynamic = Vec::new();
    for (tag, value) in linker.dynamic_tags(&places.tables) {
        encoder.dynamic(&mut dynamic, tag, value)?;
    }
    image.write(places.dynamic, dynamic.into());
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
        let hash = (abi.machine != elf::EM_S390).then(|| {
            let hash = |index: u32| Some(elf::hash(symbols[index.checked_sub(1)? as usize].name.as_bytes()));
            let mut bytes = Vec::new();
            encoder.hash_table(&mut bytes, bucket_count, table.symbol_count + 1, hash);
            bytes
        });

        let mut names = Strings::new();
        let soname = name.map(|name| names.add(name)).transpose()?;
        let symbols =
            symbols.into_iter().map(|symbol| Ok((symbol, names.add(&symbol.name)?))).collect::<Result<_>>()?;
        Ok(Self { symbols, names: names.0, soname, gnu_hash, hash })
    }
}

/// What the dynamic section points to.
#[derive(Default)]
struct Tables {
    hash: Option<Piece>,
    gnu_hash: Piece,
    symbols: Piece,
    names: Piece,
    relocations: Piece,
}

struct Places {
    tables: Tables,
    notes: Piece,
    dynamic: Piece,
    /// One for each section of the module.
    sections: Vec<Piece>,
}

struct Linker<'a> {
    module: &'a Module,
    target: &'a Target,
    encoder: Encoder<Endianness>,
    exports: Exports<'a>,
    relative: elf::RelocationType,
    rela: bool,
}

impl Linker<'_> {
    /// Gives everything its place, and writes what does not depend on an address.
    fn lay_out(&self, abi: &Elf, page: u64) -> Result<(Image, Places)> {
        let (encoder, sections, word) = (self.encoder, &self.module.sections, self.target.word_size());
        if let Some(section) = sections
            .iter()
            .find(|section| matches!(section.kind, SectionKind::Writable | SectionKind::Named { writable: true, .. }))
        {
            fail!(Usage, "{} is writable, and a shared library's data is read-only", section.name);
        }
        let header = |sh_type, sh_flags| SectionHeader { sh_type, sh_flags, ..SectionHeader::default() };
        let (read, write) = (elf::SHF_ALLOC, elf::SHF_ALLOC | elf::SHF_WRITE);
        let property = property_note(self.target, abi);
        // Three that load, the dynamic section, our notes, the stack and RELRO; two for the property.
        let mut image = Image::new(encoder, page, if property.is_some() { 9 } else { 7 });
        let mut places = vec![Piece::default(); sections.len()];
        let mut gather = |image: &mut Image, kinds: &[SectionKind]| {
            for (section, place) in sections.iter().zip(&mut places).filter(|(s, _)| kinds.contains(&s.kind)) {
                *place = image.reserve(section.contents.len(), section.align)?;
            }
            Ok::<(), crate::Error>(())
        };

        if let Some(note) = property {
            let place = image.add_bytes(".note.gnu.property", header(elf::SHT_NOTE, read), &note, word)?;
            image.name_segment(elf::PT_NOTE, place);
            image.name_segment(elf::PT_GNU_PROPERTY, place);
        }
        let notes_size = self.anchors().count() * anchor_note(self.target, 0).0.len();
        let notes = image.add(NOTE_SECTION, header(elf::SHT_NOTE, read), notes_size as u64, 4)?;
        image.name_segment(elf::PT_NOTE, notes);
        let tables = self.lay_out_tables(&mut image)?;
        image.start_section(".rodata", header(elf::SHT_PROGBITS, read))?;
        gather(&mut image, &[SectionKind::Anchor, SectionKind::ReadOnly])?;
        image.end_load(elf::PF_R)?;

        let size = self.dynamic_tags(&tables).len() as u64 * encoder.dyn_size();
        let dynamic = image.add(".dynamic", encoder.dynamic_section_header(tables.names.section), size, word)?;
        image.name_segment(elf::PT_DYNAMIC, dynamic);
        image.start_section(".data.rel.ro", header(elf::SHT_PROGBITS, write))?;
        gather(&mut image, &[SectionKind::Pointers])?;
        image.end_relro()?;

        image.align_load(sections.iter().map(|section| section.align).fold(1, u64::max));
        for (section, place) in sections.iter().zip(&mut places) {
            let name = match &section.kind {
                SectionKind::Payload => format!(".ingrain.{}", section.name),
                SectionKind::Named { name, .. } => name.clone(),
                _ => continue,
            };
            image.start_section(&name, header(elf::SHT_PROGBITS, read))?;
            *place = image.reserve_for(&section.contents, section.align)?;
        }
        image.end_load(elf::PF_R)?;
        Ok((image, Places { tables, notes, dynamic, sections: places }))
    }

    fn lay_out_tables(&self, image: &mut Image) -> Result<Tables> {
        let (encoder, exports, word) = (self.encoder, &self.exports, self.target.word_size());
        let dynsym = image.next_section() + 1 + u32::from(exports.hash.is_some());
        let dynstr = dynsym + 1;
        let all = self.module.sections.iter().flat_map(|section| &section.relocations);
        let pointers = all.filter(|relocation| relocation.kind == RelocationKind::Pointer).count() as u64;
        let (symbols, name) = (exports.symbols.len() as u64 + 1, if self.rela { ".rela.dyn" } else { ".rel.dyn" });
        let relocations =
            SectionHeader { sh_flags: elf::SHF_ALLOC, sh_link: dynsym, ..encoder.relocation_section_header(self.rela) };
        let hash = exports.hash.as_ref();
        Ok(Tables {
            hash: hash
                .map(|hash| image.add_bytes(".hash", encoder.hash_section_header(dynsym), hash, word))
                .transpose()?,
            gnu_hash: image.add_bytes(".gnu.hash", encoder.gnu_hash_section_header(dynsym), &exports.gnu_hash, word)?,
            symbols: image.add(
                ".dynsym",
                encoder.dynsym_section_header(dynstr, 1),
                symbols * encoder.sym_size(),
                word,
            )?,
            names: image.add_bytes(".dynstr", encoder.dynstr_section_header(), &exports.names, 1)?,
            relocations: image.add(name, relocations, pointers * encoder.rel_size(self.rela), word)?,
        })
    }

    fn anchors(&self) -> impl Iterator<Item = usize> {
        (0..self.module.sections.len()).filter(|&index| self.module.sections[index].kind == SectionKind::Anchor)
    }

    fn address_of(&self, symbol: &Symbol, places: &Places) -> u64 {
        symbol.section.map_or(0, |section| places.sections[section.0].address) + symbol.value
    }

    fn write_notes(&self, image: &mut Image, places: &Places) {
        let (mut notes, (_, field)) = (Vec::new(), anchor_note(self.target, 0));
        for anchor in self.anchors() {
            let from = places.notes.address + notes.len() as u64 + field;
            notes.extend(anchor_note(self.target, places.sections[anchor].address.wrapping_sub(from)).0);
        }
        image.write(places.notes, notes.into());
    }

    /// Offsets are resolved here. A pointer is left for the loader to add its base to.
    fn write_sections(&self, image: &mut Image, places: &Places) -> Result<()> {
        let mut records = Vec::new();
        for (section, &place) in self.module.sections.iter().zip(&places.sections) {
            let mut contents = section.contents.clone();
            for relocation in &section.relocations {
                let symbol = self.address_of(&self.module.symbols[relocation.symbol.0], places);
                let (to, from) = (symbol.wrapping_add_signed(relocation.addend), place.address + relocation.offset);
                let value = match relocation.kind {
                    RelocationKind::Offset => to.wrapping_sub(from),
                    RelocationKind::Pointer => {
                        let record =
                            Rel { r_offset: from, r_sym: 0, r_type: self.relative, r_addend: to.cast_signed() };
                        self.encoder.relocation(&mut records, self.rela, &record);
                        to
                    }
                };
                contents.overwrite(relocation.offset, self.target.encode(value, relocation.kind.size(self.target)))?;
            }
            image.write(place, contents);
        }
        image.write(places.tables.relocations, Plan::from(records));
        Ok(())
    }

    fn write_symbols(&self, image: &mut Image, places: &Places) -> Result<()> {
        let mut table = Vec::new();
        self.encoder.null_symbol(&mut table);
        for &(symbol, name) in &self.exports.symbols {
            let record = symbol_record(symbol, name, symbol.section.map(|section| places.sections[section.0].section));
            if self.encoder.symbol(&mut table, &Sym { st_value: self.address_of(symbol, places), ..record }).is_some() {
                fail!(Limit, "there are too many sections to export {}", symbol.name);
            }
        }
        image.write(places.tables.symbols, table.into());
        Ok(())
    }

    fn dynamic_tags(&self, tables: &Tables) -> Vec<(elf::DynamicTag, u64)> {
        let [table, size, entry_size] = match self.rela {
            true => [elf::DT_RELA, elf::DT_RELASZ, elf::DT_RELAENT],
            false => [elf::DT_REL, elf::DT_RELSZ, elf::DT_RELENT],
        };
        let soname = self.exports.soname.map(|name| (elf::DT_SONAME, name.into()));
        let tags = [
            (elf::DT_GNU_HASH, tables.gnu_hash.address),
            (elf::DT_SYMTAB, tables.symbols.address),
            (elf::DT_SYMENT, self.encoder.sym_size()),
            (elf::DT_STRTAB, tables.names.address),
            (elf::DT_STRSZ, tables.names.size),
            (table, tables.relocations.address),
            (size, tables.relocations.size),
            (entry_size, self.encoder.rel_size(self.rela)),
            (elf::DT_NULL, 0),
        ];
        let hash = tables.hash.map(|hash| (elf::DT_HASH, hash.address));
        soname.into_iter().chain(hash).chain(tags).collect()
    }
}
