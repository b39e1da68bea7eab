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

pub(super) mod fat;
mod text;
mod uf2;

use object::read::archive::ArchiveFile;

use super::common::image::Rewritten;
use super::detect::{FileType, detect};
use super::firmware::advice::FirmwareAdvice;
use super::firmware::hex::IntelHex;
use super::firmware::memory::unerased_end;
use super::firmware::srec::Srec;
use super::firmware::{ADDRESS_SPACE, ERASED, Program};
use super::wasm;
use crate::base::error::{Result, fail};
use crate::base::message::Message;
use crate::io::plan::View;
use crate::io::tables::with_tables;
use crate::model::partition::Partition;

/// What must be remembered of a file to write it back around new members.
pub(crate) struct Envelope {
    pub kind: EnvelopeKind,
    /// Why the file, as a whole, would not do its job.
    pub fault: Option<Message>,
    /// The parts of the file that belong to no member and that closing it drops, each with its offset.
    pub gaps: Vec<(u64, View)>,
    close: Box<dyn Fn(Vec<Rewritten>) -> Result<Rewritten>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum EnvelopeKind {
    None,
    Fat,
    /// Also a fat file that holds an archive.
    Archive,
    /// Any file that is nothing else. It is firmware only if our data is found in it.
    RawFirmware,
    Firmware {
        format: &'static str,
    },
}

pub(crate) struct Opened {
    pub envelope: Envelope,
    pub members: Vec<Member>,
}

pub(crate) struct Member {
    /// Its name in an archive and its machine in a fat file. `None` where there can be only one member.
    pub label: Option<String>,
    pub bytes: View,
    /// If so, it need not be an image: an archive can hold anything.
    pub is_in_archive: bool,
    /// The same bytes, if they are flash.
    pub program: Option<Program>,
}

/// Takes every envelope off `file`.
pub(crate) fn open(file: View) -> Result<Opened> {
    match detect(&file)? {
        // The rejoined module behaves just as the split one did, so closing does not split it again.
        FileType::Wasm => Ok(Opened::bare(wasm::rejoin::rejoin(&wasm::file::File::parse(&file)?)?.unwrap_or(file))),
        _ => open_as_stored(file),
    }
}

/// As [`open`], but an optimised Wasm module stays in its pieces.
pub(crate) fn open_as_stored(file: View) -> Result<Opened> {
    match detect(&file)? {
        FileType::IntelHex => text::open::<IntelHex>(&file),
        FileType::Srec => text::open::<Srec>(&file),
        FileType::Utf16Records => {
            fail!(Input, advice: FirmwareAdvice::SaveAsAscii, "line 1: it is UTF-16, which no flashing tool reads")
        }
        FileType::Uf2 => uf2::open(&file),
        _ if file.len() > ADDRESS_SPACE => split(file),
        FileType::Bundle if Partition::read(&file, 0, file.len())?.is_some_and(|bundle| bundle.is_updatable) => {
            open_raw(file)
        }
        FileType::Unknown => open_raw(file),
        _ => split(file),
    }
}

/// A raw image's member is the file and then erased flash, which tools often trim off.
fn open_raw(mut flash: View) -> Result<Opened> {
    let data = 0..flash.len();
    let end = data.end;
    flash.fill(ERASED, ADDRESS_SPACE - end)?;
    let program = Program { flash, spans: vec![data], ..Program::empty() };
    Ok(Opened::new(EnvelopeKind::RawFirmware, vec![Member::flash(None, program)], move |members| {
        let flash = &members[0].plan;
        Ok(flash.slice(0, unerased_end(flash, end..ADDRESS_SPACE)?)?.into())
    }))
}

/// Takes off only the envelopes that store their members byte for byte. It reads none of the members' data.
pub(crate) fn split(file: View) -> Result<Opened> {
    match detect(&file)? {
        FileType::Fat => open_archives(fat::open(&file)?),
        _ => open_archives(Opened::bare(file)),
    }
}

/// Puts the members of each archive in that archive's place.
fn open_archives(outer: Opened) -> Result<Opened> {
    let mut opened = Opened { envelope: outer.envelope, members: Vec::new() };
    for member in outer.members {
        match detect(&member.bytes)? {
            FileType::Archive => {
                opened.envelope.kind = EnvelopeKind::Archive;
                opened.members.extend(archive_members(&member)?);
            }
            FileType::ThinArchive => {
                fail!(Unsupported, "is a thin archive, which only names its members; use one of those")
            }
            _ => opened.members.push(member),
        }
    }
    Ok(opened)
}

/// `library` is the whole file, or a slice of a fat one.
fn archive_members(library: &Member) -> Result<Vec<Member>> {
    let slice = library.label.as_ref().map_or(String::new(), |slice| format!(" ({slice})"));
    with_tables(&library.bytes, |data| {
        let members = ArchiveFile::parse(data)?.members().map(|member| {
            let member = member?;
            let (offset, len) = member.file_range();
            let label = format!("{}{slice}", String::from_utf8_lossy(member.name()));
            Ok(Member { is_in_archive: true, ..Member::new(Some(label), library.bytes.slice(offset, len)?) })
        });
        members.collect()
    })
}

impl Envelope {
    /// Fails early if [`Envelope::close`] would refuse, so that no work is wasted.
    pub fn check_can_close(&self) -> Result<()> {
        if self.kind == EnvelopeKind::Archive {
            fail!(Unsupported, "is a static library; change the program that it is linked into, or write it again");
        }
        Ok(())
    }

    /// Plans the whole file. `members` has one entry for each that it was opened with, in order.
    pub fn close(&self, members: Vec<Rewritten>) -> Result<Rewritten> {
        self.check_can_close()?;
        (self.close)(members)
    }
}

impl Opened {
    fn new(
        kind: EnvelopeKind,
        members: Vec<Member>,
        close: impl Fn(Vec<Rewritten>) -> Result<Rewritten> + 'static,
    ) -> Self {
        Self { envelope: Envelope { kind, fault: None, gaps: Vec::new(), close: Box::new(close) }, members }
    }

    fn bare(file: View) -> Self {
        Self::new(EnvelopeKind::None, vec![Member::new(None, file)], |mut members| Ok(members.remove(0)))
    }
}

impl Member {
    fn new(label: Option<String>, bytes: View) -> Self {
        Self { label, bytes, is_in_archive: false, program: None }
    }

    fn flash(label: Option<String>, program: Program) -> Self {
        Self { label, bytes: program.flash.clone(), is_in_archive: false, program: Some(program) }
    }
}
