//! What Node asks of injected data. Once its fuse is flipped, it crashes unless it finds its blob.

use super::Inject;
use crate::base::error::{Result, fail};
use crate::format::common::image::Image;
use crate::format::detect::{FileType, detect};
use crate::io::plan::View;
use crate::job::inject::advice::InjectAdvice;

const FUSE_PREFIX: &str = "NODE_SEA_FUSE_";
const NAME: &str = "NODE_SEA_BLOB";
pub(super) const SEGMENT: &str = "NODE_SEA";
/// `kMagic` in Node's `node_sea.h`, in the byte order of the machine.
const BLOB_MAGIC: u32 = 0x143_da20;

/// Fails if injecting `data` flips Node's fuse in this image, and leaves it with no blob.
pub(super) fn check(inject: &Inject, data: &View, image: &dyn Image, bytes: &View) -> Result<()> {
    if !inject.fuse.starts_with(FUSE_PREFIX) {
        return Ok(());
    }
    let file_type = detect(bytes)?;
    let (is_this, is_there, segment) = if matches!(file_type, FileType::MachO { .. }) {
        let is_this = inject.name.strip_prefix("__").unwrap_or(&inject.name) == NAME && inject.macho_segment == SEGMENT;
        let section = format!("{SEGMENT},__{NAME}");
        let is_there = image.sections()?.iter().any(|part| part.name == section);
        (is_this, is_there, Some(SEGMENT))
    } else {
        // Windows compares names without case.
        let is_this =
            inject.name == NAME || matches!(file_type, FileType::Pe { .. }) && inject.name.eq_ignore_ascii_case(NAME);
        (is_this, image.injected()?.iter().any(|part| part.name == NAME), None)
    };
    if !is_this && !is_there {
        fail!(Input, advice: InjectAdvice::InjectForNode { name: NAME, segment }, "Node would not find its script, and would crash");
    }
    let start = data.read(0, data.len().min(4))?;
    if is_this && start != BLOB_MAGIC.to_le_bytes() && start != BLOB_MAGIC.to_be_bytes() {
        fail!(Input, advice: InjectAdvice::MakeNodeBlob, "{} is not a blob that Node has prepared, and Node would crash", inject.data.display());
    }
    Ok(())
}
