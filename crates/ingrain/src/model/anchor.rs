//! The record through which a program reaches a payload that may later move or grow.
//! docs/format.md has the layout and the reasons.

use std::ops::Range;

use object::Endianness;

use crate::base::endian::{decode, decode_signed, encode};
use crate::base::error::{Result, fail};
use crate::base::size::{align_up, narrow};
use crate::io::hash::Hash;
use crate::io::plan::{Plan, View};
use crate::model::advice::LinkAdvice;
use crate::model::module::{Module, Relocation, RelocationKind, Scope, Section, SectionKind, Symbol, SymbolId};
use crate::model::target::Target;

pub(crate) const MAGIC: [u8; 8] = *b"\x89ingrain";
/// The size without the name.
pub(crate) const FIXED_SIZE: usize = field::CHECK.end;
pub(crate) const ALIGN: u64 = 8;
const VERSION: u8 = 1;

pub(crate) const NOTE_SECTION: &str = ".note.ingrain";
pub(crate) const NOTE_NAME: &[u8] = b"ingrain";
/// A note that leads to one anchor.
pub(crate) const NOTE_TYPE: u32 = 1;
/// On the BSDs, one note stands for all anchors, and they are found by a search.
pub(crate) const SHARED_NOTE_TYPE: u32 = 2;
/// A new note is padded with room for this many program headers, which `update` may need to add.
pub(crate) const NOTE_HEADER_ROOM: u64 = 3;
pub(crate) const SHARED_NOTE_HEADER_ROOM: u64 = 6;

// The bits of `field::FLAGS`.
const BIG_ENDIAN: u8 = 1;
const WIDE: u8 = 2;
const PINNED: u8 = 4;
const SELF_CONTAINED: u8 = 8;

/// Where each field lies in the record. The name and its NUL follow the last.
mod field {
    use std::ops::Range;

    pub const MAGIC: Range<usize> = 0..8;
    pub const VERSION: usize = 8;
    pub const KIND: usize = 9;
    pub const FLAGS: usize = 10;
    pub const DECODERS: usize = 11;

    // In the target's byte order, since the program reads them. The distance is `NEAR` plus `FAR`.
    pub const NEAR: Range<usize> = 12..16;
    pub const FAR: Range<usize> = 16..24;
    pub const SIZE: Range<usize> = 24..32;

    // Always little-endian.
    pub const CAPACITY: Range<usize> = 32..40;
    pub const RESERVE: Range<usize> = 40..48;
    pub const ALIGN: Range<usize> = 48..52;
    pub const NAME_LEN: Range<usize> = 52..54;
    pub const PREFIX_LEN: Range<usize> = 54..56;
    pub const HASH: Range<usize> = 56..88;
    pub const CHECK: Range<usize> = 88..96;

    /// The part of `FAR` or `SIZE` that a target uses: as many bytes as a pointer has.
    pub fn word(field: Range<usize>, is_64: bool) -> Range<usize> {
        field.start..field.start + if is_64 { 8 } else { 4 }
    }
}

/// Fills unused capacity. It is the erased state of flash memory, and Wasm optimisers would drop a run of zeros.
const UNUSED: u8 = 0xff;

/// What lies behind an anchor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum PayloadKind {
    /// A tree of files, from `pack`.
    #[default]
    Bundle = 1,
    /// One file, from `embed --updatable`.
    Resource = 2,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Anchor {
    pub kind: PayloadKind,
    pub endian: Endianness,
    pub is_64: bool,
    /// The payload is in a section that the user named, and must stay there.
    pub pinned: bool,
    /// The anchor is in that section too, just before the payload.
    pub self_contained: bool,
    /// Bit *n* is set if the program can decode encoding *n*.
    pub decoders: u8,
    /// From the anchor to the payload. 0 until it is linked.
    pub distance: i64,
    pub size: u64,
    pub capacity: u64,
    pub reserve: u64,
    pub align: u64,
    /// Includes the symbol prefix, which is its first `prefix_len` bytes.
    pub name: String,
    pub prefix_len: usize,
    pub hash: Hash,
}

impl Anchor {
    /// The link symbol that points to the anchor with this name.
    pub fn symbol(name: &str) -> String {
        format!("{name}_anchor")
    }

