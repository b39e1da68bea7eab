//! Hands out offsets and addresses in order, and keeps the headers that describe them.

use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, ProgramHeader, SectionHeader};
use object::{Endianness, elf};

use crate::base::error::Result;
use crate::base::size::{add, align_up, narrow};
use crate::format::common::strings::StringTable;
use crate::format::elf::segment::segment;
use crate::io::plan::Plan;
use crate::model::target::Elf;

/// Space that has been set aside, to be written once all addresses are known.
#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    pub offset: u64,
    pub address: u64,
    pub size: u64,
    pub align: u64,
    /// The index of the section that it is in.
    pub section: u32,
}

pub(super) struct ImageBuilder {
    encoder: Encoder<Endianness>,
    page: u64,
    loads: Vec<ProgramHeader>,
    other_segments: Vec<ProgramHeader>,
    /// Without the null header.
    sections: Vec<SectionHeader>,
    names: StringTable,
    contents: Vec<(u64, Plan)>,
    /// The first free offset.
    end: u64,
    /// The offset at which the open segment starts, once it holds anything.
    load_start: Option<u64>,
    load_align: u64,
    /// What to add to an offset in the open segment to get its address.
    bias: u64,
}

impl ImageBuilder {
    /// The first segment starts with the headers.
    pub fn new(encoder: Encoder<Endianness>, page: u64, segment_count: u64) -> Self {
        Self {
            encoder,
            page,
            loads: Vec::new(),
            other_segments: Vec::new(),
            sections: Vec::new(),
            names: StringTable::new(),
            contents: Vec::new(),
            end: encoder.file_header_size() + segment_count * encoder.program_header_size(),
            load_start: Some(0),
            load_align: page,
            bias: 0,
        }
    }

    pub fn next_section(&self) -> u32 {
        self.sections.len() as u32 + 1
    }

    /// Every slot that is reserved from now on belongs to this section, until the next one starts.
    pub fn start_section(&mut self, name: &str, header: SectionHeader) -> Result<()> {
        let sh_name = self.names.add(name)?;
        self.sections.push(SectionHeader { sh_name, sh_offset: 0, sh_size: 0, sh_addralign: 1, ..header });
        Ok(())
    }

    /// A section of one slot.
    pub fn add(&mut self, name: &str, header: SectionHeader, size: u64, align: u64) -> Result<Slot> {
        self.start_section(name, header)?;
        self.reserve(size, align)
    }

    /// A section whose bytes depend on no address.
    pub fn add_bytes(&mut self, name: &str, header: SectionHeader, bytes: &[u8], align: u64) -> Result<Slot> {
        let slot = self.add(name, header, bytes.len() as u64, align)?;
        self.write(slot, bytes.to_vec().into());
        Ok(slot)
    }

    pub fn reserve_for(&mut self, contents: &Plan, align: u64) -> Result<Slot> {
        self.end = contents.best_offset(self.end, align)?;
        self.reserve(contents.len(), align)
    }

    pub fn reserve(&mut self, size: u64, align: u64) -> Result<Slot> {
        let offset = align_up(self.end, align)?;
        self.end = add(offset, size)?;
        self.load_start.get_or_insert(offset);
        let address = add(offset, self.bias)?;
        if let Some(section) = self.sections.last_mut() {
            if section.sh_offset == 0 {
                section.sh_offset = offset;
                section.sh_addr = address;
            }
            section.sh_size = self.end - section.sh_offset;
            section.sh_addralign = section.sh_addralign.max(align);
        }
        Ok(Slot { offset, address, size, align, section: self.next_section() - 1 })
    }

    pub fn write(&mut self, slot: Slot, contents: Plan) {
        debug_assert_eq!(slot.size, contents.len());
        self.contents.push((slot.offset, contents));
    }

    /// Adds a program header by which the loader finds `slot`.
    pub fn add_segment(&mut self, p_type: elf::ProgramType, slot: Slot) {
        let is_writable = matches!(p_type, elf::PT_DYNAMIC | elf::PT_GNU_STACK);
        let p_flags = if is_writable { elf::PF_R | elf::PF_W } else { elf::PF_R };
        self.other_segments.push(segment(p_type, p_flags, slot.offset, slot.address, slot.size, slot.align));
    }

