//! Mach-O: an object's relocations, and the rebases and binds that an image leaves to dyld.

use object::macho::{DyldInfoCommand, LinkeditDataCommand};
use object::read::macho::{Fixup, MachHeader, MachOFile, Section};
use object::{Endianness, Object, ObjectSegment, ObjectSymbol, SymbolIndex, macho};

use crate::base::error::{Result, fail};
use crate::base::size::{MIB, Size};
use crate::format::common::inspection::{Inspection, Relocation, kind_name, text};
use crate::io::tables::Tables;

/// Chained fixups lie among the data, so following them means holding their segment.
const MAX_CHAINED_SEGMENT: u64 = 32 * MIB;

type File<'a, 'b, Header> = MachOFile<'a, Header, &'a Tables<'b>>;

impl Inspection {
    pub(crate) fn read_macho<Header: MachHeader<Endian = Endianness>>(&mut self, data: &Tables) -> Result<()> {
        let file = File::<Header>::parse(data)?;
        self.read_tables("Mach-O", &file)?;
        self.read_section_relocations(&file)?;
        let mut commands = file.macho_load_commands()?;
        while let Some(command) = commands.next()? {
            if let Some(info) = command.dyld_info()? {
                self.read_opcodes(&file, info)?;
            } else if let Some(chains) = command.dyld_chained_fixups()? {
                self.read_chains(&file, chains)?;
            }
        }
        self.place_relocations();
        Ok(())
    }

    fn read_section_relocations<Header: MachHeader>(&mut self, file: &File<Header>) -> Result<()> {
        let endian = file.endian();
        let cpu = file.macho_header().cputype(endian);
        let kind = |r_type| kind_name(macho::machine_names(cpu).reloc.name(r_type), r_type.0);
        for (number, section) in (1..).zip(file.sections()) {
            for record in section.macho_section().relocations(endian, file.data())? {
                let relocation = if record.r_scattered(endian, cpu) {
                    let info = record.scattered_info(endian);
                    Relocation::at(info.r_address.into(), kind(info.r_type))
                } else {
                    let info = record.info(endian);
                    let mut relocation = Relocation::at(info.r_address.into(), kind(info.r_type));
                    let index = info.r_symbolnum as usize;
                    if cpu == macho::CPU_TYPE_ARM64 && info.r_type == macho::ARM64_RELOC_ADDEND {
                        relocation.addend = Some(((info.r_symbolnum << 8).cast_signed() >> 8).into());
                    } else if info.r_extern {
                        let symbol = file.symbol_by_index(SymbolIndex(index));
                        relocation.symbol = Some(text(symbol.and_then(|symbol| symbol.name_bytes())));
                    } else {
                        relocation.symbol = self.section_name(index);
                    }
                    relocation
                };
                self.add_relocation(Relocation { section: self.section_name(number), ..relocation })?;
            }
        }
        Ok(())
    }

    fn read_opcodes<H: MachHeader>(&mut self, file: &File<H>, info: &DyldInfoCommand<H::Endian>) -> Result<()> {
        let endian = file.endian();
        let data = file.data();
        let word = if file.is_64() { 8 } else { 4 };
        let starts: Vec<u64> = file.segments().map(|segment| segment.address()).collect();
        let at = |segment: u8, offset: u64, kind: &str| match starts.get(usize::from(segment)) {
            Some(start) => Ok(Relocation::at(start.wrapping_add(offset), kind.to_owned())),
            None => fail!(Damaged, "damaged file: a {kind} names segment {segment}, which is not there"),
        };
        let mut rebases = info.rebases(endian, data, word)?;
        while let Some(rebase) = rebases.next()? {
            self.add_relocation(at(rebase.segment_index, rebase.segment_offset, "rebase")?)?;
        }
        let tables = [
            ("bind", info.binds(endian, data, word)?),
            ("lazy bind", info.lazy_binds(endian, data, word)?),
            ("weak bind", info.weak_binds(endian, data, word)?),
        ];
        for (kind, mut binds) in tables {
            while let Some(bind) = binds.next()? {
                let relocation = at(bind.segment_index, bind.segment_offset, kind)?;
                let symbol = Some(text(Ok(bind.symbol)));
                let addend = Some(bind.addend);
                self.add_relocation(Relocation { symbol, addend, ..relocation })?;
            }
        }
        Ok(())
    }

    fn read_chains<H: MachHeader>(&mut self, file: &File<H>, command: &LinkeditDataCommand<H::Endian>) -> Result<()> {
        let endian = file.endian();
        let table = command.chained_fixups(endian, file.data())?;
        let imports = table.imports(endian)?.collect::<object::Result<Vec<_>>>()?;
        let mut chained = table.segments(endian)?;
        while let Some(chains) = chained.next()? {
            let Some(segment) = file.segments().nth(chains.index() as usize) else {
                fail!(Damaged, "damaged file: it has fixups for a segment that is not there");
            };
            if segment.file_range().1 > MAX_CHAINED_SEGMENT {
                let name = text(segment.name_bytes().map(Option::unwrap_or_default));
                let limit = Size(MAX_CHAINED_SEGMENT);
                self.warnings.push(format!("the fixups of {name} are not listed, as it is larger than {limit}"));
                continue;
            }
            // The load address affects only where a rebase points, which is not listed.
            let mut fixups = chains.fixups(endian, 0, segment.data()?);
            while let Some((offset, fixup)) = fixups.next()? {
                let mut relocation = Relocation::at(segment.address().wrapping_add(offset), "rebase".to_owned());
                if let Fixup::Bind(bind) = fixup {
                    let import = imports.get(bind.ordinal as usize);
                    relocation.kind = "bind".to_owned();
                    relocation.symbol = import.map(|import| text(Ok(import.name)));
                    relocation.addend = import.map(|import| import.addend.wrapping_add(bind.addend.into()));
                }
                self.add_relocation(relocation)?;
            }
        }
        Ok(())
    }
}
