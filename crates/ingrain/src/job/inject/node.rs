//! What Node asks of injected data. Once its fuse is flipped, it crashes unless it finds its blob.

use super::Inject;
use crate::base::error::Result;
use crate::base::message::{Message, message};
use crate::format::common::image::Image;
use crate::format::detect::{FileType, detect};
use crate::io::plan::View;
use crate::job::inject::advice::InjectAdvice;

const FUSE_PREFIX: &str = "NODE_SEA_FUSE_";
const NAME: &str = "NODE_SEA_BLOB";
pub(super) const SEGMENT: &str = "NODE_SEA";

/// A warning if the injection flips Node's fuse in this image, and leaves it with no blob.
pub(super) fn missing_blob(inject: &Inject, image: &dyn Image, bytes: &View) -> Result<Option<Message>> {
    if !inject.fuse.starts_with(FUSE_PREFIX) {
        return Ok(None);
    }
    let file_type = detect(bytes)?;
    let (is_found, segment) = if matches!(file_type, FileType::MachO { .. }) {
        let is_this = inject.name.strip_prefix("__").unwrap_or(&inject.name) == NAME && inject.macho_segment == SEGMENT;
        let section = format!("{SEGMENT},__{NAME}");
        let is_there = image.sections()?.iter().any(|part| part.name == section);
        (is_this || is_there, Some(SEGMENT))
    } else {
        // Windows compares names without case.
        let is_this =
            inject.name == NAME || matches!(file_type, FileType::Pe { .. }) && inject.name.eq_ignore_ascii_case(NAME);
        (is_this || image.injected()?.iter().any(|part| part.name == NAME), None)
    };
    let file = inject.output.as_ref().unwrap_or(&inject.file).display();
    let warning = message!(advice: InjectAdvice::InjectForNode { name: NAME, segment }, "{file}: Node will not find its script, and will crash");
    Ok((!is_found).then_some(warning))
}
