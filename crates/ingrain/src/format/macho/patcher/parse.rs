//! The header and load commands of a linked file.

use std::borrow::Cow;
use std::ops::Range;

use object::read::macho::{MachHeader as _, Segment as _};
use object::write::macho::{MachHeader, SectionHeader, SegmentCommand};
use object::{Endianness, LittleEndian as LE, Pod, macho, pod};

use crate::base::endian::{decode, encode};
use crate::base::error::{Result, fail};
use crate::base::size::{MIB, narrow};
use crate::format::macho::object::{Name, page_size};
use crate::io::plan::View;

pub(super) const HEADER_SIZE: u64 = size_of::<macho::MachHeader64<LE>>() as u64;
/// Far more than dyld loads.
const MAX_COMMANDS_SIZE: u64 = 4 * MIB;

/// Prefixes of the segment names that toolchains and ingrain use.
const RESERVED_SEGMENTS: &[&str] = &[
    "__AUTH",
    "__CTF",
    "__DATA",
    "__DWARF",
    "__IMPORT",
    "__INGRAIN",
    "__LINKEDIT",
    "__LLVM",
    "__OBJC",
    "__PAGEZERO",
    "__RESTRICT",
    "__TEXT",
    "__UNICODE",
    "__UNIXSTACK",
];

/// A parsed file. Its segments and sections lie within the file, and no address overflows.
pub(crate) struct Binary {
    pub(super) file: View,
    pub(super) header: MachHeader,
    /// Every load command, including those that `segments` was parsed from.
    pub(super) commands: Vec<Command>,
    pub(super) segments: Vec<Segment>,
}

#[derive(Clone)]
pub(super) struct Command {
    pub kind: macho::LoadCommandType,
    pub bytes: Vec<u8>,
}

/// The position of a field in a load command, and its width.
pub(super) type Field = (usize, usize);

#[derive(Clone)]
pub(super) struct Segment {
    pub header: SegmentCommand,
    pub sections: Vec<SectionHeader>,
}

impl Binary {
    /// `file` starts with a Mach-O magic number, of any width and byte order.
    pub fn parse(file: &View) -> Result<Self> {
        let start = file.read(0, HEADER_SIZE)?;
        let Ok(header) = macho::MachHeader64::<LE>::parse(&start[..], 0).and_then(|it| it.endian().and(Ok(it))) else {
            fail!(Unsupported, "only 64-bit little-endian Mach-O is handled; `lipo -remove` drops other slices");
        };
        let commands_size = u64::from(header.sizeofcmds(LE));
        if commands_size > MAX_COMMANDS_SIZE {
            fail!(Damaged, "damaged file: it claims {commands_size} bytes of load commands");
        }
        let bytes = file.read(0, HEADER_SIZE + commands_size)?;
        let mut commands = Vec::new();
        let mut segments = Vec::new();
        let mut raw_commands = header.load_commands(LE, &bytes[..], 0)?;
        while let Some(command) = raw_commands.next()? {
            if let Some((segment, rest)) = command.segment_64()? {
                let sections = segment.sections(LE, rest)?.iter().map(|it| SectionHeader::from_raw(LE, it)).collect();
                segments.push(Segment { header: SegmentCommand::from_raw(LE, segment), sections });
            }
            commands.push(Command { kind: command.cmd(), bytes: command.raw_data().to_vec() });
        }
        let binary = Self { file: file.clone(), header: MachHeader::from_raw(LE, header), commands, segments };
        binary.check_bounds()?;
        if binary
            .find::<macho::EncryptionInfoCommand64<LE>>(macho::LC_ENCRYPTION_INFO_64)?
            .is_some_and(|info| info.cryptid.get(LE) != 0)
        {
            fail!(Unsupported, "is encrypted by the App Store; use the program as it was linked");
        }
        Ok(binary)
    }

    fn check_bounds(&self) -> Result<()> {
        let fits = |start: u64, len: u64, limit: u64| start.checked_add(len).is_some_and(|end| end <= limit);
        for Segment { header, sections } in &self.segments {
            let is_sound = |section: &SectionHeader| {
                fits(section.addr, section.size, u64::MAX)
                    && (!has_bytes(section) || fits(section.offset.into(), section.size, self.file.len()))
            };
            if !fits(header.fileoff, header.filesize, self.file.len())
                || !fits(header.vmaddr, header.vmsize.max(header.filesize), u64::MAX)
                || !sections.iter().all(is_sound)
            {
                fail!(Damaged, "damaged or cut short: the segment {} lies outside the file", text(&header.segname));
            }
        }
        Ok(())
    }

    pub(super) fn page_size(&self) -> u64 {
        page_size(self.header.cputype)
    }

