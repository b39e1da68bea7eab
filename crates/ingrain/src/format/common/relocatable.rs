//! Objects in any format. No linker has filled in their anchors, so symbols lead to the data.

use std::collections::HashMap;
use std::ops::Range;

use object::{Architecture, BinaryFormat, Object, ObjectSection, ObjectSymbol};

use super::image::{Change, Image, Part, Rewritten, Site};
use crate::base::endian::decode;
use crate::base::error::{Result, fail};
use crate::io::plan::{Plan, View};
use crate::io::tables::{Tables, with_tables};
use crate::model::anchor::Anchor;

pub(crate) struct Relocatable {
    file: View,
    sections: Vec<Part>,
    /// By its name in C: from where each symbol lies in the file, to the end of its section.
    symbols: HashMap<String, Range<u64>>,
    endian: object::Endianness,
    word_size: u64,
}

impl Relocatable {
    /// An ELF, COFF or Mach-O object.
    pub fn parse(file: &View) -> Result<Self> {
        with_tables(file, |tables| Self::of_object(file, &object::File::parse(tables)?))
    }

    fn of_object<'a>(file: &View, object: &object::File<'a, &'a Tables>) -> Result<Self> {
        let mut sections = Vec::new();
        let mut spans = HashMap::new();
        for section in object.sections() {
            let Some((offset, len)) = section.file_range() else { continue };
            file.slice(offset, len)?;
            let mut name = String::from_utf8_lossy(section.name_bytes()?).into_owned();
            if let Some(segment) = section.segment_name_bytes()? {
                name = format!("{},{name}", String::from_utf8_lossy(segment));
            }
            spans.insert(section.index(), (section.address(), offset..offset + len));
            sections.push(Part { name, span: offset..offset + len });
        }

        let is_i386_coff = object.format() == BinaryFormat::Coff && object.architecture() == Architecture::I386;
        let has_underscores = is_i386_coff || object.format() == BinaryFormat::MachO;
        let locate = |symbol: object::Symbol<_>| {
            let (address, span) = spans.get(&symbol.section_index()?)?;
            let start = span.start.checked_add(symbol.address().checked_sub(*address)?)?;
            let name = symbol.name().ok()?;
            let name = name.strip_prefix('_').filter(|_| has_underscores).unwrap_or(name);
            (start <= span.end).then(|| (name.to_owned(), start..span.end))
        };
        let symbols = object.symbols().filter_map(locate).collect();
        let word_size = object.architecture().address_size().map_or(4, |size| size.bytes().into());
        Ok(Self { file: file.clone(), sections, symbols, endian: object.endianness(), word_size })
    }

    /// For a format that the `object` crate does not read for us.
    pub fn of_wasm(file: View, sections: Vec<Part>, symbols: HashMap<String, Range<u64>>) -> Self {
        Self { file, sections, symbols, endian: object::Endianness::Little, word_size: 4 }
    }

    /// The length of the resource that `name` starts, as its end or its size symbol gives it.
    fn resource(&self, name: &str, span: &Range<u64>) -> Result<Option<Part>> {
        let gnu_stem = name.strip_prefix("_binary_").and_then(|rest| rest.strip_suffix("_start"));
        let len = match (gnu_stem, self.symbols.get(&format!("{name}_size"))) {
            (Some(stem), _) => {
                self.symbols.get(&format!("_binary_{stem}_end")).and_then(|end| end.start.checked_sub(span.start))
            }
            (_, Some(size)) if size.end - size.start >= self.word_size => {
                Some(decode(self.endian, &self.file.read(size.start, self.word_size)?))
            }
            _ => None,
        };
        let len = len.filter(|len| *len <= span.end - span.start);
        Ok(len.map(|len| Part { name: gnu_stem.unwrap_or(name).to_owned(), span: span.start..span.start + len }))
    }
}

impl Image for Relocatable {
    fn sites(&self) -> Result<Vec<Site>> {
        let mut sites = Vec::new();
        for (symbol, span) in &self.symbols {
            let Some(name) = symbol.strip_suffix(".anchor") else { continue };
            let Some(anchor) = Anchor::read(&self.file, span.start)? else {
                fail!(Damaged, "the anchor of '{name}' is damaged");
            };
            let payload = self.symbols.get(&format!("{name}.payload")).map(|span| span.start);
            sites.push(Site::new(&self.file, anchor, span.start, payload)?);
        }
        sites.sort_by_key(|site| site.payload_offset);
        Ok(sites)
    }

    fn sections(&self) -> Result<Vec<Part>> {
        Ok(self.sections.clone())
    }

    fn resources(&self) -> Result<Vec<Part>> {
        let found = self.symbols.iter().filter_map(|(name, span)| self.resource(name, span).transpose());
        let mut parts = found.collect::<Result<Vec<_>>>()?;
        parts.sort_by(|a, b| (a.span.start, &a.name).cmp(&(b.span.start, &b.name)));
        Ok(parts)
    }

    fn can_move_payloads(&self) -> bool {
        true
    }

    fn rewrite(&self, _: Plan, _: Change) -> Result<Rewritten> {
        fail!(Unsupported, "is an object; change the program that it is linked into, or write it again")
    }
}
