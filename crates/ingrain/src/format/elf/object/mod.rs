//! ELF relocatable objects.
//!
//! ```text
//! file header
//! the module's sections    one for each, so that --gc-sections can drop it
//! .note.ingrain            one note for each anchor; on the BSDs, one for the whole program
//! .note.gnu.property       without it, the whole program silently loses CET or BTI
//! .note.GNU-stack          without it, the program's stack becomes executable
//! .rel[a].*
//! .symtab, .symtab_shndx, .strtab, .shstrtab
//! section headers
//! ```
//!
//! Contents come first, so their offsets do not depend on their sizes.

mod notes;

#[cfg(feature = "update")]
pub(super) use notes::{anchor_note, note_header, property_note};
use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, Rel, SectionHeader, Sym};
use object::{Endianness, elf};

use crate::base::error::{Result, fail};
use crate::base::order::sort_by_key;
use crate::base::size::{KIB, MIB, narrow};
use crate::format::common::limits::check_alignment;
use crate::format::common::strings::StringTable;
use crate::io::plan::Plan;
use crate::model::anchor::NOTE_SECTION;
use crate::model::module::{
    Module, Relocation, RelocationKind, Scope, Section, SectionId, SectionKind, Symbol, SymbolId,
};
use crate::model::target::{Elf, Target};

/// The largest alignment that GCC itself emits.
pub(crate) const MAX_ALIGN: u64 = 256 * MIB;
/// The linker aligns each section as it copies it, so aligning further in the object would only add padding.
const MAX_FILE_ALIGN: u64 = 4 * KIB;
/// The relocation that does nothing. It has this number on every machine.
const R_NONE: elf::RelocationType = elf::RelocationType(0);

pub(crate) fn plan(module: Module, target: &Target, abi: &Elf) -> Result<Plan> {
    check_alignment(&module, target, MAX_ALIGN)?;
    let Module { sections, symbols } = module;
    let mut writer = Writer::new(target, abi, symbols)?;

    let mut anchors = Vec::new();
    for section in sections {
        let payload = section.relocations.first().filter(|_| section.kind == SectionKind::Anchor).map(|to| to.symbol);
        let has_anchor = section.has_anchor;
        let id = writer.add_module_section(section)?;
        if has_anchor {
            let label = writer.add_label(id, 0);
            payload.map_or(Ok(()), |payload| writer.prevent_folding(payload, label))?;
            anchors.push(label);
        }
    }
    // Linker scripts for firmware do not mention notes, and GNU ld would put an orphan one before the vector table.
    if abi.hosted {
        match &anchors[..] {
            [] => {}
            _ if abi.small_notes => writer.add_shared_note()?,
            anchors => writer.add_anchor_notes(anchors)?,
        }
        writer.add_property_note()?;
    }
    if abi.stack_note {
        let header = SectionHeader { sh_type: elf::SHT_PROGBITS, sh_addralign: 1, ..Default::default() };
        writer.add(".note.GNU-stack", header, Plan::default())?;
    }
    writer.add_symbols_and_relocations()?;
    writer.finish()
}

struct Writer<'a> {
    target: &'a Target,
    abi: &'a Elf,
    encoder: Encoder<Endianness>,
    file: Plan,
    /// Without the null header, so that a [`SectionId`] is one less than its index.
    headers: Vec<SectionHeader>,
    names: StringTable,
    symbols: Vec<Symbol>,
    /// For each section that has any: its name, and its relocations against positions in `symbols`.
    relocations: Vec<(SectionId, String, Vec<Rel>)>,
    /// The section of the COMDAT group, and the symbol that names it.
    group: Option<(SectionId, SymbolId)>,
}

fn index(section: SectionId) -> Result<u32> {
    narrow(section.0 + 1, "the number of sections")
}

impl<'a> Writer<'a> {
    fn new(target: &'a Target, abi: &'a Elf, symbols: Vec<Symbol>) -> Result<Self> {
        let encoder = Encoder::new(target.endian, target.is_64, abi.machine);
        let mut file = Plan::default();
        file.fill(0, encoder.file_header_size())?;
        let headers = Vec::new();
        let relocations = Vec::new();
        Ok(Self { target, abi, encoder, file, headers, names: StringTable::new(), symbols, relocations, group: None })
    }

    fn add(&mut self, name: &str, mut header: SectionHeader, contents: Plan) -> Result<SectionId> {
        header.sh_name = self.names.add(name)?;
        header.sh_size = contents.len();
        header.sh_offset = self.file.place(contents, header.sh_addralign.min(MAX_FILE_ALIGN))?;
        self.headers.push(header);
        Ok(SectionId(self.headers.len() - 1))
    }

