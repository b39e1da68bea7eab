//! The record through which a program reaches a payload that may later move or grow.
//! docs/format.md has the layout and the reasons.

use object::Endianness;

use crate::base::endian::{decode, decode_signed, encode};
use crate::base::error::{Result, fail};
use crate::base::size::narrow;
use crate::io::hash::Hash;
use crate::io::plan::Plan;
use crate::model::module::{Module, Relocation, RelocationKind, Scope, Section, SectionKind};
use crate::model::target::Target;

pub(crate) const MAGIC: [u8; 8] = *b"\x89ingrain";
/// The size without the name.
pub(crate) const FIXED_SIZE: usize = 96;
pub(crate) const ALIGN: u64 = 8;
const VERSION: u8 = 1;

pub(crate) const NOTE_SECTION: &str = ".note.ingrain";
pub(crate) const NOTE_NAME: &[u8] = b"ingrain";
/// A note that leads to one anchor.
pub(crate) const NOTE_TYPE: u32 = 1;
/// The one note of a program whose kernel reads only small ones. Its anchors are searched for.
pub(crate) const SHARED_NOTE_TYPE: u32 = 2;
/// How many program headers fit in the zeros of a new note.
pub(crate) const NOTE_HEADER_ROOM: u64 = 3;
pub(crate) const SHARED_NOTE_HEADER_ROOM: u64 = 6;

const BIG_ENDIAN: u8 = 1;
const WIDE: u8 = 2;
const PINNED: u8 = 4;

const NEAR: usize = 12;
const FAR: usize = 16;
const SIZE: usize = 24;
const CHECK: usize = 88;

/// What flash memory erases to. Wasm optimisers would drop a run of zeros.
const UNUSED: u8 = 0xff;

/// What lies behind an anchor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PayloadKind {
    /// A tree of files, from `pack`.
    Bundle = 1,
    /// One file, from `embed --updatable`.
    Resource = 2,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Anchor {
    pub kind: PayloadKind,
    pub endian: Endianness,
    pub is_64: bool,
    /// The payload is in the user's own section, and must stay there.
    pub pinned: bool,
    /// Bit *n* is set if the program can decode encoding *n*.
    pub decoders: u8,
    /// From the anchor to the payload. 0 until it is linked.
    pub distance: i64,
    pub size: u64,
    pub capacity: u64,
    pub reserve: u64,
    pub align: u64,
    /// With the prefix.
    pub name: String,
    pub prefix_len: usize,
    pub hash: Hash,
}

impl Anchor {
    /// An anchor for an empty payload, aligned to 1 and with nothing reserved.
    pub fn new(kind: PayloadKind, prefix: &str, name: &str, target: &Target) -> Self {
        Self {
            kind,
            endian: target.endian,
            is_64: target.is_64,
            pinned: false,
            decoders: 0,
            distance: 0,
            size: 0,
            capacity: 0,
            reserve: 0,
            align: 1,
            name: format!("{prefix}{name}"),
            prefix_len: prefix.len(),
            hash: Hash::default(),
        }
    }

    /// The link symbol that points to the anchor with this name.
    pub fn symbol(name: &str) -> String {
        format!("{name}_anchor")
    }

    /// The capacity that a fresh link gives a payload of this anchor's size.
    pub fn needed_capacity(&self) -> u64 {
        self.size.max(self.reserve).saturating_add((self.kind == PayloadKind::Resource).into())
    }

    /// All the bytes that belong to the payload, up to its capacity.
    pub fn fill_capacity(&self, mut payload: Plan) -> Result<Plan> {
        if self.kind == PayloadKind::Resource {
            payload.push(&[0])?;
        }
        let Some(unused) = self.capacity.checked_sub(payload.len()) else {
            fail!(Limit, "{} needs {} bytes, and has room for {}", self.name, payload.len(), self.capacity);
        };
        payload.fill(UNUSED, unused)?;
        Ok(payload)
    }

