//! A file of any layer that is read piece by piece.

use std::boxed::Box;
use std::io::{self, Read, Seek, SeekFrom};
use std::vec::Vec;
use std::{fmt, fs, slice};

use super::bundle_file::Member;
use super::layer::Node;
use crate::stream::position_after;
use crate::{Error, Stream};

/// `Read` and `Seek` for a file of an [`Fs`](super::Fs). It does not buffer.
pub struct Reader<'a>(Source<'a>);

#[allow(clippy::large_enum_variant, reason = "a box would cost each packed file an allocation")]
enum Source<'a> {
    Packed(Stream<'a>),
    OnDisk(fs::File),
    /// A member that is not compressed.
    InFile {
        member: Member<'a>,
        position: u64,
    },
    /// A compressed member. The stream borrows the stored bytes, so it comes first, and is dropped first.
    Loaded {
        stream: Box<Stream<'a>>,
        _stored: Vec<u8>,
    },
}

impl<'a> Reader<'a> {
    pub(super) fn of(node: Node<'a, '_>) -> Result<Self, Error> {
        Ok(Self(match node {
            Node::Packed(_, file) => Source::Packed(file.stream()?),
            Node::OnDisk(folder, path, _) => Source::OnDisk(folder.open(path)?),
            Node::InFile(member) if member.is_compressed() => {
                let stored = member.load_stored()?;
                // SAFETY: the bytes are on the heap, so they stay in place when the vector moves. Nothing changes them,
                // they outlive the stream, and `Reader` hands out no borrow of them.
                let borrowed = unsafe { slice::from_raw_parts(stored.as_ptr(), stored.len()) };
                Source::Loaded { stream: Box::new(member.file(borrowed)?.stream()?), _stored: stored }
            }
            Node::InFile(member) => Source::InFile { member, position: 0 },
            Node::Folder => return Err(Error::NotFound),
        }))
    }
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match &mut self.0 {
            Source::Packed(stream) => stream.read(buffer),
            Source::Loaded { stream, .. } => stream.read(buffer),
            Source::OnDisk(file) => file.read(buffer),
            Source::InFile { member: Member { bundle, entry, .. }, position } => {
                let start = entry.size.min(*position);
                let len = (entry.size - start).min(buffer.len() as u64);
                bundle.read_at(entry.offset + start, &mut buffer[..len as usize])?;
                *position += len;
                Ok(len as usize)
            }
        }
    }
}

impl Seek for Reader<'_> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        match &mut self.0 {
            Source::Packed(stream) => stream.seek(target),
            Source::Loaded { stream, .. } => stream.seek(target),
            Source::OnDisk(file) => file.seek(target),
            Source::InFile { member, position } => {
                position_after(target, *position, member.entry.size).inspect(|reached| *position = *reached)
            }
        }
    }
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Reader").finish_non_exhaustive()
    }
}
