//! COFF objects, for link.exe, lld and MinGW's ld.
//!
//! ```text
//! .rdata, .data    COMDATs, the only sections that link.exe and lld drop when unused
//! .ingrain         payloads, apart from all else so that `update` can give their space back
//! .ingra           anchors
//! .vectors         MinGW only: what --gc-sections must keep
//! .drectve         flags for the linker: what a DLL exports, and what it does not
//! ```

mod checksums;
mod file;

pub(crate) use checksums::Checksums;
#[cfg(feature = "all-jobs")]
pub(super) use file::field;
#[cfg(feature = "update")]
pub(super) use file::short_name;
pub(super) use file::{File, SectionNumber, SymbolIndex};
use object::pe;

use crate::base::error::{Result, fail};
use crate::base::size::{KIB, Size};
use crate::format::common::limits::check_alignment;
use crate::io::plan::Plan;
use crate::model::module::{Module, Relocation, RelocationKind, Scope, Section, SectionKind, Symbol};
use crate::model::target::{Coff, Target};

/// An image's sections are aligned to a page, and so nothing in them is aligned to more.
pub(super) const MAX_ALIGN: u64 = 4 * KIB;
pub(super) const ANCHOR_SECTION: &str = ".ingra";
pub(super) const PAYLOAD_SECTION: &str = ".ingrain";
pub(super) const READ_ONLY: pe::SectionFlags =
    pe::SectionFlags(pe::IMAGE_SCN_CNT_INITIALIZED_DATA.0 | pe::IMAGE_SCN_MEM_READ.0);

/// GNU ld's time grows with the square of the number of sections. Past this many, resources share sections.
const MAX_SECTIONS: usize = 2048;
/// Windows refuses to map a larger image, on 64-bit machines too.
const MAX_IMAGE_SIZE: u64 = 0x7700_0000;

pub(crate) fn plan(module: Module, target: &Target, abi: &Coff) -> Result<Plan> {
    check_alignment(&module, target, MAX_ALIGN)?;
    let Module { sections, symbols } = module;
    let (mut groups, positions) = group(sections, target)?;
    for (id, symbol) in symbols.iter().enumerate() {
        if let Some(section) = symbol.section {
            groups[positions[section.0].group].symbols.push(id);
        }
    }

    let mut file = File::new(abi.machine);
    let numbers = groups.iter_mut().map(|group| group.add_to(&mut file)).collect::<Result<Vec<_>>>()?;
    let kept: Vec<_> =
        groups.iter().filter(|group| group.kind.is_kept()).filter_map(|group| group.symbols.first()).collect();
    let roots = (abi.gnu && !kept.is_empty()).then(|| add_roots(&mut file, kept.len(), target)).transpose()?;
    add_directives(&mut file, &symbols, abi)?;

    file.mark_safe()?;
    let mut indices = vec![SymbolIndex::default(); symbols.len()];
    for (group, &number) in groups.iter().zip(&numbers) {
        file.add_section_symbol(section_name(&group.kind)?, number, group.relocations.len())?;
        for &id in &group.symbols {
            let offset = symbols[id].section.map_or(0, |section| positions[section.0].offset);
            indices[id] = add_symbol(&mut file, &symbols[id], number, offset, abi)?;
        }
    }
    for (id, symbol) in symbols.iter().enumerate().filter(|(_, symbol)| symbol.section.is_none()) {
        indices[id] = add_symbol(&mut file, symbol, SectionNumber::ABSOLUTE, 0, abi)?;
    }

    for (group, &number) in groups.iter().zip(&numbers) {
        for relocation in &group.relocations {
            let kind = if relocation.kind == RelocationKind::Pointer { abi.pointer } else { abi.offset };
            file.relocate(number, relocation.offset, kind, indices[relocation.symbol.0])?;
        }
    }
    if let Some(roots) = roots {
        for (slot, &id) in (0..).zip(kept) {
            file.relocate(roots, slot * target.word_size(), abi.pointer, indices[id])?;
        }
    }
    file.finish()
}

/// One section of the object: one or more of the module's, of the same kind.
struct Group {
    kind: SectionKind,
    members: usize,
    align: u64,
    contents: Plan,
    relocations: Vec<Relocation>,
    /// Positions among the module's symbols.
    symbols: Vec<usize>,
}

/// Where one of the module's sections went.
struct GroupPosition {
    group: usize,
    offset: u64,
}

fn group(sections: Vec<Section>, target: &Target) -> Result<(Vec<Group>, Vec<GroupPosition>)> {
    let max_members = sections.len().div_ceil(MAX_SECTIONS);
    let mut groups = Vec::<Group>::new();
    let mut positions = Vec::new();
    for section in sections {
        let last_of_kind = groups.iter().rposition(|group| group.kind == section.kind);
        let group = last_of_kind.filter(|&last| groups[last].members < max_members).unwrap_or_else(|| {
            groups.push(Group::new(section.kind.clone()));
            groups.len() - 1
        });
        positions.push(GroupPosition { group, offset: groups[group].append(section, target)? });
    }
    Ok((groups, positions))
}

impl Group {
    fn new(kind: SectionKind) -> Self {
        Self { kind, members: 0, align: 1, contents: Plan::default(), relocations: Vec::new(), symbols: Vec::new() }
    }