    fn add_module_section(&mut self, section: Section) -> Result<SectionId> {
        let (name, mut sh_flags) = self.name_and_flags(&section)?;
        if section.far {
            sh_flags |= elf::SectionFlags(self.abi.far_flag);
        }
        let sh_addralign = section.align.max(self.abi.min_align);
        let header = SectionHeader { sh_type: elf::SHT_PROGBITS, sh_flags, sh_addralign, ..Default::default() };
        self.add_relocated(name, header, section.contents, &section.relocations)
    }

    /// The prefixes are those that default linker scripts, and firmware scripts, gather.
    fn name_and_flags(&self, section: &Section) -> Result<(String, elf::SectionFlags)> {
        let read = elf::SHF_ALLOC;
        let write = read | elf::SHF_WRITE;
        let keep = read | elf::SHF_GNU_RETAIN;
        let (prefix, flags) = match &section.kind {
            SectionKind::Named { name, writable } => {
                check_section_name(name)?;
                return Ok((name.clone(), if *writable { keep | write } else { keep }));
            }
            SectionKind::ReadOnly if section.far => (".lrodata", read),
            SectionKind::Writable if section.far => (".ldata", write),
            SectionKind::Payload if section.far => (".lrodata", keep),
            SectionKind::Pointers if self.abi.hosted || self.abi.bare_pic => (".data.rel.ro", write),
            SectionKind::Payload if self.abi.hosted => (".ingrain", keep),
            SectionKind::ReadOnly | SectionKind::Pointers => (".rodata", read),
            SectionKind::Writable => (".data", write),
            SectionKind::Anchor | SectionKind::Payload => (".rodata", keep),
        };
        // Linker scripts treat `.data.rel` specially, so a symbol called `rel` must not produce that name.
        let separator = if section.name == "rel" { "._" } else { "." };
        Ok((format!("{prefix}{separator}{}", section.name), flags))
    }

    fn add_relocated(
        &mut self,
        name: String,
        header: SectionHeader,
        mut contents: Plan,
        relocations: &[Relocation],
    ) -> Result<SectionId> {
        let id = SectionId(self.headers.len());
        let mut records = Vec::new();
        for &Relocation { offset, kind, symbol, addend } in relocations {
            let Some(types) = self.abi.relocations else {
                let target = self.target;
                fail!(
                    Unsupported,
                    "ingrain knows no relocations for {target}, which this output needs; write a .c file"
                );
            };
            let r_type = if kind == RelocationKind::Pointer { types.pointer } else { types.offset };
            let r_sym = narrow(symbol.0, "the number of symbols")?;
            records.push(Rel { r_offset: offset, r_sym, r_type, r_addend: addend });
            if let (RelocationKind::Offset, Some(r_type)) = (kind, types.subtract) {
                let r_sym = narrow(self.add_label(id, offset).0, "the number of symbols")?;
                records.push(Rel { r_offset: offset, r_sym, r_type, r_addend: 0 });
            }
            if !types.rela {
                contents.overwrite(offset, self.target.encode(addend.cast_unsigned(), kind.size(self.target)))?;
            }
        }
        self.add(&name, header, contents)?;
        if !records.is_empty() {
            self.relocations.push((id, name, records));
        }
        Ok(id)
    }

    /// Linkers leave `.L` names out of the image.
    fn add_label(&mut self, section: SectionId, value: u64) -> SymbolId {
        let name = format!(".L{}", self.symbols.len());
        self.symbols.push(Symbol { name, scope: Scope::Local, section: Some(section), value, size: 0 });
        SymbolId(self.symbols.len() - 1)
    }

    /// With `--icf`, lld and mold can merge sections of equal data, and an update of one would change both.
    /// A relocation that does nothing, against its own anchor, makes a payload unlike any other section.
    fn prevent_folding(&mut self, payload: SymbolId, anchor: SymbolId) -> Result<()> {
        let Some(section) = self.symbols[payload.0].section else { return Ok(()) };
        let name = self.names.get(self.headers[section.0].sh_name);
        let r_sym = narrow(anchor.0, "the number of symbols")?;
        self.relocations.push((section, name, vec![Rel { r_offset: 0, r_sym, r_type: R_NONE, r_addend: 0 }]));
        Ok(())
    }

