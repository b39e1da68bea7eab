//! Windows resource files, as `rc` writes them. They are the same for every machine.
//!
//! ```text
//! an empty entry      by which tools know the format
//! for each file       sizes of the data and of this header, type, name, language; then the data
//! ```
//!
//! A type or name is `0xffff` and a number, or UTF-16 text and a NUL. Each part is aligned to 4.

use crate::base::error::{Result, fail};
use crate::base::size::{Size, narrow};
use crate::format::common::advice::FormatAdvice;
use crate::io::plan::Plan;
use crate::model::module::Module;
use crate::model::target::NEAR_LIMIT;

/// The type of a Windows resource that holds raw data.
pub(super) const RCDATA: u16 = 10;
/// Marks a type or a name as a number.
pub(super) const NUMBER: u16 = 0xffff;
/// "Movable" and "pure", which `rc` still writes and nothing reads.
const MEMORY_FLAGS: u16 = 0x30;
/// A directory in the linked program counts its names in 16 bits.
const MAX_RESOURCES: usize = u16::MAX as usize;

/// Each section becomes a Windows resource of the same name, in the neutral language.
pub(crate) fn plan(module: Module) -> Result<Plan> {
    if module.sections.iter().any(|section| !section.relocations.is_empty()) {
        fail!(Usage, advice: FormatAdvice::EmbedBareBundle, "a resource file holds plain files only");
    }
    if module.sections.len() > MAX_RESOURCES {
        fail!(Limit, "there are {} files; the limit for resources is {MAX_RESOURCES}", module.sections.len());
    }
    let mut file = start()?;
    for section in module.sections {
        if file.len().saturating_add(section.contents.len()) > NEAR_LIMIT {
            fail!(
                Limit,
                "{} is more than a Windows program can hold; the limit is {:#}",
                section.name,
                Size(NEAR_LIMIT)
            );
        }
        let type_and_name = [vec![NUMBER, RCDATA], resource_name(&section.name), vec![0]].concat();
        append(&mut file, &type_and_name, 0, section.contents)?;
    }
    Ok(file)
}

/// A file with no resources yet.
pub(super) fn start() -> Result<Plan> {
    header(0, &[NUMBER, 0, NUMBER, 0], 0, 0).map(Plan::from)
}

pub(super) fn append(file: &mut Plan, type_and_name: &[u16], language: u16, data: Plan) -> Result<()> {
    file.push(&header(data.len(), type_and_name, language, MEMORY_FLAGS)?)?;
    file.append(data)?;
    file.align(4).map(drop)
}

/// The name as it must be stored. `FindResource` converts its argument to upper case, one UTF-16
/// unit at a time (so `ß` stays), and then compares exactly.
pub(crate) fn resource_name(name: &str) -> Vec<u16> {
    let upper = |c: char| match c.to_uppercase() {
        mut upper if upper.len() == 1 && c.len_utf16() == 1 => upper.next().unwrap_or(c),
        _ => c,
    };
    name.chars().map(upper).collect::<String>().encode_utf16().collect()
}

fn header(len: u64, type_and_name: &[u16], language: u16, flags: u16) -> Result<Vec<u8>> {
    let mut fields = type_and_name.to_vec();
    fields.resize(fields.len().next_multiple_of(2), 0);
    // The data's version, the flags, the language, and two more numbers for tools' own use.
    fields.extend([0, 0, flags, language, 0, 0, 0, 0]);
    let sizes: [u32; 2] = [narrow(len, "the size of a resource")?, narrow(8 + 2 * fields.len(), "a name's length")?];
    Ok(sizes.into_iter().flat_map(u32::to_le_bytes).chain(fields.into_iter().flat_map(u16::to_le_bytes)).collect())
}
