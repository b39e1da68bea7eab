//! Moves one block to the annex: the passes of a change, in order.

use super::blocks::{self, Block};
use super::headers::ElfFile;
use super::layout::{self, Layout};
use super::notes;
use super::sections::Sections;
use super::{named, references, room, write};
use crate::base::error::Result;
use crate::format::common::image::Site;
use crate::io::plan::Plan;

/// Given the blocks that may move, `choices` returns the candidates for the subject, the best first.
/// The new bytes get a section called `name`, unless the subject already has a section to itself.
/// The inner error says what the table of program headers would have to grow into.
pub(super) fn move_in(
    elf: &ElfFile,
    sites: &[Site],
    edited: &Plan,
    name: &str,
    choices: impl Fn(&[Block]) -> Result<Vec<Block>>,
) -> Result<Result<Plan, String>> {
    layout::check(elf)?;
    let mut blocks = blocks::find(elf, sites)?;
    let has_all_symbols = named::remove_named_by_symbols(elf, &mut blocks)?;
    let mut layout = first_that_fits(elf, &blocks, choices(&blocks)?)?;

    // Reading the code is slow, so it is done only if a note or table would move.
    if !has_all_symbols && layout.as_ref().is_some_and(|layout| layout.moves_linked_block) {
        named::remove_referenced(elf, &mut blocks)?;
        layout = first_that_fits(elf, &blocks, choices(&blocks)?)?;
    }
    let Some(layout) = layout else {
        return match notes::join_segments(elf) {
            Some(joined) => move_in(&joined, sites, edited, name, choices),
            None => room::obstacle(elf, &blocks).map(Err),
        };
    };
    let sections = Sections::decide(elf, &layout, name)?;
    let edited = references::follow(elf, sites, &layout, &sections, edited)?;
    write::plan(elf, &layout, &sections, &edited).map(Ok)
}

fn first_that_fits(elf: &ElfFile, blocks: &[Block], subjects: Vec<Block>) -> Result<Option<Layout>> {
    subjects.into_iter().find_map(|subject| Layout::decide(elf, blocks, subject).transpose()).transpose()
}
