//! Import libraries in Microsoft's form, which MinGW's linkers take too.
//!
//! A linker builds a program's import table by sorting sections named `.idata$N`:
//!
//! ```text
//! $2   a descriptor for each DLL       $3   the descriptor of zeros that ends them
//! $4   the names that are wanted       $5   the slots that the loader fills; both end with a zero
//! $6   text
//! ```
//!
//! Each symbol has a short record, from which the linker makes its entries. Three small objects
//! supply the descriptor and the terminating zeros.

use std::mem::offset_of;

use object::pe::ImageImportDescriptor as Descriptor;
use object::pod::bytes_of;
use object::{LittleEndian as LE, U16, U32, pe};

use crate::base::error::{Result, fail};
use crate::base::size::narrow;
use crate::format::archive::{self, Flavour, NewMember};
use crate::format::pe::object::{File, READ_ONLY, SectionNumber, field};
use crate::io::plan::Plan;
use crate::model::module::Module;
use crate::model::target::{Coff, Target};

const LAST_DESCRIPTOR: &str = "__NULL_IMPORT_DESCRIPTOR";
const DESCRIPTOR_SIZE: usize = size_of::<Descriptor>();
const FLAGS: pe::SectionFlags = pe::SectionFlags(READ_ONLY.0 | pe::IMAGE_SCN_MEM_WRITE.0);

/// `dll` is the file name that programs will ask the loader for.
pub(crate) fn library(module: &Module, target: &Target, abi: &Coff, dll: Option<&str>) -> Result<Plan> {
    let Some(dll) = dll.filter(|name| !name.contains(char::is_control)) else {
        fail!(Usage, "Windows does not allow this name for a DLL; choose another");
    };
    // A short import record makes the linker look for the descriptor's symbol, whose object pulls in the other two.
    let stem = dll.rsplit_once('.').map_or(dll, |(stem, _)| stem);
    let descriptor = format!("__IMPORT_DESCRIPTOR_{stem}");
    let last_slot = format!("\x7f{stem}_NULL_THUNK_DATA");

    let member =
        |symbol: &str, contents| NewMember { name: dll.to_owned(), symbols: vec![symbol.to_owned()], contents };
    let word = target.word_size();
    let mut members = vec![
        member(&descriptor, descriptor_object(&descriptor, &last_slot, dll, abi)?),
        member(LAST_DESCRIPTOR, zeros_object(LAST_DESCRIPTOR, &[".idata$3"], DESCRIPTOR_SIZE, 4, abi)?),
        member(&last_slot, zeros_object(&last_slot, &[".idata$5", ".idata$4"], word as usize, word, abi)?),
    ];
    for (hint, symbol) in super::exports(module)?.into_iter().enumerate() {
        let name = format!("{}{}", abi.symbol_prefix, symbol.name);
        members.push(member(&format!("__imp_{name}"), short_record(&name, hint, dll, abi)?));
    }
    archive::of_members(members, Flavour::Gnu)
}

fn descriptor_object(symbol: &str, last_slot: &str, dll: &str, abi: &Coff) -> Result<Plan> {
    let mut file = File::new(abi.machine);
    let descriptor = file.add_section(".idata$2", FLAGS, 4, vec![0; DESCRIPTOR_SIZE].into())?;
    let text = file.add_section(".idata$6", FLAGS, 2, format!("{dll}\0").into_bytes().into())?;
    file.mark_safe()?;
    file.add_symbol(symbol, pe::IMAGE_SYM_CLASS_EXTERNAL, descriptor, 0)?;
    // An undefined section symbol stands for this library's first part of that section.
    for (offset, name, class, section) in [
        (offset_of!(Descriptor, name), ".idata$6", pe::IMAGE_SYM_CLASS_STATIC, text),
        (
            offset_of!(Descriptor, original_first_thunk),
            ".idata$4",
            pe::IMAGE_SYM_CLASS_SECTION,
            SectionNumber::UNDEFINED,
        ),
        (offset_of!(Descriptor, first_thunk), ".idata$5", pe::IMAGE_SYM_CLASS_SECTION, SectionNumber::UNDEFINED),
    ] {
        let to = file.add_symbol(name, class, section, 0)?;
        file.relocate(descriptor, offset as u64, abi.image_relative, to)?;
    }
    for needed in [LAST_DESCRIPTOR, last_slot] {
        file.add_symbol(needed, pe::IMAGE_SYM_CLASS_EXTERNAL, SectionNumber::UNDEFINED, 0)?;
    }
    file.finish()
}

/// `size` zeros in each section, with `symbol` at the first.
fn zeros_object(symbol: &str, sections: &[&str], size: usize, align: u64, abi: &Coff) -> Result<Plan> {
    let mut file = File::new(abi.machine);
    let add = |name: &&str| file.add_section(name, FLAGS, align, vec![0; size].into());
    let sections = sections.iter().map(add).collect::<Result<Vec<_>>>()?;
    file.mark_safe()?;
    file.add_symbol(symbol, pe::IMAGE_SYM_CLASS_EXTERNAL, sections[0], 0)?;
    file.finish()
}

/// The import is by name. `hint` only says where to look first, so another DLL can take this one's place.
fn short_record(symbol: &str, hint: usize, dll: &str, abi: &Coff) -> Result<Plan> {
    let text = format!("{symbol}\0{dll}\0");
    let naming = if abi.symbol_prefix.is_empty() { pe::IMPORT_OBJECT_NAME } else { pe::IMPORT_OBJECT_NAME_NO_PREFIX };
    let kind = pe::IMPORT_OBJECT_DATA.0 | naming.0 << pe::IMPORT_OBJECT_NAME_SHIFT;
    let header = pe::ImportObjectHeader {
        sig1: U16::new(LE, pe::IMAGE_FILE_MACHINE_UNKNOWN),
        sig2: U16::new(LE, pe::IMPORT_OBJECT_HDR_SIG2),
        version: U16::default(),
        machine: U16::new(LE, abi.machine),
        time_date_stamp: U32::default(),
        size_of_data: field(text.len(), "the length of a name")?,
        ordinal_or_hint: U16::new(LE, narrow(hint, "the number of exports")?),
        name_type: U16::new(LE, pe::ImportObjectFlags(kind)),
    };
    Ok([bytes_of(&header), text.as_bytes()].concat().into())
}
