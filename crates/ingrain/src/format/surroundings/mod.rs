//! The one place that decides whether the bytes around an image are understood well enough to change it.
//!
//! | the image | may be changed if |
//! |---|---|
//! | a bare bundle, or a slice of a fat file | the file holds nothing else |
//! | a program | what is appended to it is known to stay usable: see `appended` |
//! | flash | it is no archive, compressed file or file system |
//!
//! Whether a checksum or signature in flash matters depends on where the change lies: see `firmware::mend`.

mod appended;

use ingrain_runtime::format::{HEADER_SIZE, Header};

use super::common::advice::FormatAdvice;
use super::common::image::Image;
use super::common::spans::hull;
use super::detect::{Class, FileType, detect, foreign};
use super::envelope::Envelope;
use super::firmware::ADDRESS_SPACE;
use super::firmware::checksum::search::Search;
use super::firmware::flash::Flash;
use super::firmware::mend::cannot_mend;
use super::merge;
use crate::base::error::{IfSound, Result, fail};
use crate::io::plan::View;

pub(crate) fn check_envelope(envelope: &Envelope) -> Result<()> {
    for (offset, bytes) in &envelope.gaps {
        if !bytes.is_all(0)? {
            fail!(
                Unsupported,
                advice: FormatAdvice::ChangeBeforeAppending,
                "has other data at {offset:#x}, outside its slices, which a change would lose"
            );
        }
    }
    Ok(())
}

/// `image` is `None` for a bare bundle.
pub(crate) fn check_member(bytes: &View, image: Option<&dyn Image>, flash: Option<&Flash>) -> Result<()> {
    match (image, flash) {
        (_, Some(flash)) => check_is_not_wrapped(flash),
        (Some(image), _) => image.appended()?.into_iter().try_for_each(|span| appended::check(bytes, image, span)),
        (None, None) => check_bundle_is_alone(bytes),
    }
}

/// Firmware as an ELF file may have had a checksum of its flash written into it after linking.
pub(crate) fn check_change(old: &View, new: &View) -> Result<()> {
    if !matches!(detect(old)?, FileType::Elf { class: Class::Bits32, .. }) {
        return Ok(());
    }
    let Some(old) = merge::read(old).if_sound()? else { return Ok(()) };
    let changes = merge::read(new)?.flash.spans_unlike(&old.flash);
    let Some(changed) = hull(&changes, &(0..ADDRESS_SPACE)) else { return Ok(()) };
    let found = Search { flash: &old.flash, spans: &old.spans, changed, crcs: &[], member: None }.run()?;
    found.keys().next().map_or(Ok(()), |address| Err(cannot_mend(*address)))
}

/// Any file that is nothing else counts as a raw image, and so would an archive that stores one uncompressed.
fn check_is_not_wrapped(flash: &Flash) -> Result<()> {
    for bytes in flash.files()? {
        if let Some(name) = foreign::name(&bytes)? {
            fail!(Unsupported, advice: FormatAdvice::ChangeBeforeWrapping, "is {name}, which a change would corrupt");
        }
    }
    Ok(())
}

fn check_bundle_is_alone(bytes: &View) -> Result<()> {
    match Header::parse(&bytes.read(0, bytes.len().min(HEADER_SIZE as u64))?, bytes.len()) {
        Ok(header) if header.size() < bytes.len() => fail!(
            Unsupported,
            advice: FormatAdvice::GiveBundleRoom,
            "has {} bytes after its bundle, which was not packed as a partition, so its room is unknown",
            bytes.len() - header.size()
        ),
        _ => Ok(()),
    }
}