    /// Aligns the segment that is about to start. The first segment gets the same alignment, since the
    /// loader chooses the library's base address by that one.
    pub fn align_load(&mut self, align: u64) {
        self.load_align = self.page.max(align);
        self.bias = self.bias.next_multiple_of(self.load_align);
        if let Some(first) = self.loads.first_mut() {
            first.p_align = self.load_align;
        }
    }

    /// Ends the open segment. The next one starts on a new page.
    pub fn end_load(&mut self, p_flags: elf::ProgramFlags) -> Result<()> {
        let offset = self.load_start.take().unwrap_or(self.end);
        let address = offset + self.bias;
        let size = self.end - offset;
        self.loads.push(segment(elf::PT_LOAD, p_flags, offset, address, size, self.load_align));
        self.bias = add(self.bias, self.page)?;
        Ok(())
    }

    /// Ends a segment that the loader makes read-only once it has relocated it.
    pub fn end_relro(&mut self) -> Result<()> {
        let sh_offset = self.end;
        let sh_addr = self.end + self.bias;
        let sh_size = align_up(sh_addr, self.page)? - sh_addr;
        let sh_name = self.names.add(".bss.rel.ro")?;
        let sh_flags = elf::SHF_ALLOC | elf::SHF_WRITE;
        let padding = SectionHeader { sh_name, sh_flags, sh_offset, sh_addr, sh_size, ..SectionHeader::default() };
        self.sections.push(SectionHeader { sh_type: elf::SHT_NOBITS, sh_addralign: 1, ..padding });
        self.end_load(elf::PF_R | elf::PF_W)?;
        if let Some(load) = self.loads.last_mut() {
            load.p_memsz += sh_size;
            let relro = ProgramHeader { p_type: elf::PT_GNU_RELRO, p_flags: elf::PF_R, p_align: 1, ..load.clone() };
            self.other_segments.push(relro);
        }
        Ok(())
    }

    pub fn finish(mut self, abi: &Elf) -> Result<Plan> {
        let encoder = self.encoder;
        // Without it, the loader makes the program's stack executable, or refuses the library.
        self.add_segment(elf::PT_GNU_STACK, Slot::default());
        let shstrtab_index = self.next_section();
        self.start_section(".shstrtab", encoder.strtab_section_header())?;
        let names = std::mem::take(&mut self.names.0);
        self.bias = 0;
        let slot = self.reserve(names.len() as u64, 1)?;
        self.write(slot, names.into());

        let layout = FileHeaderLayout {
            e_phoff: encoder.file_header_size(),
            segment_num: narrow(self.loads.len() + self.other_segments.len(), "the number of segments")?,
            e_shoff: align_up(self.end, encoder.address_size())?,
            section_num: self.next_section(),
            shstrtab_index,
        };
        let header = FileHeader {
            os_abi: abi.os_abi,
            e_type: elf::ET_DYN,
            e_machine: abi.machine,
            e_flags: elf::FileFlags(abi.flags),
            ..FileHeader::default()
        };
        let mut front = Vec::new();
        let mut table = Vec::new();
        encoder.file_header(&mut front, &header, &layout)?;
        self.loads.iter().chain(&self.other_segments).for_each(|segment| encoder.program_header(&mut front, segment));
        encoder.null_section_header(&mut table, &layout);
        for section in self.sections {
            let sh_addr = if section.sh_flags.contains(elf::SHF_ALLOC) { section.sh_addr } else { 0 };
            encoder.section_header(&mut table, &SectionHeader { sh_addr, ..section });
        }

        let mut file = Plan::from(front);
        self.contents.sort_by_key(|(offset, contents)| (*offset, contents.len()));
        for (offset, contents) in self.contents.into_iter().chain([(layout.e_shoff, table.into())]) {
            file.append_at(offset, contents)?;
        }
        if !encoder.is_64() {
            narrow::<u32>(file.len(), "the size of the library")?;
        }
        Ok(file)
    }
}
