//! Static libraries, always with a symbol index: some linkers refuse one that has none.
//!
//! ```text
//! GNU (ELF, COFF, Wasm)                      BSD (Apple)
//! !<arch>                                    !<arch>
//! /      count, member offsets, names        __.SYMDEF   (name, member offset) pairs, names
//! //     member names too long for a header
//! the members, aligned to 2                  the members, each after its name, aligned to 8
//! ```
//!
//! Each part has a header of 60 characters, with no time or owner. Zeros after the index's names
//! line the first member up with the blocks of the file that it is copied from.

use std::ops::Range;

use crate::base::error::{Result, fail};
use crate::base::size::{Size, add, align_up, narrow};
use crate::io::plan::{Plan, View};

pub(super) const MAGIC: &[u8] = b"!<arch>\n";
pub(super) const THIN_MAGIC: &[u8] = b"!<thin>\n";
const HEADER_SIZE: u64 = 60;
const NAME_WIDTH: usize = 16;
const SIZE_FIELD: Range<usize> = 48..58;
/// A header has ten decimal digits for a size.
const MAX_MEMBER_SIZE: u64 = 9_999_999_999;

pub(crate) struct NewMember {
    /// Need not be unique, and holds no `/` or line end.
    pub name: String,
    /// What it defines, as the linker spells it: with any leading underscore.
    pub symbols: Vec<String>,
    pub contents: Plan,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Flavour {
    Gnu,
    Bsd,
}

pub(crate) fn of_members(members: Vec<NewMember>, flavour: Flavour) -> Result<Plan> {
    let mut body = Plan::default();
    let mut long_names = String::new();
    let mut symbols = Vec::new();
    let mut first_contents = None;
    for member in members {
        let offset = body.len();
        symbols.extend(member.symbols.into_iter().map(|name| (name, offset)));
        let name = flavour.name_field(&member.name, &mut long_names);
        let start = flavour.append(&mut body, &name, member.contents)?;
        first_contents.get_or_insert(start);
    }
    let mut name_table = Plan::default();
    if !long_names.is_empty() {
        flavour.append(&mut name_table, "//", long_names.into_bytes().into())?;
    }

    let front = |body_offset: u64, padding: u64| {
        let mut file = Plan::from(MAGIC.to_vec());
        flavour.append(&mut file, flavour.index_name(), flavour.index(&symbols, body_offset, padding)?.into())?;
        file.append(name_table.clone())?;
        Ok::<_, crate::Error>(file)
    };
    // A linker maps the file and reads the object's tables in place, so it is best aligned.
    let earliest = front(0, 0)?.len();
    let lead = first_contents.unwrap_or(0);
    let body_offset = body.slice(lead, body.len() - lead)?.best_offset(add(earliest, lead)?, 8)? - lead;
    let mut file = front(body_offset, body_offset - earliest)?;
    file.append(body)?;
    Ok(file)
}

/// Where the first member's contents lie, in a GNU library that we planned. `None` for a file that is no library.
pub(super) fn first_member(file: &View) -> Result<Option<Range<u64>>> {
    let mut offset = MAGIC.len() as u64;
    if file.read(0, offset)? != MAGIC {
        return Ok(None);
    }
    loop {
        let header = file.read(offset, HEADER_SIZE)?;
        let digits = header[SIZE_FIELD].trim_ascii_end();
        let size = digits.iter().fold(0, |size, digit| size * 10 + u64::from(digit - b'0'));
        let start = offset + HEADER_SIZE;
        if !matches!(header[..NAME_WIDTH].trim_ascii_end(), b"/" | b"//") {
            return Ok(Some(start..start + size));
        }
        offset = align_up(start + size, 2)?;
    }
}

impl Flavour {
    fn index_name(self) -> &'static str {
        if self == Self::Gnu { "/" } else { "__.SYMDEF" }
    }

    fn name_field(self, name: &str, long_names: &mut String) -> String {
        match self {
            Self::Bsd => name.to_owned(),
            Self::Gnu if name.len() < NAME_WIDTH => format!("{name}/"),
            Self::Gnu => {
                let field = format!("/{}", long_names.len());
                *long_names += &format!("{name}/\n");
                field
            }
        }
    }

    /// Appends a header and `contents`, and returns where the contents start.
    fn append(self, file: &mut Plan, name: &str, contents: Plan) -> Result<u64> {
        let len = contents.len();
        let (field, name_len, padded) = match self {
            Self::Gnu => (name.to_owned(), 0, align_up(len, 2)?),
            Self::Bsd => {
                let name_len = align_up(HEADER_SIZE + name.len() as u64, 8)? - HEADER_SIZE;
                (format!("#1/{name_len}"), name_len, align_up(len, 8)?)
            }
        };
        // Readers round a size up to 2 and no further, so BSD's padding must be counted.
        let size = if self == Self::Gnu { len } else { add(name_len, padded)? };
        if size > MAX_MEMBER_SIZE {
            let size = Size(size);
            let limit = Size(MAX_MEMBER_SIZE);
            fail!(Limit, "{size:#} is more than a static library can hold; the limit is {limit:#}, so write an object");
        }
        file.push(format!("{field:NAME_WIDTH$}{:<12}{:<6}{:<6}{:<8}{size:<10}`\n", 0, 0, 0, 644).as_bytes())?;
        if self == Self::Bsd {
            file.push(format!("{name:\0<0$}", name_len as usize).as_bytes())?;
        }
        let start = file.len();
        file.append(contents)?;
        file.fill(b'\n', padded - len)?;
        Ok(start)
    }

    /// `symbols` has the offset of each one's member, counted from `body_offset`.
    fn index(self, symbols: &[(String, u64)], body_offset: u64, padding: u64) -> Result<Vec<u8>> {
        let mut records = Vec::new();
        let mut names = Vec::new();
        for (name, offset) in symbols {
            if self == Self::Bsd {
                records.push(names.len() as u64);
            }
            records.push(add(body_offset, *offset)?);
            names.extend(name.bytes().chain([0]));
        }
        names.resize(names.len().next_multiple_of(8) + padding as usize, 0);

        let count = symbols.len() as u64;
        let names_size = names.len() as u64;
        let numbers = match self {
            Self::Gnu => [&[count], &records[..]].concat(),
            Self::Bsd => [&[8 * count], &records[..], &[names_size]].concat(),
        };
        let mut index = Vec::new();
        for number in numbers {
            let number: u32 = narrow(number, "an offset in the library's index")?;
            index.extend(if self == Self::Gnu { number.to_be_bytes() } else { number.to_le_bytes() });
        }
        index.extend(names);
        Ok(index)
    }
}