    /// The fixed part of the first command of this kind.
    pub(super) fn find<T: Pod>(&self, kind: macho::LoadCommandType) -> Result<Option<&T>> {
        let Some(command) = self.commands.iter().find(|command| command.kind == kind) else { return Ok(None) };
        match pod::from_bytes(&command.bytes) {
            Ok((fields, _)) => Ok(Some(fields)),
            Err(()) => fail!(Damaged, "damaged file: the load command {:#x} is cut short", kind.0),
        }
    }

    /// Where the table lies that a `linkedit_data_command` of this kind points to.
    pub(super) fn table(&self, kind: macho::LoadCommandType) -> Result<Option<Range<u64>>> {
        Ok(self.find::<macho::LinkeditDataCommand<LE>>(kind)?.map(|command| {
            let start = u64::from(command.dataoff.get(LE));
            start..start + u64::from(command.datasize.get(LE))
        }))
    }

    /// Where the symbols lie. Empty if there are none.
    pub(super) fn symbols(&self) -> Result<Range<u64>> {
        Ok(self.find::<macho::SymtabCommand<LE>>(macho::LC_SYMTAB)?.map_or(0..0, |command| {
            let start = u64::from(command.symoff.get(LE));
            start..start + u64::from(command.nsyms.get(LE)) * size_of::<macho::Nlist64<LE>>() as u64
        }))
    }

    pub(super) fn segment_named(&self, name: Name) -> Option<usize> {
        self.segments.iter().position(|segment| segment.header.segname == name)
    }

    pub(super) fn section_headers(&self) -> impl Iterator<Item = &SectionHeader> {
        self.segments.iter().flat_map(|segment| &segment.sections)
    }

    /// The offset of the `len` bytes at `address`, if the file holds them.
    pub(super) fn offset_of(&self, address: u64, len: u64) -> Option<u64> {
        self.segments.iter().find_map(|Segment { header, .. }| {
            let within = address.checked_sub(header.vmaddr)?;
            (header.vmsize > 0 && within.checked_add(len)? <= header.filesize).then(|| header.fileoff + within)
        })
    }
}

impl Command {
    pub fn get(&self, (at, width): Field) -> Result<u64> {
        match self.bytes.get(at..at + width) {
            Some(field) => Ok(decode(Endianness::Little, field)),
            None => fail!(Damaged, "damaged file: the load command {:#x} is cut short", self.kind.0),
        }
    }

    pub fn set(&mut self, field @ (at, width): Field, value: u64) -> Result<()> {
        self.get(field)?;
        if width == size_of::<u32>() {
            narrow::<u32>(value, "an offset in the file")?;
        }
        self.bytes[at..at + width].copy_from_slice(&encode(Endianness::Little, value, width as u64));
        Ok(())
    }
}

impl Segment {
    pub fn name(&self) -> Cow<'_, str> {
        text(&self.header.segname)
    }

    pub fn offsets(&self) -> Range<u64> {
        self.header.fileoff..self.header.fileoff + self.header.filesize
    }

    pub fn addresses(&self) -> Range<u64> {
        self.header.vmaddr..self.header.vmaddr + self.header.vmsize
    }

    /// Whether its name was the user's choice, and it holds no code.
    pub fn is_custom(&self) -> bool {
        !is_reserved(&self.name()) && self.header.initprot.0 & macho::VM_PROT_EXECUTE.0 == 0
    }

    /// Whether this is the named segment, with the named section and no other.
    pub fn is_only(&self, names: (Name, Name)) -> bool {
        matches!(&self.sections[..], [section] if (self.header.segname, section.sectname) == names)
    }

    pub fn make_read_only(&mut self) {
        self.header.initprot = macho::VM_PROT_READ;
        self.header.maxprot = macho::VM_PROT_READ;
    }
}

/// The numbers by which symbols refer to the sections of one segment. They count from 1, across all segments.
pub(super) fn section_numbers(segments: &[Segment], index: usize) -> Range<usize> {
    let first = 1 + segments[..index].iter().map(|segment| segment.sections.len()).sum::<usize>();
    first..first + segments[index].sections.len()
}

pub(super) fn is_reserved(segment: &str) -> bool {
    RESERVED_SEGMENTS.iter().any(|prefix| segment.starts_with(prefix))
}

/// Whether the file holds the section's contents. A dSYM file keeps only the headers, with an offset of 0.
pub(super) fn has_bytes(section: &SectionHeader) -> bool {
    let is_zero_fill =
        matches!(section.flags.typ(), macho::S_ZEROFILL | macho::S_GB_ZEROFILL | macho::S_THREAD_LOCAL_ZEROFILL);
    !is_zero_fill && section.offset != 0
}

pub(super) fn offsets(section: &SectionHeader) -> Range<u64> {
    section.offset.into()..u64::from(section.offset) + section.size
}

pub(super) fn text(name: &Name) -> Cow<'_, str> {
    String::from_utf8_lossy(&name[..name.iter().position(|&byte| byte == 0).unwrap_or(name.len())])
}