    /// The capacity that a fresh link gives a payload of this anchor's size. A resource ends in a NUL.
    pub fn needed_capacity(&self) -> u64 {
        self.size.max(self.reserve).saturating_add(self.nul_len())
    }

    /// What the user must reserve for a payload of this anchor's size.
    pub fn least_reserve(&self) -> u64 {
        let overhead = if self.self_contained { self.distance.unsigned_abs() + self.nul_len() } else { 0 };
        self.size.saturating_add(overhead)
    }

    fn nul_len(&self) -> u64 {
        (self.kind == PayloadKind::Resource).into()
    }

    /// `payload`, padded to the capacity.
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

    /// Adds the payload, this anchor and its link symbol to `module`, and fills in what follows from the payload and
    /// the target. If it is self-contained, its reserve so far is the size of the anchor and the payload together.
    pub fn define(mut self, module: &mut Module, payload: Section, scope: Scope, target: &Target) -> Result<()> {
        self.endian = target.endian;
        self.is_64 = target.is_64;
        self.size = payload.contents.len();
        self.align = payload.align;
        self.pinned = payload.kind != SectionKind::Payload;
        let anchor = match self.self_contained {
            true => self.define_together(module, payload)?,
            false => self.define_apart(module, payload, target)?,
        };
        module.define_pointer(&Self::symbol(&self.name), scope, anchor, target);
        Ok(())
    }

    /// One section holds both, so the distance is known without a linker. Returns the anchor's symbol.
    fn define_together(&mut self, module: &mut Module, payload: Section) -> Result<SymbolId> {
        let distance = align_up(self.len(), self.align)?;
        self.distance = distance.cast_signed();
        let Self { name, reserve, .. } = &self;
        let size = self.least_reserve();
        // A plan may be made before the payload's size is known. This first refusal does not depend on it.
        if (1..=distance + self.nul_len()).contains(reserve) {
            fail!(Limit, "a section of {reserve} bytes has no room for '{name}', whose anchor takes {distance}");
        }
        if (1..size).contains(reserve) {
            fail!(Limit, advice: LinkAdvice::Reserve { size }, "'{name}' and its anchor need {size} bytes, and have {reserve}");
        }
        self.reserve = self.reserve.saturating_sub(distance + self.nul_len());
        self.capacity = self.needed_capacity();

        let mut contents = Plan::from(self.to_bytes()?);
        contents.align(self.align)?;
        contents.append(self.fill_capacity(payload.contents)?)?;
        let both = Section { align: self.align.max(ALIGN), has_anchor: true, contents, ..payload };
        let section = Some(module.add_section(both));
        let mut define = |part: &str, value, size| {
            let name = format!("{}.{part}", self.name);
            module.add_symbol(Symbol { name, scope: Scope::Local, section, value, size })
        };
        define("payload", distance, self.capacity);
        Ok(define("anchor", 0, self.len()))
    }

