//! A tree of new resources, as a file for a linker: a `.res` file, or a COFF object.
//!
//! ```text
//! for MinGW, as windres writes it    .rsrc       tables, then data
//! for MSVC, as cvtres writes it      .rsrc$01    tables
//!                                    .rsrc$02    data, with a symbol for each resource
//! ```
//!
//! GNU ld merges the trees of several objects, such as MinGW's default manifest, only in the first form.

use object::{LittleEndian as LE, pe};

use super::write::Rebuilt;
use super::{Key, Tree};
use crate::base::error::{Result, fail};
use crate::base::size::narrow;
use crate::format::pe::object::{File, READ_ONLY};
use crate::format::pe::res;
use crate::io::plan::{Plan, View};
use crate::model::target::Coff;

/// As windres and cvtres align their sections.
const ALIGN: u64 = 4;

impl Tree {
    pub fn to_res(&self) -> Result<Plan> {
        let mut file = res::start()?;
        for ([kind, name, language], leaf) in self.leaves() {
            let type_and_name = [res::NUMBER, number(kind)?, res::NUMBER, number(name)?];
            res::append(&mut file, &type_and_name, number(language)?, leaf.data(&View::default())?)?;
        }
        Ok(file)
    }

    pub fn to_object(&self, abi: &Coff) -> Result<Plan> {
        let mut rebuilt = self.rebuild(&View::default())?;
        rebuilt.contents.align(ALIGN)?;
        let mut file = File::new(abi.machine);
        file.mark_safe()?;
        if abi.gnu {
            add_as_windres(&mut file, rebuilt, abi)?;
        } else {
            add_as_cvtres(&mut file, rebuilt, abi)?;
        }
        file.finish()
    }
}

fn number(key: &Key) -> Result<u16> {
    match key {
        Key::Number(number) => narrow(*number, "the number of a resource"),
        Key::Name(_) => fail!(Unsupported, "the resource '{key}' has no number"),
    }
}

/// For each resource: the offset of the field that holds its address, and that of its data.
fn addresses(rebuilt: &Rebuilt) -> Vec<(u64, u64)> {
    let fields = (rebuilt.entries_offset..).step_by(size_of::<pe::ImageResourceDataEntry>());
    fields.zip(rebuilt.entries.iter().map(|entry| entry.offset_to_data.get(LE).into())).collect()
}

fn add_as_windres(file: &mut File, rebuilt: Rebuilt, abi: &Coff) -> Result<()> {
    let addresses = addresses(&rebuilt);
    let section = file.add_section(".rsrc", READ_ONLY, ALIGN, rebuilt.at(0)?)?;
    let start = file.add_section_symbol(".rsrc", section, addresses.len())?;
    addresses.into_iter().try_for_each(|(field, _)| file.relocate(section, field, abi.image_relative, start))
}

fn add_as_cvtres(file: &mut File, mut rebuilt: Rebuilt, abi: &Coff) -> Result<()> {
    let addresses = addresses(&rebuilt);
    rebuilt.entries.iter_mut().for_each(|entry| entry.offset_to_data.set(LE, 0));
    let contents = rebuilt.at(0)?;
    let split = addresses.first().map_or(contents.len(), |(_, data)| *data);

    let tables = file.add_section(".rsrc$01", READ_ONLY, ALIGN, contents.slice(0, split)?)?;
    let data = file.add_section(".rsrc$02", READ_ONLY, ALIGN, contents.slice(split, contents.len() - split)?)?;
    file.add_section_symbol(".rsrc$01", tables, addresses.len())?;
    file.add_section_symbol(".rsrc$02", data, 0)?;
    for (field, offset) in addresses {
        let offset = offset - split;
        let symbol = file.add_symbol(&format!("$R{offset:06X}"), pe::IMAGE_SYM_CLASS_STATIC, data, offset)?;
        file.relocate(tables, field, abi.image_relative, symbol)?;
    }
    Ok(())
}
