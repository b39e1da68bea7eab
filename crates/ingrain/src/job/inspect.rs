//! What a linker sees in a file: for when a link fails, or a program is too large.
//!
//! Only tables are read, so the memory and time needed don't depend on the size of the contents.
//! It is public for the command's sake, and not a stable interface: the `object` crate serves Rust programs.

use std::path::Path;

use object::FileKind;

use super::container::{self, ItemKind};
use crate::base::error::{Result, fail};
use crate::format;
use crate::format::archive;
use crate::format::common::image::Site;
pub use crate::format::common::inspection::{Anchor, Inspection, Relocation, Section, Symbol};
use crate::format::envelope::fat;
use crate::io::plan::Plan;
use crate::io::reader::reader;
use crate::model::anchor::PayloadKind;
use crate::model::target::Target;

/// The file at `path`, or each member of an archive or fat file. Each is read when it is reached.
pub fn open(path: impl AsRef<Path>) -> Result<impl Iterator<Item = Result<Inspection>>> {
    let path = path.as_ref().to_owned();
    let members = members(&path).map_err(|error| error.in_file(&path))?;
    Ok(members.into_iter().map(move |(member, file)| {
        let mut inspection = Inspection { member, size: file.len(), ..Inspection::default() };
        match inspection.read(&file) {
            Ok(()) => {}
            Err(error) if inspection.member.is_empty() => return Err(error.in_file(&path)),
            // An archive can hold anything, and its other members still matter.
            Err(error) => inspection.warnings.push(error.to_string()),
        }
        Ok(inspection)
    }))
}

fn members(path: &Path) -> Result<Vec<(String, Plan)>> {
    let (file, metadata) = container::open_file(path)?;
    let file = container::whole(path, file, &metadata);
    let slices = match fat::split(&file)? {
        Some(slices) => slices.into_iter().map(|slice| (slice.arch(), slice.contents)).collect(),
        None => vec![(String::new(), file)],
    };
    let mut all = Vec::new();
    for (arch, slice) in slices {
        let Some(members) = archive::members(&slice)? else {
            all.push((arch, slice));
            continue;
        };
        let label = |name: String| if arch.is_empty() { name } else { format!("{name} ({arch})") };
        all.extend(members.into_iter().map(|(name, member)| (label(name), member)));
    }
    Ok(all)
}

impl Inspection {
    fn read(&mut self, file: &Plan) -> Result<()> {
        let (data, target) = (&reader(file), Target::of_file(file));
        match FileKind::parse(data) {
            Ok(FileKind::Elf32) => self.read_elf::<object::elf::FileHeader32<_>>(data),
            Ok(FileKind::Elf64) => self.read_elf::<object::elf::FileHeader64<_>>(data),
            Ok(FileKind::MachO32) => self.read_macho::<object::macho::MachHeader32<_>>(data),
            Ok(FileKind::MachO64) => self.read_macho::<object::macho::MachHeader64<_>>(data),
            Ok(FileKind::Coff) => self.read_coff::<object::pe::ImageFileHeader>(data),
            Ok(FileKind::CoffBig) => self.read_coff::<object::pe::AnonObjectHeaderBigobj>(data),
            Ok(FileKind::CoffImport) => self.read_import(data),
            Ok(FileKind::Pe32) => self.read_pe::<object::pe::ImageNtHeaders32>(data),
            Ok(FileKind::Pe64) => self.read_pe::<object::pe::ImageNtHeaders64>(data),
            _ if file.starts_with(b"\0asm")? => self.read_wasm(file),
            _ if file.starts_with(&ingrain_runtime::format::MAGIC)? => {
                fail!(Unsupported, "is a bare bundle; `ingrain list` shows what it holds")
            }
            _ => {
                target?;
                fail!(Unsupported, "is not an ELF, COFF, PE, Mach-O or Wasm file")
            }
        }?;
        self.target = target.ok().flatten();
        let anchors = if self.format == "Wasm" { self.read_wasm_anchors(file) } else { self.read_anchors(file) };
        if let Err(error) = anchors {
            self.warnings.push(format!("cannot look for anchors: {error}"));
        }
        Ok(())
    }

    pub(crate) fn read_anchors(&mut self, file: &Plan) -> Result<()> {
        let Some(image) = format::open::open(file)? else { return Ok(()) };
        for Site { anchor, anchor_offset: offset, payload_offset } in image.sites()? {
            let kind = if anchor.kind == PayloadKind::Bundle { ItemKind::Bundle } else { ItemKind::Resource };
            let (name, size, capacity) = (anchor.name, anchor.size, anchor.capacity);
            self.anchors.push(Anchor { name, kind, offset, payload_offset, size, capacity });
        }
        Ok(())
    }
}
