//! A static library as an envelope. It can be read, but not changed: its members are not linked yet.

use object::read::archive::ArchiveFile;

use super::{Closed, Envelope, EnvelopeKind, Member};
use crate::base::error::{Error, ErrorKind, Result};
use crate::format::common::image::Rewritten;
use crate::io::tables::with_tables;

pub(super) struct Archive;

/// `library` is the whole file, or a slice of a fat one.
pub(super) fn members(library: &Member) -> Result<Vec<Member>> {
    let label = |name: String| match &library.label {
        Some(slice) => format!("{name} ({slice})"),
        None => name,
    };
    with_tables(&library.bytes, |data| {
        let members = ArchiveFile::parse(data)?.members().map(|member| {
            let member = member?;
            let (offset, len) = member.file_range();
            let label = label(String::from_utf8_lossy(member.name()).into_owned());
            Ok(Member { is_in_archive: true, ..Member::new(Some(label), library.bytes.slice(offset, len)?) })
        });
        members.collect()
    })
}

impl Envelope for Archive {
    fn kind(&self) -> EnvelopeKind {
        EnvelopeKind::Archive
    }

    fn check_can_close(&self) -> Result<()> {
        Err(refusal())
    }

    fn close(&self, _: Vec<Rewritten>) -> Result<Closed> {
        Err(refusal())
    }
}

fn refusal() -> Error {
    ErrorKind::Unsupported.because("is a static library; change the program that it is linked into, or write it again")
}
