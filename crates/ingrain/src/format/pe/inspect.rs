//! COFF objects, the short members of import libraries, and PE images.

use object::read::coff::{CoffFile, CoffHeader, ImportFile};
use object::read::pe::{ExportTable, ImageNtHeaders, PeFile, RelocationBlockIterator};
use object::{LittleEndian as LE, Object, ObjectSymbol, ReadRef, pe};

use crate::base::error::{ErrorKind, Result};
use crate::format::common::inspection::{Inspection, Relocation, Symbol, kind_name, text};
use crate::io::tables::Tables;

impl Inspection {
    pub(crate) fn read_coff<Header: CoffHeader>(&mut self, data: &Tables) -> Result<()> {
        let file = CoffFile::<_, Header>::parse(data)?;
        self.read_tables("COFF", &file)?;
        let names = pe::machine_names(file.coff_header().machine()).rel;
        for (index, section) in file.coff_section_table().enumerate() {
            for record in section.coff_relocations(data)? {
                let typ = record.typ.get(LE);
                let kind = kind_name(names.name(typ).map(|(_, name)| name), typ.0);
                let symbol = file.symbol_by_index(record.symbol()).ok().map(|symbol| text(symbol.name_bytes()));
                let relocation = Relocation::at(record.virtual_address.get(LE).into(), kind);
                self.add_relocation(Relocation { section: self.section_name(index.0), symbol, ..relocation })?;
            }
        }
        Ok(())
    }

    pub(crate) fn read_import(&mut self, data: &Tables) -> Result<()> {
        self.format = "COFF";
        self.kind = "import";
        let name = text(Ok(ImportFile::parse(data)?.symbol()));
        self.symbols.push(Symbol { name, scope: "global", section: None, value: 0, size: 0 });
        Ok(())
    }

    pub(crate) fn read_pe<Headers: ImageNtHeaders>(&mut self, data: &Tables) -> Result<()> {
        let file = PeFile::<Headers, _>::parse(data)?;
        self.read_tables("PE", &file)?;
        let base = file.relative_address_base();
        // The `object` crate's accessors for a directory read all of its section, which may hold gigabytes.
        let directory = |entry: usize| -> Result<_> {
            let Some(directory) = file.data_directory(entry) else { return Ok(None) };
            let (offset, size) = directory.file_range(&file.section_table())?;
            let bytes = data.read_bytes_at(offset.into(), size.into());
            let bytes =
                bytes.map_err(|()| ErrorKind::Damaged.because("damaged or cut short: a directory is missing"))?;
            Ok(Some((bytes, directory.virtual_address.get(LE))))
        };

        if let Some((bytes, address)) = directory(pe::IMAGE_DIRECTORY_ENTRY_EXPORT)?.filter(|_| self.symbols.is_empty())
        {
            let table = ExportTable::parse(bytes, address)?;
            for (pointer, index) in table.name_iter() {
                let value = base.wrapping_add(table.address_by_index(index)?.into());
                let around = self.sections.iter().find(|section| value.wrapping_sub(section.address) < section.size);
                let name = text(table.name_from_pointer(pointer));
                let section = around.map(|found| found.name.clone());
                self.symbols.push(Symbol { name, scope: "global", section, value, size: 0 });
            }
        }

        let names = pe::machine_names(file.nt_headers().file_header().machine.get(LE)).rel_based;
        let blocks = directory(pe::IMAGE_DIRECTORY_ENTRY_BASERELOC)?.map_or(&[][..], |(bytes, _)| bytes);
        for block in RelocationBlockIterator::new(blocks) {
            for record in block? {
                let kind = kind_name(names.name(record.typ), record.typ.0);
                self.add_relocation(Relocation::at(base.wrapping_add(record.virtual_address.into()), kind))?;
            }
        }
        self.place_relocations();
        Ok(())
    }
}
