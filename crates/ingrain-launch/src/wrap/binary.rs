//! What a program or library asks of the loader. Only its headers and tables are read.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use ingrain::toolkit::Cannot;
use ingrain::{Result, fail};
use memchr::memmem;
use object::read::elf::{Dyn, FileHeader, ProgramHeader};
use object::read::pe::{ImageNtHeaders, PeFile};
use object::{Endianness, FileKind, LittleEndian as LE, ReadCache, ReadRef, elf, pe};

pub enum Binary {
    Elf(Elf),
    Pe(Pe),
    MachO,
    Other,
}

#[derive(Clone, Default)]
pub struct Elf {
    /// The class, byte order and machine. The loader passes over a library in which they differ.
    pub machine: (bool, bool, u16),
    pub interpreter: Option<String>,
    pub needs: Vec<String>,
    pub rpath: Option<String>,
    pub runpath: Option<String>,
    pub is_library: bool,
    /// It takes some of its symbols from another library, by `DT_FILTER` or `DT_AUXILIARY`.
    pub is_filter: bool,
    pub is_go: bool,
    pub is_for_linux: bool,
    /// The names of its symbols and their versions, with a NUL after each.
    names: Vec<u8>,
}

pub struct Pe {
    pub machine: u16,
    /// The DLLs that it needs, including delay-loaded ones.
    pub imports: Vec<String>,
    pub is_library: bool,
}

impl Binary {
    pub fn read(path: &Path) -> Result<Self> {
        match Self::parse(&ReadCache::new(File::open(path).cannot("read", path)?)) {
            Some(binary) => Ok(binary),
            None => fail!(Damaged, "{}: damaged file: its headers lead outside it", path.display()),
        }
    }

    /// For an input, which may be any file that only starts as a program does, or a stream that can be read only once.
    pub fn read_if_sound(path: &Path) -> Self {
        path.is_file().then(|| Self::read(path).ok()).flatten().unwrap_or(Self::Other)
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self::parse(&ReadCache::new(Cursor::new(bytes))).unwrap_or(Self::Other)
    }

    pub fn into_elf(self) -> Option<Elf> {
        if let Self::Elf(elf) = self { Some(elf) } else { None }
    }

    fn parse<'a>(data: impl ReadRef<'a>) -> Option<Self> {
        Some(match FileKind::parse(data) {
            Ok(FileKind::Elf32) => Elf::parse::<elf::FileHeader32<Endianness>>(data)?,
            Ok(FileKind::Elf64) => Elf::parse::<elf::FileHeader64<Endianness>>(data)?,
            Ok(FileKind::Pe32) => Self::Pe(Pe::parse::<pe::ImageNtHeaders32>(data).ok()?),
            Ok(FileKind::Pe64) => Self::Pe(Pe::parse::<pe::ImageNtHeaders64>(data).ok()?),
            Ok(FileKind::MachO32 | FileKind::MachO64 | FileKind::MachOFat32 | FileKind::MachOFat64) => Self::MachO,
            _ => Self::Other,
        })
    }
}

