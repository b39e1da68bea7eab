//! Windows DLLs that hold only data. With no entry point and no imports, loading one runs nothing.
//!
//! ```text
//! headers
//! .edata      the exported names
//! .rdata      the exported pointers
//! .ingra      anchors
//! .ingrain    payloads, or the user's section; only .reloc follows, so `update` can resize it
//! .reloc      where the pointers lie, for a loader that picks another base address
//! ```

mod headers;
pub(crate) mod import;
mod tables;

use object::pe;

use crate::base::error::{Result, fail};
use crate::base::size::align_up;
use crate::format::common::advice::FormatAdvice;
use crate::format::common::limits::check_alignment;
use crate::format::pe::object::{self as coff, MAX_ALIGN, READ_ONLY};
use crate::io::plan::Plan;
use crate::model::module::{Module, RelocationKind, Scope, Section, SectionKind, Symbol};
use crate::model::target::{Coff, Target};

/// The name in the export table of a DLL that is written to a stream. Loaders use the file's name instead.
pub(crate) const DEFAULT_NAME: &str = "data.dll";
const PAGE: u64 = MAX_ALIGN;
const FILE_ALIGN: u64 = 512;

/// A section of the image.
struct DllSection {
    name: String,
    flags: pe::SectionFlags,
    contents: Plan,
    /// The data directory that points to this section, if any.
    directory: Option<usize>,
}

/// `name` is the DLL's file name.
pub(crate) fn plan(module: Module, target: &Target, abi: &Coff, name: &str) -> Result<Plan> {
    check_alignment(&module, target, MAX_ALIGN)?;
    let exports = exports(&module)?;

    // Assign addresses first, since the contents hold them. They don't affect the size of the export table.
    // They count from the image's base, and must agree with those that `headers::encode` gives the sections.
    let mut addresses = vec![0; module.sections.len()];
    let mut kinds: Vec<&SectionKind> = module.sections.iter().map(|section| &section.kind).collect();
    kinds.sort_by_key(|kind| rank(kind));
    kinds.dedup();
    let mut end = PAGE + tables::exports(name, &exports, |_| 0)?.len() as u64;
    for kind in &kinds {
        end = align_up(end, PAGE)?;
        for (id, section) in of_kind(&module, kind) {
            addresses[id] = align_up(end, section.align)?;
            end = addresses[id] + section.contents.len();
        }
    }
    let address_of = |symbol: &Symbol| symbol.section.map_or(0, |section| addresses[section.0]) + symbol.value;

    let table = tables::exports(name, &exports, address_of)?;
    let mut parts = vec![DllSection::table(".edata", READ_ONLY, table, pe::IMAGE_DIRECTORY_ENTRY_EXPORT)];
    let mut pointers = Vec::new();
    for kind in kinds {
        let mut contents = Plan::default();
        for (id, section) in of_kind(&module, kind) {
            let mut resolved = section.contents.clone();
            for relocation in &section.relocations {
                let field_address = addresses[id] + relocation.offset;
                let to = address_of(&module.symbols[relocation.symbol.0]).wrapping_add_signed(relocation.addend);
                let value = if relocation.kind == RelocationKind::Pointer {
                    pointers.push(field_address);
                    headers::base(target) + to
                } else {
                    to.wrapping_sub(field_address)
                };
                resolved.overwrite(relocation.offset, target.encode(value, relocation.kind.size(target)))?;
            }
            contents.align(section.align)?;
            contents.append(resolved)?;
        }
        let name = coff::name_in_image(coff::section_name(kind)?).to_owned();
        parts.push(DllSection { name, flags: coff::section_flags(kind), contents, directory: None });
    }
    let flags = READ_ONLY | pe::IMAGE_SCN_MEM_DISCARDABLE;
    let table = tables::base_relocations(&pointers, target)?;
    parts.push(DllSection::table(".reloc", flags, table, pe::IMAGE_DIRECTORY_ENTRY_BASERELOC));

    let mut file = Plan::from(headers::encode(&parts, target, abi)?);
    for part in parts {
        file.append(part.contents)?;
        file.align(FILE_ALIGN)?;
    }
    Ok(file)
}

/// Sorted by name, for the loader's binary search.
fn exports(module: &Module) -> Result<Vec<&Symbol>> {
    let mut exports: Vec<_> = module.symbols.iter().filter(|symbol| symbol.scope == Scope::Exported).collect();
    if exports.len() > u16::MAX.into() {
        fail!(Limit, advice: FormatAdvice::PackInstead, "there are {} files; the limit for one DLL is {}", exports.len(), u16::MAX);
    }
    exports.sort_by_key(|symbol| &symbol.name);
    Ok(exports)
}

fn rank(kind: &SectionKind) -> u8 {
    match kind {
        SectionKind::Pointers => 0,
        SectionKind::ReadOnly => 1,
        SectionKind::Writable => 2,
        SectionKind::Anchor => 3,
        SectionKind::Named { .. } => 4,
        SectionKind::Payload => 5,
    }
}

fn of_kind<'a>(module: &'a Module, kind: &'a SectionKind) -> impl Iterator<Item = (usize, &'a Section)> {
    module.sections.iter().enumerate().filter(move |(_, section)| section.kind == *kind)
}

impl DllSection {
    fn table(name: &str, flags: pe::SectionFlags, bytes: Vec<u8>, directory: usize) -> Self {
        Self { name: name.to_owned(), flags, contents: bytes.into(), directory: Some(directory) }
    }
}
