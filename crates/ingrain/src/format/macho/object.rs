//! Mach-O relocatable objects, for 64-bit little-endian machines.
//!
//! ```text
//! header
//! LC_SEGMENT_64       one nameless segment, with all the sections
//! LC_BUILD_VERSION    linkers refuse an object for another platform, and warn of one with none
//! LC_SYMTAB, LC_DYSYMTAB
//! section contents    first, so that their offsets do not depend on their sizes
//! relocations
//! symbols             local ones, then external ones by name
//! strings
//! ```
//!
//! A file has at most 255 sections, so the module's sections of one kind share one. Linkers cut it
//! apart again at each symbol, and drop the unused *atoms*. A symbol inside a resource, or at its
//! end, is therefore marked `N_ALT_ENTRY`, so that it does not start a new atom.

use object::write::macho::{
    BuildVersionCommand, DysymtabCommand, Encoder, MachHeader, Nlist, SectionHeader, SegmentCommand, SymtabCommand,
};
use object::{Endianness, macho};

use crate::base::error::{Result, fail};
use crate::base::order::sort_by_key;
use crate::base::size::{KIB, narrow};
use crate::format::common::advice::FormatAdvice;
use crate::format::common::limits::check_alignment;
use crate::format::common::strings::StringTable;
use crate::io::plan::Plan;
use crate::model::module::{
    Module, Relocation, RelocationKind, Scope, Section, SectionId, SectionKind, Symbol, SymbolId,
};
use crate::model::target::{MachO, Target};

/// The name of a segment or a section, padded with zeros.
pub(super) type Name = [u8; 16];

pub(super) const TEXT: Name = fixed("__TEXT");
pub(super) const LINKEDIT: Name = fixed("__LINKEDIT");
pub(super) const ANCHORS: (Name, Name) = (TEXT, fixed("__ingrain"));
/// Linkers put a segment that they don't know just before `__LINKEDIT`, where it is free to grow.
pub(super) const PAYLOADS: (Name, Name) = (fixed("__INGRAIN"), fixed("__payload"));
const DATA: Name = fixed("__DATA");
const PAGEZERO: Name = fixed("__PAGEZERO");

/// A relocation has 24 bits for its symbol.
const MAX_SYMBOLS: usize = 1 << 24;

/// Pads a name that is known to fit.
pub(super) const fn fixed(text: &str) -> Name {
    let mut name = [0; 16];
    name.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
    name
}

/// The user's name for a segment or a section: `what` says which.
pub(super) fn name(text: &str, what: &str) -> Result<Name> {
    if text.is_empty() || text.contains(['\0', ',']) {
        fail!(Usage, "'{text}' cannot be the name of a Mach-O {what}");
    }
    if text.len() > size_of::<Name>() {
        fail!(Limit, "the name '{text}' has {} bytes; the limit for a Mach-O {what} is 16", text.len());
    }
    Ok(fixed(text))
}

/// Also the greatest alignment, since the loader slides an image by any number of pages.
pub(super) fn page_size(cpu: macho::CpuType) -> u64 {
    if cpu == macho::CPU_TYPE_X86_64 { 4 * KIB } else { 16 * KIB }
}

pub(crate) fn plan(mut module: Module, target: &Target, abi: &MachO) -> Result<Plan> {
    check_alignment(&module, target, page_size(abi.cpu))?;
    let starts = start_symbols(&mut module);
    let Module { sections, symbols } = module;
    let order = SymbolOrder::of(&symbols)?;

    let mut groups = Vec::new();
    let mut atoms = Vec::new();
    for (section, start) in sections.into_iter().zip(starts) {
        let group = Group::find_or_add(&mut groups, &section.kind)?;
        let is_kept = section.kind.is_kept();
        let offset = groups[group].add(section, start, &order, target, abi)?;
        atoms.push(Atom { group, offset, is_kept });
    }

    let mut writer = Writer::new(target, groups.len())?;
    writer.add_sections(groups)?;
    let symtab = writer.add_symbols(&symbols, &order, &atoms)?;
    writer.finish(abi, &symtab, &order)
}

/// The symbol that starts each section's atom. A section with no such symbol is given a local one.
fn start_symbols(module: &mut Module) -> Vec<SymbolId> {
    let mut starts = vec![None; module.sections.len()];
    for (at, symbol) in module.symbols.iter().enumerate() {
        if let (Some(section), 0) = (symbol.section, symbol.value) {
            starts[section.0].get_or_insert(SymbolId(at));
        }
    }
    let mut label = |at: usize| {
        let name = format!("{}.start", module.sections[at].name);
        module.add_symbol(Symbol { name, scope: Scope::Local, section: Some(SectionId(at)), value: 0, size: 0 })
    };
    starts.into_iter().enumerate().map(|(at, start)| start.unwrap_or_else(|| label(at))).collect()
}

/// Where the module's symbols go in the table.
struct SymbolOrder {
    sorted: Vec<SymbolId>,
    /// By [`SymbolId`].
    indices: Vec<u32>,
    locals: u32,
}

