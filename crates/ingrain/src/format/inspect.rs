//! Fills an [`Inspection`] with its format's inspector.

use object::{elf, macho, pe};

use super::common::image::Site;
use super::common::inspection::{Anchor, Inspection};
use super::detect::Class::{Bits32, Bits64};
use super::detect::{FileType, detect};
use super::envelope::{self, Opened};
use super::open::open;
use crate::base::error::{IfSound, Result, fail};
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
            FileType::Bundle => fail!(Unsupported, advice: ListContents, "is a bare bundle"),
            _ => {
                // Its error may say more, as it does for LLVM bitcode.
                Target::of_file(file)?;
                fail!(Unsupported, "is not an ELF, COFF, PE, Mach-O or Wasm file")
            }
        })?;
        self.target = Target::of_file(file).if_sound()?.flatten();
        match self.read_anchors(file) {
            Err(error) if !error.is_access_failure() => self.warnings.push(format!("cannot look for anchors: {error}")),
            result => result?,
        }
        Ok(())
    }

    /// Anchors are found inside any envelope, but their offsets are those of the file as it is stored.
    fn read_anchors(&mut self, file: &View) -> Result<()> {
        let Opened { envelope, members } = envelope::open(file.clone())?;
        for member in members {
            let Some(image) = open(&member.bytes)? else { continue };
            for Site { anchor, anchor_offset, payload_offset } in image.sites()? {
                self.anchors.push(Anchor {
                    name: anchor.name,
                    kind: anchor.kind.into(),
                    offset: envelope.stored_offset(anchor_offset),
                    payload_offset: envelope.stored_offset(payload_offset),
                    size: anchor.size,
                    capacity: anchor.capacity,
                });
            }
        }
        Ok(())
    }
}
