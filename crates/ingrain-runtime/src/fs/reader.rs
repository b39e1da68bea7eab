//! A file of any layer that is read piece by piece.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use crate::Stream;

/// `Read` and `Seek` for a file of an [`Fs`](super::Fs). It does not buffer.
#[derive(Debug)]
pub struct Reader<'a>(Source<'a>);

#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "a box would cost each packed file an allocation")]
enum Source<'a> {
    Packed(Stream<'a>),
    OnDisk(File),
}

impl<'a> Reader<'a> {
    pub(super) fn packed(stream: Stream<'a>) -> Self {
        Self(Source::Packed(stream))
    }

    pub(super) fn on_disk(file: File) -> Self {
        Self(Source::OnDisk(file))
    }
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match &mut self.0 {
            Source::Packed(stream) => stream.read(buffer),
            Source::OnDisk(file) => file.read(buffer),
        }
    }
}

impl Seek for Reader<'_> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        match &mut self.0 {
            Source::Packed(stream) => stream.seek(target),
            Source::OnDisk(file) => file.seek(target),
        }
    }
}
