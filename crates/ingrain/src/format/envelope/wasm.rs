//! An optimised Wasm module as an envelope. Its one member is the same module with our data rejoined.

use super::{Closed, Envelope, EnvelopeKind, NoEnvelope, Opened};
use crate::base::error::Result;
use crate::format::common::image::Rewritten;
use crate::format::wasm::file::File;
use crate::format::wasm::rejoin::{offset_before_rejoining, rejoin};
use crate::io::plan::View;

struct SplitWasm {
    split: File,
    joined: File,
}

pub(super) fn open(file: View) -> Result<Opened> {
    let split = File::parse(&file)?;
    Ok(match rejoin(&split)? {
        Some(bytes) => Opened::of_one(SplitWasm { split, joined: File::parse(&bytes)? }, bytes),
        None => Opened::bare(file),
    })
}

impl Envelope for SplitWasm {
    fn kind(&self) -> EnvelopeKind {
        EnvelopeKind::SplitWasm
    }

    /// The rejoined module behaves just as the split one did, so it is not split again.
    fn close(&self, members: Vec<Rewritten>) -> Result<Closed> {
        NoEnvelope.close(members)
    }

    fn stored_offset(&self, offset: u64) -> u64 {
        let data_end = self.split.segments.last().map_or(0, |last| last.bytes.end);
        offset_before_rejoining(&self.split, &self.joined, offset).unwrap_or(data_end)
    }
}
