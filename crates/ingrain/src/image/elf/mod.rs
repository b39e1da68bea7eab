//! Linked ELF files: programs and shared libraries, of either class and byte order.
//!
//! Data that changes its size goes to the *annex*: one read-only segment above all the others, which
//! each change takes apart and builds again. Code and the program's own data keep their addresses.
//!
//! ```text
//! file header, program headers    the table grows where it is                        room.rs
//! .interp, notes, hash tables     slid forward, or evicted, to let it
//! the other loaded bytes          less the whole pages of the old payload            reclaim.rs
//! annex                           evicted blocks, payloads and injected notes        layout.rs
//! sections that are not loaded                                                       sections.rs
//! section headers
//! whatever was appended to the file
//! ```
//!
//! `headers`, `notes`, `dynamic`, `sites` and `blocks` read the old file. `references` and `emit` plan the new one.

mod blocks;
mod dynamic;
mod emit;
mod headers;
mod inject;
mod layout;
mod notes;
mod reclaim;
mod references;
mod room;
mod sections;
mod sites;

use std::ops::Range;

use blocks::Block;
use headers::{Elf, Extent, Span};
use layout::Layout;
use notes::Note;
use sections::Sections;

use super::{Change, Image, Part, Rewritten, Site};
use crate::error::{Result, fail};
use crate::plan::Plan;

pub(super) struct ElfImage {
    elf: Elf,
    notes: Vec<Note>,
}

impl ElfImage {
    pub fn parse(file: &Plan) -> Result<Self> {
        let elf = Elf::parse(file)?;
        let notes = notes::read(&elf)?;
        Ok(Self { elf, notes })
    }

    /// Moves the first block from `choices` that there is room for. What was appended to it gets a
    /// section called `name`, if it has none of its own.
    fn move_to_annex(
        &self,
        edited: &Plan,
        name: &str,
        choices: impl FnOnce(&[Block]) -> Result<Vec<Block>>,
    ) -> Result<Plan> {
        let Self { elf, notes } = self;
        layout::check(elf)?;
        let sites = self.sites()?;
        let blocks = blocks::find(elf, notes, &sites)?;
        for subject in choices(&blocks)? {
            let Some(layout) = Layout::decide(elf, notes, &blocks, subject)? else { continue };
            let sections = Sections::decide(elf, &layout, name)?;
            let edited = references::follow(elf, notes, &sites, &layout, &sections, edited)?;
            return emit::plan(elf, &layout, &sections, &edited);
        }
        fail!(
            Unsupported,
            "has no room for another program header; link it with any object from `ingrain embed --updatable`, which brings some"
        )
    }
}

impl Image for ElfImage {
    fn sites(&self) -> Result<Vec<Site>> {
        sites::find(&self.elf, &self.notes)
    }

    fn sections(&self) -> Result<Vec<Part>> {
        let has_bytes = |kind| !matches!(kind, object::elf::SHT_NULL | object::elf::SHT_NOBITS);
        let sections = self.elf.sections.iter().filter(|section| has_bytes(section.sh_type));
        Ok(sections.map(|section| part(self.elf.name_of(section), section.in_file())).collect())
    }

    fn injected(&self) -> Result<Vec<Part>> {
        let notes = self.notes.iter().filter(|note| note.is_injected());
        Ok(notes.map(|note| part(&note.name, note.descriptor.clone())).collect())
    }

    fn is_signed(&self) -> Result<bool> {
        Ok(false)
    }

    /// Firmware is placed by its linker script, and nothing would load a new segment.
    fn can_move_payloads(&self) -> bool {
        sites::is_hosted(&self.elf, &self.notes) && self.elf.load_around(&self.elf.segment_table).is_some()
    }

    fn rewrite(&self, mut edited: Plan, change: Change) -> Result<Rewritten> {
        let plan = match change {
            Change::InPlace => edited,
            Change::Move { site, .. } if site.anchor.pinned || site.payload().is_empty() => {
                fail!(Unsupported, "'{}' must stay where it was linked; link with a larger --reserve", site.anchor.name)
            }
            Change::Move { site, anchor, payload } => {
                edited.overwrite(site.anchor_offset, anchor.to_bytes()?)?;
                let (align, dropped) = (anchor.align, vec![site.payload()]);
                let block = Block { align, dropped, appended: payload, ..Block::of_payload(site) };
                self.move_to_annex(&edited, &format!(".ingrain.{}", anchor.name), |_| Ok(vec![block]))?
            }
            Change::Inject(injection) => self.move_to_annex(&edited, inject::SECTION, |blocks| {
                inject::homes(&self.elf, &self.notes, blocks, injection)
            })?,
        };
        Ok(plan.into())
    }
}

fn part(name: &[u8], span: Range<u64>) -> Part {
    let offset = if span.is_empty() { 0 } else { span.start };
    Part { name: String::from_utf8_lossy(name).into_owned(), offset, len: span.size() }
}