    /// Appends `section`, and returns its offset in the group.
    fn append(&mut self, mut section: Section, target: &Target) -> Result<u64> {
        let start = self.contents.align(section.align)?;
        for relocation in section.relocations {
            // The addend is kept in the field, and REL32 counts from the field's end.
            let size = relocation.kind.size(target);
            let bias = if relocation.kind == RelocationKind::Offset { size } else { 0 };
            let addend = target.encode(bias.wrapping_add_signed(relocation.addend), size);
            section.contents.overwrite(relocation.offset, addend)?;
            self.relocations.push(Relocation { offset: start + relocation.offset, ..relocation });
        }
        self.contents.append(section.contents)?;
        self.align = self.align.max(section.align);
        self.members += 1;
        Ok(start)
    }

    fn add_to(&mut self, file: &mut File) -> Result<SectionNumber> {
        let mut flags = section_flags(&self.kind);
        if !self.kind.is_kept() && !self.symbols.is_empty() {
            flags |= pe::IMAGE_SCN_LNK_COMDAT;
        }
        file.add_section(section_name(&self.kind)?, flags, self.align, std::mem::take(&mut self.contents))
    }
}

pub(super) fn section_name(kind: &SectionKind) -> Result<&str> {
    Ok(match kind {
        SectionKind::ReadOnly | SectionKind::Pointers => ".rdata",
        SectionKind::Writable => ".data",
        SectionKind::Anchor => ANCHOR_SECTION,
        SectionKind::Payload => PAYLOAD_SECTION,
        SectionKind::Named { name, .. } => check_section_name(name)?,
    })
}

pub(super) fn section_flags(kind: &SectionKind) -> pe::SectionFlags {
    match kind {
        SectionKind::Writable | SectionKind::Named { writable: true, .. } => READ_ONLY | pe::IMAGE_SCN_MEM_WRITE,
        _ => READ_ONLY,
    }
}

pub(super) fn check_image_size(size: u64) -> Result<()> {
    if size > MAX_IMAGE_SIZE {
        let size = Size(size);
        let limit = Size(MAX_IMAGE_SIZE);
        fail!(Limit, "would take {size:#} of addresses, and Windows would not load it; the limit is {limit:#}");
    }
    Ok(())
}

/// A linker drops the suffix that starts at `$`, which only sorts the parts of a section.
pub(super) fn name_in_image(name: &str) -> &str {
    name.split('$').next().unwrap_or(name)
}

fn add_symbol(
    file: &mut File,
    symbol: &Symbol,
    section: SectionNumber,
    offset: u64,
    abi: &Coff,
) -> Result<SymbolIndex> {
    let (prefix, class) = match symbol.scope {
        Scope::Local => ("", pe::IMAGE_SYM_CLASS_STATIC),
        Scope::Hidden | Scope::Exported => (abi.symbol_prefix, pe::IMAGE_SYM_CLASS_EXTERNAL),
    };
    file.add_symbol(&format!("{prefix}{}", symbol.name), class, section, offset + symbol.value)
}

/// GNU ld's `--gc-sections` drops any unused section, and COFF has no flag to prevent that. But it
/// keeps all that `.vectors` points to, and `LNK_REMOVE` leaves the pointers out of the image.
fn add_roots(file: &mut File, count: usize, target: &Target) -> Result<SectionNumber> {
    let pointers = target.word(0).repeat(count);
    file.add_section(".vectors", READ_ONLY | pe::IMAGE_SCN_LNK_REMOVE, target.word_size(), pointers.into())
}

/// Names are C identifiers. The quotes keep one such as `DATA` from being read as a keyword.
fn add_directives(file: &mut File, symbols: &[Symbol], abi: &Coff) -> Result<()> {
    let directive = |Symbol { name, scope, section, .. }: &Symbol| match (scope, abi.gnu) {
        (Scope::Exported, true) if section.is_some() => Some(format!(" -export:\"{name}\",data")),
        (Scope::Exported, false) if section.is_some() => Some(format!(" /EXPORT:\"{}{name}\",DATA", abi.symbol_prefix)),
        // A MinGW DLL that names no export exports everything.
        (Scope::Hidden, true) => Some(format!(" -exclude-symbols:\"{name}\"")),
        _ => None,
    };
    let text: String = symbols.iter().filter_map(directive).collect();
    if !text.is_empty() {
        file.add_section(".drectve", pe::IMAGE_SCN_LNK_INFO | pe::IMAGE_SCN_LNK_REMOVE, 1, text.into_bytes().into())?;
    }
    Ok(())
}

fn check_section_name(name: &str) -> Result<&str> {
    const TABLES: &str = ".bss .debug .drectve .edata .gehcont .gfids .giats .gljmp .idata .pdata .reloc .rsrc \
        .sxdata .tls .xdata";
    let in_image = name_in_image(name);
    if in_image.len() > pe::IMAGE_SIZEOF_SHORT_NAME {
        fail!(
            Limit,
            "the section name '{name}' is too long for a Windows program; the limit is 8 bytes before any '$'"
        );
    }
    if TABLES.split(' ').chain(["", ANCHOR_SECTION, PAYLOAD_SECTION]).any(|table| table == in_image) {
        fail!(Usage, "the section '{name}' has a meaning to the linker; choose another name");
    }
    Ok(name)
}
