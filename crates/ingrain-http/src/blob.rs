//! A run of bytes that a response can be made from.

use std::fs;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

use ingrain_runtime::Encoding;

pub(crate) type Reader = Box<dyn Read + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Blob {
    pub contents: Contents,
    pub len: u64,
    /// Hexadecimal digits that change with the bytes.
    pub id: String,
}

#[derive(Clone)]
pub(crate) enum Contents {
    Bytes(&'static [u8]),
    /// The bundle's own compression is undone on the way.
    Compressed(ingrain_runtime::File<'static>),
    /// Its readers share one position, so they must come one after another.
    Disk(Arc<fs::File>),
}

impl Blob {
    pub fn read(&self) -> io::Result<Reader> {
        Ok(self.read_near(0)?.0)
    }

    /// A reader, and its position. That is `start` where a seek is quick, and otherwise 0.
    pub fn read_near(&self, start: u64) -> io::Result<(Reader, u64)> {
        Ok(match &self.contents {
            Contents::Bytes(bytes) => (Box::new(&bytes[start as usize..]), start),
            Contents::Compressed(file) => {
                let mut stream = file.stream()?;
                // In gzip and brotli a seek decodes all that it passes.
                let position =
                    if matches!(file.encoding(), Encoding::Zstd | Encoding::ZstdDictionary) { start } else { 0 };
                stream.set_position(position);
                (Box::new(stream), position)
            }
            Contents::Disk(file) => (Box::new(Arc::clone(file)), (&**file).seek(SeekFrom::Start(start))?),
        })
    }
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