    fn add_symbols_and_relocations(&mut self) -> Result<()> {
        let encoder = self.encoder;
        let symtab = index(SectionId(self.headers.len() + self.relocations.len()))?;

        // Local symbols must come first.
        let mut order: Vec<usize> = (0..self.symbols.len()).collect();
        sort_by_key(&mut order, |&symbol| self.symbols[symbol].scope != Scope::Local);
        let mut indices = vec![0; order.len()];
        for (index, &symbol) in (1..).zip(&order) {
            indices[symbol] = index;
        }

        if let Some((group, signature)) = self.group {
            self.headers[group.0].sh_link = symtab;
            self.headers[group.0].sh_info = indices[signature.0];
        }

        let rela = self.abi.relocations.is_some_and(|types| types.rela);
        for (section, name, records) in std::mem::take(&mut self.relocations) {
            let mut table = Vec::new();
            for record in records {
                encoder.relocation(&mut table, rela, &Rel { r_sym: indices[record.r_sym as usize], ..record });
            }
            let header =
                SectionHeader { sh_link: symtab, sh_info: index(section)?, ..encoder.relocation_section_header(rela) };
            self.add(&format!("{}{name}", if rela { ".rela" } else { ".rel" }), header, table.into())?;
        }

        let mut table = Vec::new();
        let mut names = StringTable::new();
        let mut wide_indices = vec![0; 4];
        encoder.null_symbol(&mut table);
        for symbol in order.iter().map(|&symbol| &self.symbols[symbol]) {
            let record = symbol_record(symbol, names.add(&symbol.name)?, symbol.section.map(index).transpose()?);
            let wide_index = encoder.symbol(&mut table, &record);
            wide_indices.extend(self.target.encode(wide_index.unwrap_or(0).into(), 4));
        }
        let locals = self.symbols.iter().filter(|symbol| symbol.scope == Scope::Local).count();
        let header = encoder.symtab_section_header(symtab + 1, narrow(locals + 1, "the number of symbols")?);
        self.add(".symtab", header, table.into())?;
        self.add(".strtab", encoder.strtab_section_header(), names.0.into())?;
        if wide_indices.iter().any(|&byte| byte != 0) {
            self.add(".symtab_shndx", encoder.symtab_shndx_section_header(symtab), wide_indices.into())?;
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Plan> {
        let encoder = self.encoder;
        let sh_name = self.names.add(".shstrtab")?;
        let sh_size = self.names.0.len() as u64;
        let sh_offset = self.file.place(self.names.0.into(), 1)?;
        self.headers.push(SectionHeader { sh_name, sh_offset, sh_size, ..encoder.strtab_section_header() });

        let shstrtab_index = index(SectionId(self.headers.len() - 1))?;
        let e_shoff = self.file.align(self.target.word_size())?;
        let layout =
            FileHeaderLayout { e_shoff, section_num: shstrtab_index + 1, shstrtab_index, ..Default::default() };
        let mut table = Vec::new();
        encoder.null_section_header(&mut table, &layout);
        for header in &self.headers {
            encoder.section_header(&mut table, header);
        }
        self.file.append(table.into())?;
        if !self.target.is_64 {
            narrow::<u32>(self.file.len(), "the size of the object")?;
        }

        // GNU ld honours SHF_GNU_RETAIN only in an object that names an OS ABI which defines it.
        let retains = self.headers.iter().any(|header| header.sh_flags.contains(elf::SHF_GNU_RETAIN));
        let header = FileHeader {
            os_abi: if retains && self.abi.os_abi == elf::ELFOSABI_NONE { elf::ELFOSABI_GNU } else { self.abi.os_abi },
            e_type: elf::ET_REL,
            e_machine: self.abi.machine,
            e_flags: elf::FileFlags(self.abi.flags),
            ..Default::default()
        };
        let mut bytes = Vec::new();
        encoder.file_header(&mut bytes, &header, &layout)?;
        self.file.overwrite(0, bytes)?;
        Ok(self.file)
    }
}

/// Without `STT_OBJECT` and a size, a program that uses a shared library's data reads wrong bytes.
pub(super) fn symbol_record(symbol: &Symbol, st_name: u32, section: Option<u32>) -> Sym {
    let (bind, visibility) = match symbol.scope {
        Scope::Local => (elf::STB_LOCAL, elf::STV_DEFAULT),
        Scope::Hidden => (elf::STB_GLOBAL, elf::STV_HIDDEN),
        Scope::Exported => (elf::STB_GLOBAL, elf::STV_DEFAULT),
    };
    Sym {
        section,
        st_name,
        st_info: elf::SymbolInfo::new(bind, if symbol.size > 0 { elf::STT_OBJECT } else { elf::STT_NOTYPE }),
        st_other: elf::SymbolOther(visibility.0),
        st_shndx: elf::SHN_ABS,
        st_value: symbol.value,
        st_size: symbol.size,
    }
}

/// Linkers read these sections as tables of their own, and would misread or drop the data.
fn check_section_name(name: &str) -> Result<()> {
    const TABLES: &str = ".comment .ctors .dtors .dynamic .dynstr .dynsym .eh_frame .fini .fini_array .got .init \
        .init_array .interp .note.GNU-stack .note.gnu.property .plt .preinit_array .shstrtab .strtab .symtab .tbss .tdata";
    if TABLES.split(' ').chain([NOTE_SECTION]).any(|table| table == name) {
        fail!(Usage, "the section '{name}' has a meaning to the linker; choose another name");
    }
    Ok(())
}
