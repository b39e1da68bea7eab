//! Updates the symbol table for a new layout, for debuggers and `strip`.

use std::ops::Range;

use object::{LittleEndian as LE, macho, pod};

use super::layout::{ChangedSegment, Layout};
use super::parse::{Binary, section_numbers};
use crate::base::error::Result;
use crate::io::plan::{CHUNK, Plan, cut};

/// Gives each symbol its section's new number, and its new address if it moved.
pub(super) fn update(binary: &Binary, layout: &Layout, changed: &ChangedSegment, file: &mut Plan) -> Result<()> {
    let numbers = renumbering(binary, layout, changed);
    let old_numbers = changed.old.map_or(0..0, |old| section_numbers(&binary.segments, old));
    let address = layout.segments[changed.new].header.vmaddr;

    let Range { start, end } = binary.symbols()?;
    let mut table = Plan::default();
    for span in cut(0..end - start, CHUNK) {
        let old = file.slice(start + span.start, span.end - span.start)?;
        let mut bytes = old.read(0, old.len())?;
        let mut has_changed = false;
        for entry in pod::slice_from_all_bytes_mut::<macho::Nlist64<LE>>(&mut bytes).unwrap_or_default() {
            let number = entry.n_sect;
            let value = entry.n_value.get(LE);
            entry.n_sect = numbers.get(usize::from(number)).copied().unwrap_or(number);
            if old_numbers.contains(&number.into())
                && let Some((from, to)) = changed.moves.range(..=value).next_back()
            {
                entry.n_value.set(LE, (address + to).wrapping_add(value - from));
            }
            has_changed |= entry.n_sect != number || entry.n_value.get(LE) != value;
        }
        table.append(if has_changed { bytes.into() } else { old })?;
    }
    file.overwrite(start, table)
}

/// The new number of each section, by its old one. 0 stands for none.
fn renumbering(binary: &Binary, layout: &Layout, changed: &ChangedSegment) -> Vec<u8> {
    let is_added = layout.segments.len() > binary.segments.len();
    let numbers = binary.segments.iter().enumerate().flat_map(|(old, segment)| {
        let new =
            if changed.old == Some(old) { changed.new } else { old + usize::from(is_added && old >= changed.new) };
        section_numbers(&layout.segments, new).take(segment.sections.len())
    });
    std::iter::once(0).chain(numbers.map(|number| number as u8)).collect()
}