    /// Returns the anchor's symbol.
    fn define_apart(&mut self, module: &mut Module, payload: Section, target: &Target) -> Result<SymbolId> {
        self.capacity = self.needed_capacity();
        let contents = self.fill_capacity(payload.contents)?;
        let symbol = module.define(Scope::Local, Section { contents, ..payload });
        module.symbols[symbol.0].name = format!("{}.payload", self.name);

        // The distance counts from the anchor, but a relocation from its own field. The addend is the difference.
        let relocated = if target.offset_size() == target.word_size() { field::FAR } else { field::NEAR };
        let name = format!("{}.anchor", self.name);
        let mut section = Section::new(&name, SectionKind::Anchor, ALIGN, self.to_bytes()?.into());
        section.relocations.push(Relocation {
            offset: relocated.start as u64,
            kind: RelocationKind::Offset,
            symbol,
            addend: relocated.start as i64,
        });
        Ok(module.define(Scope::Local, section))
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        if !self.is_64 && (i32::try_from(self.size).is_err() || self.distance.unsigned_abs() > u32::MAX.into()) {
            fail!(Limit, "{} does not fit in a 32-bit program", self.name);
        }
        let flag = |is_set: bool, bit: u8| if is_set { bit } else { 0 };
        let flags = flag(self.endian == Endianness::Big, BIG_ENDIAN)
            | flag(self.is_64, WIDE)
            | flag(self.pinned, PINNED)
            | flag(self.self_contained, SELF_CONTAINED);

        let mut bytes = vec![0; FIXED_SIZE];
        bytes[field::VERSION] = VERSION;
        bytes[field::KIND] = self.kind as u8;
        bytes[field::FLAGS] = flags;
        bytes[field::DECODERS] = self.decoders;
        for (field, value) in [(field::FAR, self.distance.cast_unsigned()), (field::SIZE, self.size)] {
            let word = &mut bytes[field::word(field, self.is_64)];
            word.copy_from_slice(&encode(self.endian, value, word.len() as u64));
        }
        let mut put = |field: Range<usize>, value: &[u8]| bytes[field].copy_from_slice(value);
        put(field::MAGIC, &MAGIC);
        put(field::CAPACITY, &self.capacity.to_le_bytes());
        put(field::RESERVE, &self.reserve.to_le_bytes());
        put(field::ALIGN, &narrow::<u32>(self.align, "the alignment")?.to_le_bytes());
        put(field::NAME_LEN, &narrow::<u16>(self.name.len(), "the length of the name")?.to_le_bytes());
        put(field::PREFIX_LEN, &narrow::<u16>(self.prefix_len, "the length of the prefix")?.to_le_bytes());
        put(field::HASH, &self.hash);
        bytes.extend(self.name.bytes().chain([0]));

        let check = check_value(&bytes);
        bytes[field::CHECK].copy_from_slice(&check);
        Ok(bytes)
    }

    /// The anchor at `offset` of `file`, if there is one. The magic alone is not enough,
    /// since the runtime's code holds it as a constant too.
    pub fn read(file: &View, offset: u64) -> Result<Option<Self>> {
        let available = file.len().saturating_sub(offset);
        if available < FIXED_SIZE as u64 {
            return Ok(None);
        }
        let fixed = file.read(offset, FIXED_SIZE as u64)?;
        let number = |field: Range<usize>| decode(Endianness::Little, &fixed[field]);
        let len = FIXED_SIZE as u64 + number(field::NAME_LEN) + 1;
        if fixed[field::MAGIC] != MAGIC {
            return Ok(None);
        }
        let version = fixed[field::VERSION];
        let kinds = [PayloadKind::Bundle, PayloadKind::Resource];
        let kind = kinds.into_iter().find(|&kind| version == VERSION && kind as u8 == fixed[field::KIND]);
        let bytes = file.read(offset, len.min(available))?;
        if bytes[field::CHECK] != check_value(&bytes) {
            if kind.is_some() {
                fail!(Damaged, "damaged file: the anchor at {offset:#x} fails its check value");
            }
            return Ok(None);
        }

        let Some(kind) = kind else {
            fail!(Unsupported, "holds data from a newer ingrain (format version {version}); upgrade this one");
        };
        let flags = fixed[field::FLAGS];
        let endian = if flags & BIG_ENDIAN == 0 { Endianness::Little } else { Endianness::Big };
        let is_64 = flags & WIDE != 0;
        let signed = |field: Range<usize>| decode_signed(endian, &fixed[field]);
        let anchor = Self {
            kind,
            endian,
            is_64,
            pinned: flags & PINNED != 0,
            self_contained: flags & SELF_CONTAINED != 0,
            decoders: fixed[field::DECODERS],
            distance: signed(field::NEAR).wrapping_add(signed(field::word(field::FAR, is_64))),
            size: decode(endian, &fixed[field::word(field::SIZE, is_64)]),
            capacity: number(field::CAPACITY),
            reserve: number(field::RESERVE),
            align: number(field::ALIGN),
            name: String::from_utf8_lossy(&bytes[FIXED_SIZE..bytes.len() - 1]).into_owned(),
            prefix_len: number(field::PREFIX_LEN) as usize,
            hash: std::array::from_fn(|at| fixed[field::HASH.start + at]),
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

/// A hash of the record, except for the distance, which the linker fills in.
fn check_value(anchor: &[u8]) -> [u8; 8] {
    let mut bytes = anchor.to_vec();
    bytes[field::NEAR.start..field::FAR.end].fill(0);
    bytes[field::CHECK].fill(0);
    let hash = blake3::hash(&bytes);
    std::array::from_fn(|at| hash.as_bytes()[at])
}
