//! ELF: relocation sections of each kind, whichever symbol table they use.

use object::read::elf::{Crel, ElfFile, FileHeader, SectionHeader, Sym, SymbolTable};
use object::{Endianness, Object, SectionIndex, SymbolIndex, elf};

use crate::base::error::Result;
use crate::format::common::inspection::{Inspection, Relocation, kind_name, text};
use crate::io::tables::Tables;
use crate::model::target::R_MIPS_PC32;

impl Inspection {
    pub(crate) fn read_elf<Header: FileHeader<Endian = Endianness>>(&mut self, data: &Tables) -> Result<()> {
        let file = ElfFile::<Header, _>::parse(data)?;
        let header = file.elf_header();
        let endian = file.endian();
        self.read_tables("ELF", &file)?;
        // A position-independent program has the type of a shared library, but an entry point and no soname.
        let is_named =
            || file.elf_dynamic_table().is_ok_and(|table| table.iter().any(|entry| entry.tag == elf::DT_SONAME));
        if header.e_type(endian) == elf::ET_DYN && file.entry() != 0 && !is_named() {
            self.kind = "program";
        }

        let machine = header.e_machine(endian);
        let is_object = header.e_type(endian) == elf::ET_REL;
        let name_of = |r_type: elf::RelocationType| match (machine, r_type) {
            (elf::EM_MIPS, R_MIPS_PC32) => "R_MIPS_PC32".to_owned(),
            _ => kind_name(elf::machine_names(machine).r.name(r_type), r_type.0),
        };
        let kind = |r_type: elf::RelocationType| match r_type.0.to_le_bytes() {
            [steps @ .., _] if machine == elf::EM_MIPS && file.is_64() => {
                steps.map(|step| name_of(elf::RelocationType(step.into()))).join("/")
            }
            _ => name_of(r_type),
        };
        for section in file.elf_section_table().iter() {
            for address in section.relr(endian, data)?.into_iter().flatten() {
                self.add_relocation(Relocation::at(address.into(), "RELR".to_owned()))?;
            }
            let (records, has_addends): (Vec<Crel>, _) = if let Some((table, _)) = section.rel(endian, data)? {
                (table.iter().map(|record| Crel::from_rel(record, endian)).collect(), false)
            } else if let Some((table, _)) = section.rela(endian, data)? {
                (table.iter().map(|record| Crel::from_rela(record, endian, header.is_mips64el(endian))).collect(), true)
            } else if let Some((table, _)) = section.crel(endian, data)? {
                let has_addends = table.is_rela();
                (table.collect::<object::Result<_>>()?, has_addends)
            } else {
                continue;
            };
            let tables = [file.elf_symbol_table(), file.elf_dynamic_symbol_table()];
            let symbols = tables.into_iter().find(|table| table.section() == section.link(endian));
            let place = self.section_name(section.sh_info(endian) as usize).filter(|_| is_object);
            for Crel { r_offset, r_sym, r_type, r_addend } in records {
                let symbol = symbols.and_then(|symbols| self.elf_symbol_name(symbols, endian, r_sym));
                let section = place.clone();
                let addend = has_addends.then_some(r_addend);
                self.add_relocation(Relocation { section, offset: r_offset, kind: kind(r_type), symbol, addend })?;
            }
        }
        self.place_relocations();
        Ok(())
    }

    /// A section's symbol has no name of its own.
    fn elf_symbol_name<'a, Header: FileHeader>(
        &self,
        table: &SymbolTable<'a, Header, &'a Tables>,
        endian: Header::Endian,
        index: u32,
    ) -> Option<String> {
        let index = SymbolIndex(index as usize);
        let symbol = table.symbol(index).ok()?;
        if symbol.st_type() != elf::STT_SECTION {
            return Some(text(table.symbol_name(endian, symbol)));
        }
        let SectionIndex(number) = table.symbol_section(endian, symbol, index).ok()??;
        self.section_name(number)
    }
}
