//! What the loader reads: exports and base relocations.

use object::pod::bytes_of;
use object::{LittleEndian as LE, U16, U32, pe};

use super::PAGE;
use crate::base::error::Result;
use crate::base::size::narrow;
use crate::format::pe::object::field;
use crate::model::module::Symbol;
use crate::model::target::Target;

const ADDRESS: &str = "an address in the DLL";

/// The table, which will lie on the page after the headers:
///
/// ```text
/// directory | symbols' addresses | names' addresses | name ordinals | the DLL's name | names
/// ```
pub(super) fn exports(dll: &str, symbols: &[&Symbol], address_of: impl Fn(&Symbol) -> u64) -> Result<Vec<u8>> {
    let count = symbols.len() as u64;
    let addresses_at = PAGE + size_of::<pe::ImageExportDirectory>() as u64;
    let names_at = addresses_at + 4 * count;
    let indices_at = names_at + 4 * count;
    let text_at = indices_at + 2 * count;
    let directory = pe::ImageExportDirectory {
        characteristics: U32::default(),
        time_date_stamp: U32::default(),
        major_version: U16::default(),
        minor_version: U16::default(),
        name: field(text_at, ADDRESS)?,
        base: U32::new(LE, 1),
        number_of_functions: field(count, "the number of exports")?,
        number_of_names: field(count, "the number of exports")?,
        address_of_functions: field(addresses_at, ADDRESS)?,
        address_of_names: field(names_at, ADDRESS)?,
        address_of_name_ordinals: field(indices_at, ADDRESS)?,
    };

    let mut addresses = Vec::new();
    let mut names = Vec::new();
    let mut indices = Vec::new();
    let mut text = format!("{dll}\0");
    for (index, symbol) in symbols.iter().enumerate() {
        addresses.extend(narrow::<u32>(address_of(symbol), ADDRESS)?.to_le_bytes());
        names.extend(narrow::<u32>(text_at + text.len() as u64, ADDRESS)?.to_le_bytes());
        indices.extend(narrow::<u16>(index, "the number of exports")?.to_le_bytes());
        text.extend([&symbol.name, "\0"]);
    }
    Ok([bytes_of(&directory), &addresses, &names, &indices, text.as_bytes()].concat())
}

/// For each page with pointers: its address, the block's size, and each pointer's kind and offset.
/// `pointers` are in order.
pub(super) fn base_relocations(pointers: &[u64], target: &Target) -> Result<Vec<u8>> {
    let kind = if target.is_64 { pe::IMAGE_REL_BASED_DIR64 } else { pe::IMAGE_REL_BASED_HIGHLOW };
    let mut table = Vec::new();
    for page in pointers.chunk_by(|a, b| a / PAGE == b / PAGE) {
        let mut entries: Vec<u16> = page.iter().map(|address| kind.0 << 12 | (address % PAGE) as u16).collect();
        // Blocks are aligned to 4, and the loader skips an entry of zeros.
        entries.resize(entries.len().next_multiple_of(2), 0);
        table.extend(bytes_of(&pe::ImageBaseRelocation {
            virtual_address: field(page[0] / PAGE * PAGE, ADDRESS)?,
            size_of_block: field(size_of::<pe::ImageBaseRelocation>() + 2 * entries.len(), "the size of a block")?,
        }));
        table.extend(entries.into_iter().flat_map(u16::to_le_bytes));
    }
    Ok(table)
}
