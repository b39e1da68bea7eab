//! Data that was appended to a program. A change leaves it at the end of the file, but at another offset, and after
//! other bytes. So it must be of a kind that its reader finds from the end, and that holds no checksum of the program:
//!
//! - zeros, which only pad the file;
//! - a zip archive whose offsets count from its own start, as `cat` leaves it;
//! - PyInstaller's archive;
//! - a short text, or data that ends with its own length, if there is no sign of an offset or a checksum.

use std::ops::Range;

use crate::base::error::{Result, fail};
use crate::base::size::KIB;
use crate::format::common::advice::FormatAdvice;
use crate::format::common::image::Image;
use crate::format::detect::foreign::{self, ZipEnd};
use crate::format::firmware::checksum::search::{Search, numbers};
use crate::io::plan::View;

const MAX_TEXT: u64 = 4 * KIB;
/// A longer run of characters with no space may be a hash or a signature.
const MAX_WORD: usize = 26;
/// The most that follows the data: its length, and a magic number.
const MAX_TRAILER: u64 = 32;
/// With 4096-bit RSA. A signature may end with its length too.
const MAX_SIGNATURE: u64 = 512;
/// How much of the data's start and end is searched for offsets.
const EDGE: u64 = MAX_SIGNATURE;

const PYINSTALLER_MAGIC: &[u8] = b"MEI\x0c\x0b\x0a\x0b\x0e";
/// Its trailer, and the padding before a certificate.
const PYINSTALLER_TRAILER: u64 = 88 + 7;

pub(super) fn check(file: &View, image: &dyn Image, span: Range<u64>) -> Result<()> {
    let data = file.part(&span)?;
    let name = foreign::name(&data)?;
    let is_safe = match ZipEnd::of(&data)? {
        Some(zip) => is_free_zip(&data, &zip)?,
        None if is_pyinstaller_archive(&data)? => true,
        None => data.is_all(0)? || is_found_from_the_end(&data, &span)? && !is_tied_to_program(file, image, &span)?,
    };
    if !is_safe {
        fail!(
            Unsupported,
            advice: FormatAdvice::ChangeBeforeAppending,
            "has {} appended at {:#x}, which may hold its own offset or a checksum of the program",
            name.unwrap_or("unknown data"),
            span.start
        );
    }
    Ok(())
}

/// Only a line of text may precede it, as in the launchers that pip writes.
fn is_free_zip(data: &View, zip: &ZipEnd) -> Result<bool> {
    let Some(origin) = zip.origin.filter(|origin| *origin <= MAX_TEXT) else { return Ok(false) };
    Ok(origin == 0 || data.read(0, origin)?.starts_with(b"#!"))
}

fn is_pyinstaller_archive(data: &View) -> Result<bool> {
    Ok(data.find(data.len().saturating_sub(PYINSTALLER_TRAILER)..data.len(), PYINSTALLER_MAGIC)?.is_some())
}

fn is_found_from_the_end(data: &View, span: &Range<u64>) -> Result<bool> {
    let len = data.len();
    if len <= MAX_TEXT
        && let Ok(text) = String::from_utf8(data.read(0, len)?)
        && !text.contains(|c: char| c.is_control() && !c.is_whitespace())
    {
        let may_be_number = |word: &str| word.len() > 2 && word.chars().any(|c| c.is_ascii_digit());
        let has_number = text.split(|c: char| !c.is_ascii_alphanumeric()).any(may_be_number);
        return Ok(!has_number && text.split_whitespace().all(|word| word.len() <= MAX_WORD));
    }
    if len <= MAX_SIGNATURE + MAX_TRAILER {
        return Ok(false);
    }
    let is_length = |number: &u64| (len - MAX_TRAILER..=len).contains(number);
    let trailer = data.read(len - MAX_TRAILER, MAX_TRAILER)?;
    let Some(length) = numbers(&trailer, 1).find(is_length) else { return Ok(false) };
    // A length that counts the trailer too does not say where that starts.
    let fields = if length == len { &trailer[..] } else { &trailer[(MAX_TRAILER - (len - length)) as usize..] };
    let is_offset = |number: u64| !is_length(&number) && (span.start..=span.end).contains(&number);
    if numbers(fields, 1).any(is_offset) {
        return Ok(false);
    }
    // A header or an index may hold offsets too. Among so many bytes, 32 bits would point into the data by chance.
    let has_offset = |bytes: Vec<u8>| {
        let mut wide = bytes.array_windows::<8>().flat_map(|it| [u64::from_le_bytes(*it), u64::from_be_bytes(*it)]);
        wide.any(is_offset) || numbers(&bytes, 1).any(|number| is_offset(number) && number <= span.start + MAX_TRAILER)
    };
    Ok(!has_offset(data.read(0, EDGE)?) && !has_offset(data.read(len - EDGE, EDGE)?))
}

/// The linker's tables are left out: they are full of addresses, and one often equals the size of the file.
fn places_for_an_offset(file: &View, image: &dyn Image) -> Result<Vec<Range<u64>>> {
    const TABLES: [&str; 9] = [".debug", ".dyn", ".eh_frame", ".got", ".pdata", ".rel.", ".rela.", ".relr.", ".symtab"];
    const FILE_HEADER: u64 = 64;
    let sections = image.sections()?;
    let header = 0..if sections.is_empty() { file.len() } else { file.len().min(FILE_HEADER) };
    let own = sections.into_iter().filter(|section| !TABLES.iter().any(|table| section.name.starts_with(table)));
    Ok(own.map(|section| section.span).chain([header]).collect())
}

/// Whether the file holds the offset of the data, or the data ends with a checksum of the file or the program.
fn is_tied_to_program(file: &View, image: &dyn Image, span: &Range<u64>) -> Result<bool> {
    let mut holds_offset = file.find(0..file.len(), span.start.to_string().as_bytes())?.is_some();
    for place in places_for_an_offset(file, image)? {
        holds_offset |= file.any_chunk(&place, |chunk| numbers(chunk, 4).any(|number| number == span.start))?;
    }
    let (whole, program) = (0..span.end, 0..span.start);
    let search = Search { flash: file, spans: &[whole], changed: program.clone(), crcs: &[], member: Some(program) };
    Ok(holds_offset || !search.run()?.is_empty())
}