    /// Adds the payload, this anchor with their size and capacity, and the link symbol.
    /// With a `section`, the payload goes there.
    pub fn define(
        mut self,
        module: &mut Module,
        payload: Plan,
        section: Option<&str>,
        far: bool,
        scope: Scope,
        target: &Target,
    ) -> Result<()> {
        self.size = payload.len();
        self.capacity = self.needed_capacity();
        self.pinned = section.is_some();

        let kind =
            section.map_or(SectionKind::Payload, |name| SectionKind::Named { name: name.to_owned(), writable: false });
        let section = Section::new(&self.name, kind, self.align, self.fill_capacity(payload)?);
        let symbol = module.define(Scope::Local, Section { far, ..section });
        module.symbols[symbol.0].name = format!("{}.payload", self.name);

        // The offset counts from the anchor, and the relocation from its own field.
        let field = if target.offset_size() == target.word_size() { FAR } else { NEAR };
        let name = format!("{}.anchor", self.name);
        let mut section = Section::new(&name, SectionKind::Anchor, ALIGN, self.to_bytes()?.into());
        section.relocations.push(Relocation {
            offset: field as u64,
            kind: RelocationKind::Offset,
            symbol,
            addend: field as i64,
        });
        let anchor = module.define(Scope::Local, section);

        module.define_pointer(&Self::symbol(&self.name), scope, anchor, target);
        Ok(())
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        if !self.is_64 && (i32::try_from(self.size).is_err() || self.distance.unsigned_abs() > u32::MAX.into()) {
            fail!(Limit, "{} does not fit in a 32-bit program", self.name);
        }
        let word = |value: u64| {
            let mut field = encode(self.endian, value, if self.is_64 { 8 } else { 4 });
            field.resize(8, 0);
            field
        };
        let flag = |is_set: bool, bit: u8| if is_set { bit } else { 0 };
        let flags =
            flag(self.endian == Endianness::Big, BIG_ENDIAN) | flag(self.is_64, WIDE) | flag(self.pinned, PINNED);
        let mut bytes = [
            &MAGIC[..],
            &[VERSION, self.kind as u8, flags, self.decoders],
            &[0; 4],
            &word(self.distance.cast_unsigned()),
            &word(self.size),
            &self.capacity.to_le_bytes(),
            &self.reserve.to_le_bytes(),
            &narrow::<u32>(self.align, "the alignment")?.to_le_bytes(),
            &narrow::<u16>(self.name.len(), "the length of the name")?.to_le_bytes(),
            &narrow::<u16>(self.prefix_len, "the length of the prefix")?.to_le_bytes(),
            &self.hash,
            &[0; 8],
            self.name.as_bytes(),
            &[0],
        ]
        .concat();
        let check = check_value(&bytes);
        bytes[CHECK..FIXED_SIZE].copy_from_slice(&check);
        Ok(bytes)
    }

    /// The anchor at `offset` of `file`, if those bytes are one. The magic alone does not make them
    /// so, since a reader's code has it as a constant.
    pub fn read(file: &Plan, offset: u64) -> Result<Option<Self>> {
        let available = file.len().saturating_sub(offset);
        if available < FIXED_SIZE as u64 {
            return Ok(None);
        }
        let fixed = file.read(offset, FIXED_SIZE as u64)?;
        let number = |at: usize, size: usize| decode(Endianness::Little, &fixed[at..at + size]);
        let len = FIXED_SIZE as u64 + number(52, 2) + 1;
        if fixed[..8] != MAGIC {
            return Ok(None);
        }
        let bytes = file.read(offset, len.min(available))?;
        if bytes[CHECK..FIXED_SIZE] != check_value(&bytes) {
            if matches!(fixed[8..], [VERSION, 1 | 2, ..]) {
                fail!(Damaged, "damaged file: the anchor at {offset:#x} fails its check value");
            }
            return Ok(None);
        }

        let (version, flags) = (fixed[8], fixed[10]);
        let kind = match (version, fixed[9]) {
            (VERSION, 1) => PayloadKind::Bundle,
            (VERSION, 2) => PayloadKind::Resource,
            _ => fail!(Unsupported, "holds data from a newer ingrain (format version {version}); upgrade this one"),
        };
        let endian = if flags & BIG_ENDIAN == 0 { Endianness::Little } else { Endianness::Big };
        let word_size = if flags & WIDE == 0 { 4 } else { 8 };
        let signed = |at: usize, size: usize| decode_signed(endian, &fixed[at..at + size]);
        let anchor = Self {
            kind,
            endian,
            is_64: word_size == 8,
            pinned: flags & PINNED != 0,
            decoders: fixed[11],
            distance: signed(NEAR, 4).wrapping_add(signed(FAR, word_size)),
            size: decode(endian, &fixed[SIZE..SIZE + word_size]),
            capacity: number(32, 8),
            reserve: number(40, 8),
            align: number(48, 4),
            name: String::from_utf8_lossy(&bytes[FIXED_SIZE..bytes.len() - 1]).into_owned(),
            prefix_len: number(54, 2) as usize,
            hash: std::array::from_fn(|at| fixed[56 + at]),
        };
        let name_is_sound = anchor.len() == len && anchor.name.is_char_boundary(anchor.prefix_len);
        if !name_is_sound || !anchor.align.is_power_of_two() || anchor.capacity < anchor.needed_capacity() {
            fail!(Damaged, "the anchor at {offset:#x} contradicts itself");
        }
        Ok(Some(anchor))
    }

    /// The size of the record, name included.
    pub fn len(&self) -> u64 {
        (FIXED_SIZE + self.name.len() + 1) as u64
    }
}

/// Leaves out what the linker fills in.
fn check_value(anchor: &[u8]) -> [u8; 8] {
    let mut bytes = anchor.to_vec();
    bytes[NEAR..SIZE].fill(0);
    bytes[CHECK..FIXED_SIZE].fill(0);
    let hash = blake3::hash(&bytes);
    std::array::from_fn(|at| hash.as_bytes()[at])
}
