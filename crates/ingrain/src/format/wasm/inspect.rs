//! Wasm: an object's symbol table and relocations, or a module's imports and exports.

use std::collections::HashMap;

use crate::base::error::{Result, fail};
use crate::format::common::inspection::{Inspection, Relocation, Section, Symbol};
use crate::format::wasm::file::{self, File, IMPORT_SECTIONS, Import, SECTION_SYMBOL, SYMBOL_UNDEFINED};
use crate::format::wasm::object::{CUSTOM_SECTION, DATA_SYMBOL, IMPORT_SECTION, SYMBOL_HIDDEN, SYMBOL_LOCAL};
use crate::io::plan::View;

const EXPORT_SECTION: u8 = 7;
const SYMBOL_WEAK: u64 = 0x1;
const TYPE_INDEX_LEB: u8 = 6;

/// By number, without `R_WASM_`.
const RELOCATIONS: &str = "FUNCTION_INDEX_LEB TABLE_INDEX_SLEB TABLE_INDEX_I32 MEMORY_ADDR_LEB MEMORY_ADDR_SLEB \
    MEMORY_ADDR_I32 TYPE_INDEX_LEB GLOBAL_INDEX_LEB FUNCTION_OFFSET_I32 SECTION_OFFSET_I32 TAG_INDEX_LEB \
    MEMORY_ADDR_REL_SLEB TABLE_INDEX_REL_SLEB GLOBAL_INDEX_I32 MEMORY_ADDR_LEB64 MEMORY_ADDR_SLEB64 MEMORY_ADDR_I64 \
    MEMORY_ADDR_REL_SLEB64 TABLE_INDEX_SLEB64 TABLE_INDEX_I64 TABLE_NUMBER_LEB MEMORY_ADDR_TLS_SLEB \
    FUNCTION_OFFSET_I64 MEMORY_ADDR_LOCREL_I32 TABLE_INDEX_REL_SLEB64 MEMORY_ADDR_TLS_SLEB64 FUNCTION_INDEX_I32";

/// As [`IMPORT_SECTIONS`], for each kind of symbol, which has other numbers.
const SYMBOL_SECTIONS: [&str; 6] = ["CODE", "DATA", "GLOBAL", "", "TAG", "TABLE"];

impl Inspection {
    pub(crate) fn read_wasm(&mut self, bytes: &View) -> Result<()> {
        let file = File::parse(bytes)?;
        self.format = "Wasm";
        self.kind = if file.symbols.is_some() { "object" } else { "module" };
        for file::Section { name, body, .. } in &file.sections {
            let size = body.end - body.start;
            let offset = Some(body.start);
            self.sections.push(Section { name: name.clone(), address: 0, size, offset });
        }
        for (index, segment) in file.segments.iter().enumerate() {
            let name = segment.name.clone().unwrap_or_else(|| format!("segment {index}"));
            let address = segment.address.unwrap_or(0);
            let offset = Some(segment.bytes.start);
            self.sections.push(Section { name, address, size: segment.len(), offset });
        }

        let imports =
            file.section(IMPORT_SECTION).map_or(Ok(Vec::new()), |found| file.reader(found).list(Import::read))?;
        match &file.symbols {
            Some(symbols) => self.read_linking(&file, symbols, imports),
            None => self.read_interface(&file, imports),
        }
    }

    fn read_interface(&mut self, file: &File, imports: Vec<Import>) -> Result<()> {
        let undefined = |Import { name, .. }| Symbol { name, scope: "undefined", section: None, value: 0, size: 0 };
        self.symbols.extend(imports.into_iter().map(undefined));
        let Some(exports) = file.section(EXPORT_SECTION) else { return Ok(()) };
        self.symbols.extend(file.reader(exports).list(|export| {
            let name = export.name()?;
            let kind = export.byte()?;
            let value = export.number()?;
            let section = IMPORT_SECTIONS.get(usize::from(kind)).map(|defined_in| (*defined_in).to_owned());
            Ok(Symbol { name, scope: "global", section, value, size: 0 })
        })?);
        Ok(())
    }

    fn read_linking(&mut self, file: &File, symbols: &[file::Symbol], imports: Vec<Import>) -> Result<()> {
        let mut imported: HashMap<&str, Vec<String>> = HashMap::new();
        imports.into_iter().for_each(|import| imported.entry(import.defined_in).or_default().push(import.name));

        let mut names = Vec::new();
        for symbol in symbols {
            let index = symbol.index as usize;
            let defined_in = SYMBOL_SECTIONS.get(usize::from(symbol.kind)).copied();
            if symbol.kind == SECTION_SYMBOL {
                names.push(file.sections.get(index).map(|section| section.name.clone()));
                continue;
            }
            let name = symbol.name.clone().or_else(|| imported.get(defined_in?)?.get(index).cloned());
            names.push(name.clone());

            let scopes = [
                (SYMBOL_UNDEFINED, "undefined"),
                (SYMBOL_WEAK, "weak"),
                (SYMBOL_LOCAL, "local"),
                (SYMBOL_HIDDEN, "hidden"),
            ];
            let scope = scopes.iter().find(|(flag, _)| symbol.flags & flag != 0).map_or("global", |(_, scope)| scope);
            let (section, value) = match symbol.kind {
                _ if scope == "undefined" => (None, 0),
                DATA_SYMBOL => (file.segments.get(index).and_then(|segment| segment.name.clone()), symbol.offset),
                _ => (defined_in.map(str::to_owned), symbol.index),
            };
            self.symbols.push(Symbol { name: name.unwrap_or_default(), scope, section, value, size: symbol.size });
        }

        for table in file.sections.iter().filter(|found| found.id == CUSTOM_SECTION && found.name.starts_with("reloc."))
        {
            let mut reader = file.reader(table);
            let section = file.sections.get(reader.number()? as usize).map(|section| section.name.clone());
            reader.list(|record| {
                let kind = record.byte()?;
                let offset = record.number()?;
                let index = record.number()?;
                let Some(name) = RELOCATIONS.split(' ').nth(kind.into()) else {
                    fail!(Unsupported, "has a relocation of an unknown type, {kind}");
                };
                let has_addend = name.contains("_ADDR_") || name.contains("_OFFSET_");
                let addend = has_addend.then(|| record.signed()).transpose()?;
                let symbol = names.get(index as usize).cloned().flatten().filter(|_| kind != TYPE_INDEX_LEB);
                let section = section.clone();
                let kind = format!("R_WASM_{name}");
                self.add_relocation(Relocation { section, offset, kind, symbol, addend })
            })?;
        }
        Ok(())
    }
}
