//! Envelopes: files that wrap images. One is opened, its members are changed, and it is closed again.
//!
//! | envelope | members | closing it |
//! |---|---|---|
//! | fat file | one slice for each machine | lays the slices out again |
//! | archive | its objects, and whatever else it holds | is refused |
//! | optimised Wasm module | the same module, with our data in one piece | leaves the data in one piece |
//! | raw firmware image | flash: the file, and erased bytes after it | trims those off again |
//! | Intel HEX, S-records | flash; in Universal Hex, for each board | rewrites the records that differ |
//! | UF2 | flash, for each family | rewrites the blocks that differ |
//!
//! A file with no envelope has itself as its only member, so that callers have one case to handle.

mod archive;
pub(super) mod fat;
mod raw;
mod text;
mod uf2;
mod wasm;

use std::ops::Range;

use super::common::image::{LastPass, Rewritten};
use super::detect::{FileType, detect};
use super::firmware::Flashing;
use crate::base::error::{Result, fail};
use crate::format::firmware::advice::FirmwareAdvice;
use crate::io::plan::{Plan, View};

/// What must be remembered of a file to write it back around new members.
pub(crate) trait Envelope {
    fn kind(&self) -> EnvelopeKind;

    /// Fails early if [`Envelope::close`] would refuse, so that no work is wasted.
    fn check_can_close(&self) -> Result<()> {
        Ok(())
    }

    /// Fails if the file, as a whole, would not do its job.
    fn verify(&self) -> Result<()> {
        Ok(())
    }

    /// The parts of the file that belong to no member and that [`Envelope::close`] drops, each with its offset.
    fn gaps(&self) -> Result<Vec<(u64, View)>> {
        Ok(Vec::new())
    }

    /// For the member at this position, if it is flash.
    fn flashing(&self, _member: usize) -> Result<Flashing> {
        Ok(Flashing::default())
    }

    /// Plans the whole file. `members` has one entry for each that it was opened with, in order.
    fn close(&self, members: Vec<Rewritten>) -> Result<Closed>;

    /// Where the byte at `offset` of a member is stored. It differs only if opening decoded the member.
    fn stored_offset(&self, offset: u64) -> u64 {
        offset
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum EnvelopeKind {
    None,
    Fat,
    /// Also a fat file that holds an archive.
    Archive,
    SplitWasm,
    /// Any file that is nothing else. It is firmware only if our data is found in it.
    RawFirmware,
    Firmware {
        format: &'static str,
    },
}

pub(crate) struct Opened {
    pub envelope: Box<dyn Envelope>,
    pub members: Vec<Member>,
}

pub(crate) struct Member {
    /// Its name in an archive and its machine in a fat file. `None` where there can be only one member.
    pub label: Option<String>,
    pub bytes: View,
    /// If so, it need not be an image: an archive can hold anything.
    pub is_in_archive: bool,
    /// Only for flash: the addresses that the file has data for, sorted.
    pub flash_spans: Option<Vec<Range<u64>>>,
}

/// The whole changed file.
pub(crate) struct Closed {
    pub plan: Plan,
    pub last_passes: Vec<MemberPass>,
}

/// A member's last pass, and where that member lies in the whole file.
pub(crate) struct MemberPass {
    pub offset: u64,
    pub len: u64,
    pub run: LastPass,
}

/// Takes every envelope off `file`.
pub(crate) fn open(file: View) -> Result<Opened> {
    match detect(&file)? {
        FileType::Wasm => wasm::open(file),
        _ => open_firmware(&file)?.map_or_else(|| split(file), Ok),
    }
}

/// `None` for a file that is something else.
pub(crate) fn open_firmware(file: &View) -> Result<Option<Opened>> {
    use super::firmware::ADDRESS_SPACE;
    use super::firmware::hex::IntelHex;
    use super::firmware::srec::Srec;
    use crate::model::partition::Partition;

    let opened = match detect(file)? {
        FileType::IntelHex => text::open::<IntelHex>(file),
        FileType::Srec => text::open::<Srec>(file),
        FileType::Utf16Records => {
            fail!(Input, advice: FirmwareAdvice::SaveAsAscii, "line 1: it is UTF-16, which no flashing tool reads")
        }
        FileType::Uf2 => uf2::open(file),
        _ if file.len() > ADDRESS_SPACE => return Ok(None),
        FileType::Bundle if Partition::read(file, 0, file.len())?.is_some_and(|bundle| bundle.is_updatable) => {
            raw::open(file)
        }
        FileType::Unknown => raw::open(file),
        _ => return Ok(None),
    };
    opened.map(Some)
}

/// Takes off only the envelopes that store their members byte for byte. It reads none of the members' data.
pub(crate) fn split(file: View) -> Result<Opened> {
    match detect(&file)? {
        FileType::Fat { class } => open_archives(fat::open(&file, class)?),
        _ => open_archives(Opened::bare(file)),
    }
}

/// Puts the members of each archive in that archive's place.
fn open_archives(outer: Opened) -> Result<Opened> {
    let mut opened = Opened { envelope: outer.envelope, members: Vec::new() };
    for member in outer.members {
        match detect(&member.bytes)? {
            FileType::Archive => {
                opened.envelope = Box::new(archive::Archive);
                opened.members.extend(archive::members(&member)?);
            }
            FileType::ThinArchive => {
                fail!(Unsupported, "is a thin archive, which only names its members; use one of those")
            }
            _ => opened.members.push(member),
        }
    }
    Ok(opened)
}

impl Opened {
    fn bare(file: View) -> Self {
        Self::of_one(NoEnvelope, file)
    }

    fn of_one(envelope: impl Envelope + 'static, bytes: View) -> Self {
        Self { envelope: Box::new(envelope), members: vec![Member::new(None, bytes)] }
    }
}

impl Member {
    fn new(label: Option<String>, bytes: View) -> Self {
        Self { label, bytes, is_in_archive: false, flash_spans: None }
    }

    fn flash(label: Option<String>, bytes: View, spans: Vec<Range<u64>>) -> Self {
        Self { flash_spans: Some(spans), ..Self::new(label, bytes) }
    }
}

impl Closed {
    /// `plan` holds each of `members` byte for byte, at its entry in `offsets`.
    fn around(plan: Plan, members: Vec<Rewritten>, offsets: &[u64]) -> Self {
        let pass = |(member, &offset): (Rewritten, &u64)| {
            Some(MemberPass { offset, len: member.plan.len(), run: member.last_pass? })
        };
        Self { plan, last_passes: members.into_iter().zip(offsets).filter_map(pass).collect() }
    }
}

impl From<Plan> for Closed {
    fn from(plan: Plan) -> Self {
        Self { plan, last_passes: Vec::new() }
    }
}

struct NoEnvelope;

impl Envelope for NoEnvelope {
    fn kind(&self) -> EnvelopeKind {
        EnvelopeKind::None
    }

    fn close(&self, members: Vec<Rewritten>) -> Result<Closed> {
        Ok(Closed::around(members[0].plan.clone(), members, &[0]))
    }
}
