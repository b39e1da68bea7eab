//! Reads a PE or Mach-O program as its loader would map it, with the `object` crate and none of our code.

use std::collections::BTreeMap;

use object::read::pe::{ImageNtHeaders, PeFile, ResourceNameOrId};
use object::{File, LittleEndian as LE, Object, ObjectSection, ObjectSegment, SectionKind, macho};
use sha2::{Digest, Sha256};

/// All that a change must keep, or set.
#[derive(PartialEq)]
pub struct Program {
    /// Updatable resources and injected data, by name.
    pub data: BTreeMap<String, Vec<u8>>,
    pub fuse_is_flipped: bool,
    /// By address.
    code: BTreeMap<u64, Vec<u8>>,
    entry: u64,
    /// The PE base relocations: each page, with the number of its pointers.
    relocations: Vec<(u32, usize)>,
    is_signed: bool,
}

pub fn find(bytes: &[u8], part: &[u8]) -> Option<usize> {
    bytes.windows(part.len()).position(|window| window == part)
}

impl Program {
    pub fn read(bytes: &[u8]) -> Self {
        let file = File::parse(bytes).unwrap();
        let segments: Vec<_> = file.segments().filter(|segment| segment.file_range().1 > 0).collect();
        for [first, second] in segments.array_windows() {
            assert!(first.address() + first.size() <= second.address(), "segments overlap in memory");
            assert!(
                first.file_range().0 + first.file_range().1 <= second.file_range().0,
                "segments overlap in the file"
            );
        }
        let code = file.sections().filter(|section| section.kind() == SectionKind::Text);
        let mut program = Self {
            data: payloads(&file),
            fuse_is_flipped: find(bytes, b"df1996b2:1").is_some(),
            code: code.map(|section| (section.address(), section.data().unwrap().to_vec())).collect(),
            entry: file.entry(),
            relocations: Vec::new(),
            is_signed: false,
        };
        match &file {
            File::Pe32(image) => program.read_pe(image),
            File::Pe64(image) => program.read_pe(image),
            File::MachO64(image) => program.read_macho(image, bytes),
            _ => panic!("neither PE nor Mach-O"),
        }
        program
    }

    fn read_pe(&mut self, image: &PeFile<impl ImageNtHeaders>) {
        let (bytes, sections, directories) = (image.data(), image.section_table(), image.data_directories());
        let mut blocks = directories.relocation_blocks(bytes, &sections).unwrap().unwrap();
        while let Some(block) = blocks.next().unwrap() {
            self.relocations.push((block.virtual_address(), block.count()));
        }
        let Some(tree) = directories.resource_directory(bytes, &sections).unwrap() else { return };
        for kind in tree.root().unwrap().entries {
            for named in kind.data(tree).unwrap().table().unwrap().entries {
                let ResourceNameOrId::Name(name) = named.name_or_id() else { panic!("a numbered resource") };
                let language = &named.data(tree).unwrap().table().unwrap().entries[0];
                let entry = language.data(tree).unwrap().data().unwrap();
                let contents = sections.pe_data_at(bytes, entry.offset_to_data.get(LE)).unwrap();
                self.data.insert(name.to_string_lossy(tree).unwrap(), contents[..entry.size.get(LE) as usize].to_vec());
            }
        }
    }

    fn read_macho(&mut self, image: &object::read::macho::MachOFile64<object::Endianness>, bytes: &[u8]) {
        for section in image.sections().filter(|section| section.segment_name() == Ok(Some("__POSTJECT"))) {
            self.data.insert(section.name().unwrap()[2..].to_owned(), section.data().unwrap().to_vec());
        }
        let mut commands = image.macho_load_commands().unwrap();
        while let Some(command) = commands.next().unwrap() {
            if command.cmd() == macho::LC_CODE_SIGNATURE {
                let offset = command.data::<macho::LinkeditDataCommand<_>>().unwrap().dataoff.get(image.endian());
                let (code, signature) = bytes.split_at(offset as usize);
                let hashes: Vec<u8> = code.chunks(4096).flat_map(Sha256::digest).collect();
                assert!(find(signature, &hashes).is_some(), "the signature has stale hashes");
                self.is_signed = true;
            }
        }
    }
}

/// Follows each anchor by address, as docs/format.md says.
fn payloads(file: &File) -> BTreeMap<String, Vec<u8>> {
    let mut payloads = BTreeMap::new();
    for section in file.sections() {
        let bytes = section.data().unwrap();
        for at in (0..bytes.len()).step_by(8).filter(|&at| bytes[at..].starts_with(b"\x89ingrain")) {
            // Every distance and size here fits in the lower half of its field.
            let field = |offset: usize| i64::from(i32::from_le_bytes(*bytes[at + offset..].first_chunk().unwrap()));
            let address = (section.address() + at as u64).wrapping_add_signed(field(12) + field(16));
            let mapped = file.segments().find_map(|segment| segment.data_range(address, field(24) as u64).unwrap());
            let name = std::ffi::CStr::from_bytes_until_nul(&bytes[at + 96..]).unwrap();
            payloads.insert(name.to_str().unwrap().to_owned(), mapped.unwrap().to_vec());
        }
    }
    payloads
}