impl Elf {
    /// Reads what the loader reads, so section headers may be missing.
    fn parse<'a, Header: FileHeader<Endian = Endianness>>(data: impl ReadRef<'a>) -> Option<Binary> {
        let header = Header::parse(data).ok()?;
        let endian = header.endian().ok()?;
        if ![elf::ET_EXEC, elf::ET_DYN].contains(&header.e_type(endian)) {
            return Some(Binary::Other);
        }
        let segments = header.program_headers(endian, data).ok()?;
        let loads = || segments.iter().filter(|segment| segment.p_type(endian) == elf::PT_LOAD);
        let size = data.len().ok()?;
        loads()
            .map(|load| load.file_range(endian))
            .try_for_each(|(at, len)| size.checked_sub(at)?.checked_sub(len).map(drop))?;

        let dynamic = segments.iter().find_map(|segment| segment.dynamic(endian, data).transpose());
        let entries = dynamic.transpose().ok()?.unwrap_or_default();
        let entries = entries.iter().take_while(|entry| entry.tag(endian) != elf::DT_NULL);
        let values = |tag| entries.clone().filter(move |entry| entry.tag(endian) == tag).map(|entry| entry.val(endian));
        let names = match (values(elf::DT_STRTAB).next(), values(elf::DT_STRSZ).next()) {
            (Some(address), Some(len)) => {
                let offset = loads().find_map(|load| {
                    let within = address.checked_sub(load.p_vaddr(endian).into())?;
                    let (start, len) = load.file_range(endian);
                    (within < len).then(|| start + within)
                });
                data.read_bytes_at(offset?, len).ok()?
            }
            _ => &[],
        };
        let texts = |tag| values(tag).filter_map(|at| Some(text(names.get(usize::try_from(at).ok()?..)?)));
        let interpreter = segments.iter().find_map(|segment| segment.interpreter(endian, data).ok()?).map(text);
        let is_pie = values(elf::DT_FLAGS_1).any(|flags| flags & 0x0800_0000 != 0);
        // Older linkers do not mark a static PIE, which has an entry point, no needs and no name.
        let has_entry = header.e_entry(endian).into() != 0;
        let is_linked_to = !has_entry || values(elf::DT_NEEDED).chain(values(elf::DT_SONAME)).next().is_some();
        let sections = header.sections(endian, data).unwrap_or_default();
        let has_section = |name: &str| sections.section_by_name(endian, name.as_bytes()).is_some();
        Some(Binary::Elf(Self {
            machine: (header.is_type_64(), header.is_big_endian(), header.e_machine(endian).0),
            is_library: header.e_type(endian) == elf::ET_DYN && interpreter.is_none() && !is_pie && is_linked_to,
            interpreter,
            needs: texts(elf::DT_NEEDED).collect(),
            rpath: texts(elf::DT_RPATH).next(),
            runpath: texts(elf::DT_RUNPATH).next(),
            is_filter: values(elf::DT_FILTER).chain(values(elf::DT_AUXILIARY)).next().is_some(),
            is_go: [".go.buildinfo", ".note.go.buildid", ".gopclntab"].into_iter().any(has_section),
            is_for_linux: [elf::ELFOSABI_SYSV, elf::ELFOSABI_GNU].contains(&header.e_ident().os_abi),
            names: names.to_vec(),
        }))
    }

    /// Whether it may use or define one of these symbols. Linkers store a name inside a longer one that ends with it.
    pub fn names_any(&self, symbols: &[&str]) -> bool {
        symbols.iter().any(|symbol| memmem::find(&self.names, format!("{symbol}\0").as_bytes()).is_some())
    }

    /// The rest of each name that starts with `prefix`.
    pub fn names_after<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = String> + 'a {
        self.names.split(|&byte| byte == 0).filter_map(|name| name.strip_prefix(prefix.as_bytes())).map(text)
    }
}

impl Pe {
    fn parse<'a, Headers: ImageNtHeaders>(data: impl ReadRef<'a>) -> object::Result<Self> {
        let file = PeFile::<Headers, _>::parse(data)?;
        let mut imports = Vec::new();
        if let Some(table) = file.import_table()? {
            let mut descriptors = table.descriptors()?;
            while let Some(descriptor) = descriptors.next()? {
                imports.push(text(table.name(descriptor.name.get(LE))?));
            }
        }
        if let Some(table) = file.delay_load_import_table()? {
            let mut descriptors = table.descriptors()?;
            while let Some(descriptor) = descriptors.next()? {
                imports.extend(table.name(descriptor.dll_name_rva.get(LE)).ok().map(text));
            }
        }
        let header = file.nt_headers().file_header();
        let is_library = header.characteristics.get(LE).contains(pe::IMAGE_FILE_DLL);
        Ok(Self { machine: header.machine.get(LE).0, imports, is_library })
    }
}

/// The text up to a NUL.
pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

/// Each short line of text in the file that holds `mark`.
pub fn texts_with(path: &Path, mark: &str) -> Result<Vec<String>> {
    const CHUNK: u64 = 1 << 20;
    const LONGEST: usize = 512;
    let mut file = File::open(path).cannot("read", path)?;
    let (mut window, mut found) = (Vec::new(), Vec::new());
    while file.by_ref().take(CHUNK).read_to_end(&mut window).cannot("read", path)? > 0 {
        for at in memmem::find_iter(&window, mark) {
            let start = window[..at].iter().rev().take(LONGEST).position(u8::is_ascii_control);
            let end = window[at..].iter().take(LONGEST).position(u8::is_ascii_control);
            found.extend(start.zip(end).map(|(before, after)| text(&window[at - before..at + after])));
        }
        // A text may cross the end of a chunk.
        window.drain(..window.len().saturating_sub(2 * LONGEST));
    }
    Ok(found)
}
