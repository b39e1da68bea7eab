//! Files that a linker has written: finding our data in them, and planning a changed copy.
//!
//! One folder for each format implements [`Image`]. They know nothing of bundles, and write nothing.

use std::ops::Range;

use crate::base::error::Result;
use crate::io::plan::{Plan, View};
use crate::model::anchor::{Anchor, PayloadKind};

/// One program, library or object for one machine. Offsets count from its own first byte.
pub(crate) trait Image {
    /// Every anchor that the program can reach, and none that merely lies inside a payload.
    fn sites(&self) -> Result<Vec<Site>>;

    /// As [`Image::sites`], but may skip searching a file whose headers show no sign of an anchor.
    fn marked_sites(&self) -> Result<Vec<Site>> {
        self.sites()
    }

    /// Whether a symbol shows that the bytes of this payload are also other data of the program.
    fn is_payload_named(&self, _: &Site) -> Result<bool> {
        Ok(false)
    }

    /// The sections that have bytes in the file. On Mach-O a name is `SEGMENT,SECTION`.
    fn sections(&self) -> Result<Vec<Part>>;

    /// Resources that have no anchor. They are found by their symbols, and only in an object.
    fn resources(&self) -> Result<Vec<Part>> {
        Ok(Vec::new())
    }

    /// Data that is found by name alone: what `inject` or postject added, and RCDATA resources.
    fn injected(&self) -> Result<Vec<Part>> {
        Ok(Vec::new())
    }

    /// The bytes after all that its headers describe. [`Image::rewrite`] keeps them last.
    fn appended(&self) -> Result<Vec<Range<u64>>> {
        Ok(Vec::new())
    }

    /// Whether there is a signature that we could not make again. [`Image::rewrite`] removes it.
    fn is_signed(&self) -> Result<bool> {
        Ok(false)
    }

    /// Whether [`Change::Move`] is possible at all. On bare metal and in Wasm it is not.
    fn can_move_payloads(&self) -> bool {
        false
    }

    /// Whether [`Change::Move`] leaves the old bytes alone when a symbol or another anchor leads to them.
    fn can_leave_payloads(&self) -> bool {
        false
    }

    /// Checks that the headers agree with each other, and that no section lies over another. Reads no contents.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Plans the changed file. `edited` is this file with some contents overwritten, and is what
    /// to take unchanged bytes from. This is cheap, and is also called just to learn the layout.
    fn rewrite(&self, edited: Plan, change: Change) -> Result<Rewritten>;
}

/// An anchor in a file. All of its payload's capacity lies within that file.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub anchor: Anchor,
    pub anchor_offset: u64,
    pub payload_offset: u64,
}

/// A named run of a file's bytes.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub name: String,
    pub span: Range<u64>,
}

/// What a named run of bytes is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ItemKind {
    /// A tree of files, from `pack`.
    Bundle,
    /// One file, from `embed`. A linked program shows only those that are updatable.
    Resource,
    /// Data from `inject` or postject, or a Windows RCDATA resource.
    Injected,
}

impl From<PayloadKind> for ItemKind {
    fn from(kind: PayloadKind) -> Self {
        if kind == PayloadKind::Bundle { Self::Bundle } else { Self::Resource }
    }
}

pub(crate) enum Change<'a> {
    /// Nothing moves. Signatures and checksums are still brought up to date.
    InPlace,
    /// Puts the payload of `site` at a new address, and erases the old one unless other data shares it.
    /// `anchor` is complete but for its distance, and `payload` is as long as its capacity. Where the
    /// payload starts in the file should not depend on its length, so that it can be streamed there.
    Move { site: &'a Site, anchor: Anchor, payload: Plan },
    /// Adds data by postject's conventions. The fuse is already flipped in `edited`.
    Inject(Injection<'a>),
}

pub(crate) struct Injection<'a> {
    pub name: &'a str,
    pub data: Plan,
    pub macho_segment: &'a str,
    /// Without it, a name that is already there is refused.
    pub overwrite: bool,
}

pub(crate) struct Rewritten {
    pub plan: Plan,
    /// A fat file has one for each slice that needs it.
    pub last_passes: Vec<LastPass>,
}

impl Rewritten {
    /// Runs the last passes on the plan itself, for an image that is changed again before it is written.
    pub fn finish(mut self) -> Result<Plan> {
        for last_pass in self.last_passes {
            let (offset, bytes) = last_pass(&self.plan)?;
            self.plan.overwrite(offset, bytes)?;
        }
        Ok(self.plan)
    }
}

/// Reads the written file, and returns a checksum or signature with the offset set aside for it.
pub(crate) type LastPass = Box<dyn FnOnce(&View) -> Result<(u64, Vec<u8>)>>;

impl From<Plan> for Rewritten {
    fn from(plan: Plan) -> Self {
        Self { plan, last_passes: Vec::new() }
    }
}
