//! Fills an [`Inspection`] with its format's inspector.

use std::ops::Range;

use object::{elf, macho, pe};

use super::common::image::{Image, Site};
use super::common::inspection::{Anchor, Inspection, Section};
use super::detect::Class::{Bits32, Bits64};
use super::detect::{FileType, detect};
use super::envelope::EnvelopeKind;
use super::firmware::Program;
use super::firmware::flash::Flash;
use super::open::open;
use super::wasm;
use crate::base::error::{IfSound, Result, fail};
use crate::format::common::advice::FormatAdvice;
use crate::io::plan::View;
use crate::io::tables::with_tables;
use crate::model::target::Target;

impl Inspection {
    pub(crate) fn read(&mut self, file: &View) -> Result<()> {
        let file_type = detect(file)?;
        with_tables(file, |data| match file_type {
            FileType::Elf { class: Bits32, .. } => self.read_elf::<elf::FileHeader32<_>>(data),
            FileType::Elf { class: Bits64, .. } => self.read_elf::<elf::FileHeader64<_>>(data),
            FileType::MachO { class: Bits32, .. } => self.read_macho::<macho::MachHeader32<_>>(data),
            FileType::MachO { class: Bits64, .. } => self.read_macho::<macho::MachHeader64<_>>(data),
            FileType::Coff => self.read_coff::<pe::ImageFileHeader>(data),
            FileType::CoffBig => self.read_coff::<pe::AnonObjectHeaderBigobj>(data),
            FileType::CoffImport => self.read_import(data),
            FileType::Pe { class: Bits32 } => self.read_pe::<pe::ImageNtHeaders32>(data),
            FileType::Pe { class: Bits64 } => self.read_pe::<pe::ImageNtHeaders64>(data),
            FileType::Wasm | FileType::WasmComponent => self.read_wasm(file),
            FileType::Bundle => fail!(Unsupported, advice: FormatAdvice::ListContents, "is a bare bundle"),
            _ => {
                // Its error may say more, as it does for LLVM bitcode.
                Target::of_file(file)?;
                fail!(Unsupported, "is not an ELF, COFF, PE, Mach-O or Wasm file")
            }
        })?;
        self.target = Target::of_file(file).if_sound()?.flatten();
        match self.read_anchors(file, file_type) {
            Err(error) if !error.is_access_failure() => self.warnings.push(format!("cannot look for anchors: {error}")),
            result => result?,
        }
        Ok(())
    }

    /// Offsets are those of the file as it is stored, also where an optimiser has cut the data into pieces.
    fn read_anchors(&mut self, file: &View, file_type: FileType) -> Result<()> {
        if file_type == FileType::Wasm
            && let split = wasm::file::File::parse(file)?
            && let Some(joined) = wasm::rejoin::rejoin(&split)?
        {
            let joined = wasm::file::File::parse(&joined)?;
            let data_end = split.segments.last().map_or(0, |last| last.bytes.end);
            let stored = |offset| wasm::rejoin::offset_before_rejoining(&split, &joined, offset).unwrap_or(data_end);
            self.add_anchors(joined.sites()?, stored);
        } else if let Some(image) = open(file)? {
            self.add_anchors(image.sites()?, |offset| offset);
        }
        Ok(())
    }

    /// Flash has no sections. In their place go the runs of data, the boot images and the partitions.
    pub(crate) fn read_flash(&mut self, envelope: EnvelopeKind, program: Program) -> Result<()> {
        let is_raw = envelope == EnvelopeKind::RawFirmware;
        self.format = if let EnvelopeKind::Firmware { format } = envelope { format } else { "raw" };
        self.kind = "firmware";
        let section = |name: String, span: &Range<u64>| Section {
            name,
            address: span.start,
            size: span.end - span.start,
            offset: is_raw.then_some(span.start),
        };
        self.sections.extend(program.spans.iter().map(|span| section("data".into(), span)));
        let flash = match Flash::scan(program, None) {
            Err(error) if !error.is_access_failure() => {
                self.warnings.push(format!("cannot look for anchors: {error}"));
                return Ok(());
            }
            flash => flash?,
        };
        if is_raw && !flash.holds_our_data() && flash.boot_images.is_empty() {
            fail!(Unsupported, "is not an ELF, COFF, PE, Mach-O or Wasm file, or firmware that ingrain recognises");
        }
        self.sections.extend(flash.boot_images.iter().map(|image| section(image.description(), &image.span)));
        for partition in &flash.partitions {
            let end = partition.offset.saturating_add(partition.reserve.unwrap_or(partition.size));
            self.sections.push(section(format!("partition {}", partition.name), &(partition.offset..end)));
        }
        self.sections.sort_by_key(|section| section.address);
        self.add_anchors(flash.sites, |address| address);
        Ok(())
    }

    fn add_anchors(&mut self, sites: Vec<Site>, shown_offset: impl Fn(u64) -> u64) {
        self.anchors.extend(sites.into_iter().map(|Site { anchor, anchor_offset, payload_offset }| Anchor {
            name: anchor.name,
            kind: anchor.kind.into(),
            offset: shown_offset(anchor_offset),
            payload_offset: shown_offset(payload_offset),
            size: anchor.size,
            capacity: anchor.capacity,
        }));
    }
}
