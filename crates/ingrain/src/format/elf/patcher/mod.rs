//! Linked ELF files: programs and shared libraries, of either class and byte order.
//!
//! Data that changes its size goes to the *annex*: one read-only segment above all the others, which
//! each change takes apart and builds again. Code and the program's own data keep their addresses.
//! The payload or note that a change is about is its *subject*.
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
//! `headers`, `notes`, `dynamic`, `relocations`, `symbols`, `sites` and `search` read the old file. `blocks`
//! finds what could move, and `named` and `code` what of that must not. `references` and `write` plan
//! the new file. `annex` runs those passes in order, and `check` judges the result.

mod annex;
mod blocks;
mod check;
mod code;
mod dynamic;
mod headers;
mod inject;
mod layout;
mod named;
mod notes;
mod reclaim;
mod references;
mod relocations;
mod room;
mod search;
mod sections;
mod sites;
mod symbols;
mod write;

use std::cell::OnceCell;
use std::ops::Range;

use blocks::Block;
use headers::{ElfFile, Extent};

use crate::base::error::{Result, fail};
use crate::format::common::image::{Change, Image, Injection, Part, Rewritten, Site};
use crate::format::common::spans::after;
use crate::io::plan::{Plan, View};
use crate::model::advice::LinkAdvice;
use crate::model::anchor::Anchor;

pub(crate) struct ElfImage {
    elf: ElfFile,
    /// Cached, since finding them can take a search of the whole file.
    sites: OnceCell<Vec<Site>>,
}

impl ElfImage {
    pub fn parse(file: &View) -> Result<Self> {
        let mut elf = ElfFile::parse(file)?;
        elf.notes = notes::read(&elf)?;
        Ok(Self { elf, sites: OnceCell::new() })
    }

    pub fn entry(&self) -> u64 {
        self.elf.header.e_entry
    }

    /// What firmware keeps in flash: each loaded section, at its physical address. Whole segments would not do, since
    /// the first may take in the file's headers.
    pub fn stored_sections(&self) -> Result<Vec<(u64, View)>> {
        let loaded = self.elf.sections.iter().filter(|section| section.sh_flags.contains(object::elf::SHF_ALLOC));
        let stored = loaded.map(Extent::in_file).filter(|span| !span.is_empty()).filter_map(|span| {
            let load = self.elf.load_around(&span)?;
            let address = load.p_paddr.saturating_add(span.start - load.p_offset);
            Some(self.elf.file.part(&span).map(|contents| (address, contents)))
        });
        stored.collect()
    }

    fn move_payload(&self, mut edited: Plan, site: &Site, anchor: &Anchor, payload: &Plan) -> Result<Plan> {
        edited.overwrite(site.anchor_offset, anchor.to_bytes()?)?;
        let choices = |blocks: &[Block]| {
            // If something else refers to the old payload, it stays, and the new one is a fresh block.
            let can_move = blocks.iter().any(|block| block.span == site.payload());
            let span = if can_move { site.payload() } else { edited.len()..edited.len() };
            let dropped = vec![span.clone()];
            Ok(vec![Block { span, align: anchor.align, dropped, appended: payload.clone(), ..Block::of_payload(site) }])
        };
        let name = &anchor.name;
        annex::move_in(&self.elf, &self.sites()?, &edited, &format!(".ingrain.{name}"), choices)?.or_else(|obstacle| {
            let fact = format!("'{name}' must move, and there is no room for another program header");
            if anchor.capacity <= site.anchor.capacity {
                fail!(Unsupported, advice: LinkAdvice::AvoidFolding, [fact]);
            }
            fail!(Unsupported, advice: LinkAdvice::Reserve { size: anchor.size }, "{fact} before {obstacle}")
        })
    }

    fn inject(&self, edited: &Plan, injection: &Injection) -> Result<Plan> {
        let choices = |blocks: &[Block]| inject::candidates(&self.elf, blocks, injection);
        annex::move_in(&self.elf, &self.marked_sites()?, edited, notes::INJECTED_SECTION, choices)?.or_else(
            |obstacle| {
                let advice = LinkAdvice::LinkInsteadOfInjecting;
                fail!(Unsupported, advice: advice, "has no room for another program header before {obstacle}")
            },
        )
    }
}

impl Image for ElfImage {
    fn sites(&self) -> Result<Vec<Site>> {
        if let Some(sites) = self.sites.get() {
            return Ok(sites.clone());
        }
        let sites = sites::find(&self.elf)?;
        Ok(self.sites.get_or_init(|| sites).clone())
    }

    fn marked_sites(&self) -> Result<Vec<Site>> {
        if sites::is_unmarked(&self.elf) { Ok(Vec::new()) } else { self.sites() }
    }

    fn is_payload_named(&self, site: &Site) -> Result<bool> {
        let mut blocks = vec![Block::of_payload(site)];
        named::remove_named_by_symbols(&self.elf, &mut blocks)?;
        Ok(blocks.is_empty())
    }

    fn sections(&self) -> Result<Vec<Part>> {
        let has_bytes = |kind| !matches!(kind, object::elf::SHT_NULL | object::elf::SHT_NOBITS);
        let sections = self.elf.sections.iter().filter(|section| has_bytes(section.sh_type));
        Ok(sections.map(|section| part(self.elf.name_of(section), section.in_file())).collect())
    }

    fn injected(&self) -> Result<Vec<Part>> {
        let notes = self.elf.notes.iter().filter(|note| note.is_injected());
        Ok(notes.map(|note| part(&note.name, note.descriptor.clone())).collect())
    }

    fn appended(&self) -> Result<Vec<Range<u64>>> {
        let described = self.elf.occupied().chain(self.elf.loads().map(Extent::in_file));
        let end = described.filter(|span| !span.is_empty()).map(|span| span.end).fold(0, u64::max);
        Ok(after(end, &self.elf.file))
    }

    /// Firmware is placed by its linker script, and nothing would load a new segment.
    fn can_move_payloads(&self) -> bool {
        sites::is_hosted(&self.elf) && self.elf.load_around(&self.elf.segment_table).is_some()
    }

    fn can_leave_payloads(&self) -> bool {
        true
    }

    fn check(&self) -> Result<()> {
        check::headers(&self.elf)
    }

    fn rewrite(&self, edited: Plan, change: Change) -> Result<Rewritten> {
        let plan = match change {
            Change::InPlace => edited,
            Change::Move { site, anchor, .. } if site.anchor.pinned || site.payload().is_empty() => {
                fail!(Unsupported, advice: LinkAdvice::Reserve { size: anchor.size }, "'{}' must stay where it was linked", anchor.name)
            }
            Change::Move { site, anchor, payload } => self.move_payload(edited, site, &anchor, &payload)?,
            Change::Inject(injection) => self.inject(&edited, &injection)?,
        };
        Ok(plan.into())
    }
}

fn part(name: &[u8], span: Range<u64>) -> Part {
    Part { name: String::from_utf8_lossy(name).into_owned(), span: if span.is_empty() { 0..0 } else { span } }
}
