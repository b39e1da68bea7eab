//! Checks an image's headers against the rules of the Windows loader.

use object::pe;

use super::headers::{Headers, wide};
use crate::base::error::{Result, fail};
use crate::base::size::align_up;

pub(super) fn check(headers: &Headers) -> Result<()> {
    let section_align = wide(headers.optional.section_alignment);
    let file_align = wide(headers.optional.file_alignment);
    if !section_align.is_power_of_two() || !file_align.is_power_of_two() {
        fail!(Damaged, "its alignments are not powers of two");
    }
    let mut offset = wide(headers.optional.size_of_headers);
    if headers.table_end(headers.sections.len()) > offset {
        fail!(Damaged, "the section table runs past the headers");
    }
    let mut address = align_up(offset, section_align)?;
    for section in &headers.sections {
        if section.address != address {
            fail!(Damaged, "the section '{}' does not start where the one before it ends", section.name);
        }
        address = align_up(address + section.size, section_align)?;
        if section.file_size == 0 {
            continue;
        }
        if section.offset < offset || !section.offset.is_multiple_of(file_align) {
            fail!(Damaged, "the section '{}' lies over another in the file, or is not aligned", section.name);
        }
        offset = section.offset + section.file_size;
    }
    if align_up(wide(headers.optional.size_of_image), section_align)? != address {
        fail!(Damaged, "the size of the image is not that of its sections");
    }
    for index in (0..headers.directories.len()).filter(|&index| index != pe::IMAGE_DIRECTORY_ENTRY_SECURITY) {
        if headers.directory(index).is_some_and(|span| span.end > address) {
            fail!(Damaged, "data directory {index} lies outside the image");
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use object::{LittleEndian as LE, U32};

    use super::*;

    fn linked(name: &str) -> Headers {
        let path = format!("{}/../ingrain-cli/tests/fixtures/patchers/{name}", env!("CARGO_MANIFEST_DIR"));
        Headers::read(&std::fs::read(path).unwrap().into()).unwrap().unwrap()
    }

    #[test]
    fn a_linkers_headers_pass_and_each_fault_is_seen() {
        let faults: [fn(&mut Headers); 5] = [
            |headers| headers.sections[1].size += 0x1000,
            |headers| headers.sections[1].file_size += 0x200,
            |headers| headers.optional.size_of_headers = U32::new(LE, 0x100),
            |headers| headers.optional.size_of_image = U32::new(LE, 0x1000),
            |headers| headers.directories[pe::IMAGE_DIRECTORY_ENTRY_IMPORT].size = U32::new(LE, 1 << 20),
        ];
        for name in ["gnu-x86_64.exe", "lld-i686.exe"] {
            check(&linked(name)).unwrap();
            for (number, fault) in faults.iter().enumerate() {
                let mut headers = linked(name);
                fault(&mut headers);
                assert!(check(&headers).is_err(), "{name}: fault {number}");
            }
        }
    }
}