impl SymbolOrder {
    fn of(symbols: &[Symbol]) -> Result<Self> {
        if symbols.len() > MAX_SYMBOLS {
            fail!(Limit, "there are {} symbols; the limit for a Mach-O object is {MAX_SYMBOLS}", symbols.len());
        }
        let external_name = |id: &SymbolId| Some(&symbols[id.0].name).filter(|_| symbols[id.0].scope != Scope::Local);
        let mut sorted: Vec<_> = (0..symbols.len()).map(SymbolId).collect();
        sort_by_key(&mut sorted, external_name);
        let mut indices = vec![0; symbols.len()];
        (0..).zip(&sorted).for_each(|(index, id)| indices[id.0] = index);
        let locals = sorted.partition_point(|id| external_name(id).is_none()) as u32;
        Ok(Self { sorted, indices, locals })
    }
}

/// Where a section of the module lies.
struct Atom {
    group: usize,
    offset: u64,
    is_kept: bool,
}

/// A section of the object: all of the module's sections of one kind.
struct Group {
    names: (Name, Name),
    align: u64,
    contents: Plan,
    relocations: Vec<macho::RelocationInfo>,
}

impl Group {
    fn find_or_add(groups: &mut Vec<Self>, kind: &SectionKind) -> Result<usize> {
        let names = match kind {
            SectionKind::ReadOnly => (TEXT, fixed("__const")),
            SectionKind::Writable => (DATA, fixed("__data")),
            // Linkers move it to `__DATA_CONST`, which the loader protects after relocating it.
            SectionKind::Pointers => (DATA, fixed("__const")),
            SectionKind::Anchor => ANCHORS,
            SectionKind::Payload => PAYLOADS,
            SectionKind::Named { name, writable } => parse_section_name(name, *writable)?,
        };
        Ok(groups.iter().position(|group| group.names == names).unwrap_or_else(|| {
            groups.push(Self { names, align: 1, contents: Plan::default(), relocations: Vec::new() });
            groups.len() - 1
        }))
    }

    /// Returns the offset of `section`, whose first byte has the symbol `start`.
    fn add(
        &mut self,
        mut section: Section,
        start: SymbolId,
        order: &SymbolOrder,
        target: &Target,
        abi: &MachO,
    ) -> Result<u64> {
        self.align = self.align.max(section.align);
        let base = self.contents.align(section.align)?;
        for Relocation { offset, kind, symbol, mut addend } in section.relocations {
            let r_address = narrow(base + offset, "the offset of a relocation")?;
            let size = kind.size(target);
            let record = |r_type, symbol: SymbolId| macho::RelocationInfo {
                r_address,
                r_symbolnum: order.indices[symbol.0],
                r_pcrel: false,
                r_length: size.ilog2() as u8,
                r_extern: true,
                r_type,
            };
            // There is no PC-relative relocation for data, so the offset is a difference of two symbols.
            if kind == RelocationKind::Offset {
                self.relocations.push(record(abi.subtract, start));
                addend -= offset.cast_signed();
            }
            self.relocations.push(record(abi.pointer, symbol));
            section.contents.overwrite(offset, target.encode(addend.cast_unsigned(), size))?;
        }
        self.contents.append(section.contents)?;
        Ok(base)
    }
}

fn parse_section_name(text: &str, writable: bool) -> Result<(Name, Name)> {
    let Some((segment, section)) = text.split_once(',') else {
        fail!(Usage, advice: FormatAdvice::NameSegment { section: text.into() }, "a Mach-O section is named SEGMENT,SECTION");
    };
    let names = (name(segment.trim(), "segment")?, name(section.trim(), "section")?);
    if names == ANCHORS || [PAYLOADS.0, LINKEDIT, PAGEZERO].contains(&names.0) {
        fail!(Usage, "the section '{text}' is reserved; choose another name");
    }
    if writable && ([TEXT, fixed("__DATA_CONST")].contains(&names.0) || names == (DATA, fixed("__const"))) {
        fail!(Usage, advice: FormatAdvice::UseWritableSection, "the section '{text}' is read-only in a program");
    }
    Ok(names)
}

struct Writer {
    encoder: Encoder<Endianness>,
    file: Plan,
    commands_size: u64,
    headers: Vec<SectionHeader>,
}

impl Writer {
    fn new(target: &Target, section_count: usize) -> Result<Self> {
        let encoder = Encoder::new(target.endian, target.is_64);
        let commands_size = encoder.segment_command_size(narrow::<u8>(section_count, "the number of sections")?.into())
            + encoder.build_version_command_size(0)
            + encoder.symtab_command_size()
            + encoder.dysymtab_command_size();
        let mut file = Plan::default();
        file.fill(0, encoder.mach_header_size() + commands_size)?;
        Ok(Self { encoder, file, commands_size, headers: Vec::new() })
    }

    fn offset(&self) -> Result<u32> {
        narrow(self.file.len(), "the size of the object")
    }

