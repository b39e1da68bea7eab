//! What a program or a shared library gives to the dynamic loader, and takes from it.

use std::path::Path;

use object::read::elf::{ElfFile, FileHeader, ProgramHeader};
use object::{File, Object, elf};

use crate::base::error::Result;
use crate::io::plan::View;
use crate::io::tables::{Tables, with_tables};
use crate::job::container;

/// The symbols of one image.
pub struct Linkage {
    /// The names that it defines for others.
    pub exports: Vec<String>,
    /// The library, where the format names one, and the name of each symbol that it needs.
    pub imports: Vec<(String, String)>,
    /// It is an ELF file that names no dynamic loader.
    pub is_static: bool,
}

impl Linkage {
    /// Reads only the file's tables.
    pub fn of_file(path: &Path) -> Result<Self> {
        Self::of(&container::open_whole(path)?)
    }

    pub(crate) fn of(image: &View) -> Result<Self> {
        let text = |name: &[u8]| String::from_utf8_lossy(name).into_owned();
        let described = |import: object::Import| Some((text(import.library()), text(import.name().name()?)));
        with_tables(image, |tables| {
            let file = File::parse(tables)?;
            Ok(Self {
                exports: file.exports()?.flatten().filter_map(|export| export.name().name().map(text)).collect(),
                imports: file.imports()?.flatten().filter_map(described).collect(),
                is_static: match &file {
                    File::Elf32(file) => is_static(file),
                    File::Elf64(file) => is_static(file),
                    _ => false,
                },
            })
        })
    }
}

fn is_static<'a, Header: FileHeader>(file: &ElfFile<'a, Header, &'a Tables>) -> bool {
    file.elf_program_headers().iter().all(|segment| segment.p_type(file.endian()) != elf::PT_INTERP)
}