    /// A section's address is its distance in the file from the first section, as in an assembler's output.
    fn add_sections(&mut self, groups: Vec<Group>) -> Result<()> {
        let most_align = groups.iter().map(|group| group.align).max().unwrap_or(1);
        let mut origin = None;
        let mut relocations = Vec::new();
        for group in groups {
            let size = group.contents.len();
            let offset = self.file.place(group.contents, if origin.is_none() { most_align } else { group.align })?;
            // The symbols are marked as no-dead-strip too, but `strip -x` may remove them from an object.
            let is_ours = [ANCHORS, PAYLOADS].contains(&group.names);
            self.headers.push(SectionHeader {
                segname: group.names.0,
                sectname: group.names.1,
                addr: offset - *origin.get_or_insert(offset),
                size,
                offset: narrow(offset, "the offset of a section")?,
                align: group.align.ilog2(),
                reloff: 0,
                nreloc: narrow(group.relocations.len(), "the number of relocations")?,
                flags: if is_ours { macho::S_ATTR_NO_DEAD_STRIP } else { macho::S_REGULAR.to_flags() },
                reserved1: 0,
                reserved2: 0,
                reserved3: 0,
            });
            relocations.push(group.relocations);
        }
        self.file.align(8)?;
        for (at, records) in relocations.iter().enumerate().filter(|(_, records)| !records.is_empty()) {
            self.headers[at].reloff = self.offset()?;
            let mut table = Vec::new();
            records.iter().for_each(|record| self.encoder.relocation(&mut table, record));
            self.file.push(&table)?;
        }
        Ok(())
    }

    fn add_symbols(&mut self, symbols: &[Symbol], order: &SymbolOrder, atoms: &[Atom]) -> Result<SymtabCommand> {
        let mut table = Vec::new();
        let mut names = StringTable::new();
        for symbol in order.sorted.iter().map(|id| &symbols[id.0]) {
            let scope = match symbol.scope {
                Scope::Local => macho::SymbolFlags(0),
                Scope::Hidden => macho::N_EXT | macho::N_PEXT,
                Scope::Exported => macho::N_EXT,
            };
            // Local names get the underscore too: to a linker, a name that starts with `l` or `L` is temporary.
            let n_strx = names.add(&format!("_{}", symbol.name))?;
            let mut entry = Nlist {
                n_strx,
                n_type: macho::N_ABS | scope,
                n_sect: 0,
                n_desc: macho::SymbolDesc(0),
                n_value: symbol.value,
            };
            if let Some(atom) = symbol.section.map(|section| &atoms[section.0]) {
                entry.n_type = macho::N_SECT | scope;
                entry.n_sect = atom.group as u8 + 1;
                entry.n_value += self.headers[atom.group].addr + atom.offset;
                if symbol.value > 0 {
                    entry.n_desc |= macho::N_ALT_ENTRY;
                }
                if atom.is_kept {
                    entry.n_desc |= macho::N_NO_DEAD_STRIP;
                }
            }
            self.encoder.nlist(&mut table, &entry);
        }
        let symoff = self.offset()?;
        self.file.append(table.into())?;
        let stroff = self.offset()?;
        self.file.append(names.0.into())?;
        self.file.align(8)?;
        Ok(SymtabCommand { symoff, nsyms: symbols.len() as u32, stroff, strsize: self.offset()? - stroff })
    }

    fn finish(mut self, abi: &MachO, symtab: &SymtabCommand, order: &SymbolOrder) -> Result<Plan> {
        let size = self.headers.last().map_or(0, |last| last.addr + last.size);
        let any_access = macho::VM_PROT_READ | macho::VM_PROT_WRITE | macho::VM_PROT_EXECUTE;
        let header = MachHeader {
            cputype: abi.cpu,
            cpusubtype: abi.subtype,
            filetype: macho::MH_OBJECT,
            ncmds: 4,
            sizeofcmds: self.commands_size as u32,
            flags: macho::MH_SUBSECTIONS_VIA_SYMBOLS,
        };
        let segment = SegmentCommand {
            segname: Name::default(),
            vmaddr: 0,
            vmsize: size,
            fileoff: self.headers.first().map_or(symtab.symoff, |first| first.offset).into(),
            filesize: size,
            maxprot: any_access,
            initprot: any_access,
            nsects: self.headers.len() as u32,
            flags: macho::SegmentFlags(0),
        };
        // No SDK went into this, and linkers warn of one that is newer than their own.
        let sdk = macho::Version(0);
        let version =
            BuildVersionCommand { platform: abi.platform, minos: macho::Version(abi.min_version), sdk, ntools: 0 };
        let ranges = DysymtabCommand {
            nlocalsym: order.locals,
            iextdefsym: order.locals,
            nextdefsym: symtab.nsyms - order.locals,
            iundefsym: symtab.nsyms,
            ..Default::default()
        };

        let mut start = Vec::new();
        self.encoder.mach_header(&mut start, &header);
        self.encoder.segment_command(&mut start, &segment);
        self.headers.iter().for_each(|section| self.encoder.section_header(&mut start, section));
        self.encoder.build_version_command(&mut start, &version);
        self.encoder.symtab_command(&mut start, symtab);
        self.encoder.dysymtab_command(&mut start, &ranges);
        self.file.overwrite(0, start)?;
        Ok(self.file)
    }
}
