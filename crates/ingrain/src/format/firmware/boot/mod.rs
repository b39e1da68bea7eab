//! Images that a bootloader checks before it starts them. A change inside one must keep it bootable, or be refused.

pub(super) mod esp;
pub(super) mod esp8266;
pub(super) mod mcuboot;
pub(super) mod rp2350;
pub(super) mod uboot;

use std::ops::Range;

use crate::base::error::{ErrorKind, Result, fail};
use crate::format::common::spans::overlapping;
use crate::format::firmware::advice::FirmwareAdvice;
use crate::format::firmware::checksum::Check;
use crate::io::plan::{Plan, View};

pub(crate) struct BootImage {
    /// Such as `MCUboot`.
    pub kind: &'static str,
    /// Where the header that describes it lies.
    pub header: u64,
    /// All that the bootloader checks.
    pub span: Range<u64>,
    pub protection: Protection,
    /// Empty if the program sees the image as it lies in flash.
    pub segments: Vec<Segment>,
}

/// A part of an image, and the address at which the program sees it.
pub(crate) struct Segment {
    pub span: Range<u64>,
    pub address: u64,
}

pub(crate) enum Protection {
    /// In the order in which they must be computed.
    Checks(Vec<Check>),
    Signed,
    Encrypted,
    Compressed,
    /// Hashed or signed by picotool.
    Sealed,
    /// Checked in a way that its header does not tell.
    Unknown,
}

impl BootImage {
    /// `spans` are sorted, and do not overlap.
    pub fn covers_any(&self, spans: &[Range<u64>]) -> bool {
        !overlapping(spans, &self.span).is_empty()
    }

    pub fn description(&self) -> String {
        let state = match self.protection {
            Protection::Checks(_) | Protection::Unknown => "",
            Protection::Signed => "signed ",
            Protection::Encrypted => "encrypted ",
            Protection::Compressed => "compressed ",
            Protection::Sealed => "sealed ",
        };
        format!("{state}{} image", self.kind)
    }

    /// The part that may be a file of any format, such as the archive in a U-Boot image of a RAM disk.
    pub fn contents(&self) -> Option<Range<u64>> {
        (self.kind == uboot::KIND).then(|| self.span.start + uboot::HEADER_LEN..self.span.end)
    }

    pub fn is_opaque(&self) -> bool {
        matches!(self.protection, Protection::Encrypted | Protection::Compressed)
    }

    /// The longest run of bytes that a check reads.
    pub fn hashed_len(&self) -> u64 {
        let Protection::Checks(checks) = &self.protection else { return 0 };
        checks.iter().flat_map(|check| &check.covered).map(|span| span.end - span.start).max().unwrap_or(0)
    }

    /// Fails if a checksum or hash is wrong. A signature is not checked.
    pub fn verify(&self, flash: &View) -> Result<()> {
        let Protection::Checks(checks) = &self.protection else { return Ok(()) };
        for check in checks {
            let value = check.compute(flash)?;
            if flash.read(check.offset, value.len() as u64)? != value {
                let what = if value.len() <= 4 { "checksum" } else { "hash" };
                fail!(Damaged, "the {} image at {:#x} is damaged: it fails its {what}", self.kind, self.span.start);
            }
        }
        Ok(())
    }

    /// Its checks, unless it has some that we cannot compute.
    pub fn checks(&self) -> Result<&[Check]> {
        let (kind, step, state) = match &self.protection {
            Protection::Checks(checks) => return Ok(checks),
            Protection::Signed => (ErrorKind::Signed, "sign", "is signed, and would not boot if changed"),
            Protection::Sealed => (ErrorKind::Signed, "seal", "is sealed, and would not boot if changed"),
            Protection::Unknown => (ErrorKind::Unsupported, "convert", "has checksums that ingrain cannot compute"),
            Protection::Encrypted => (ErrorKind::Unsupported, "encrypt", "is encrypted"),
            Protection::Compressed => (ErrorKind::Unsupported, "compress", "is compressed"),
        };
        let fact = format!("the {} image at {:#x} {state}", self.kind, self.span.start);
        Err(kind.because(fact).advising(FirmwareAdvice::UpdateBefore { step }))
    }

    /// Brings the checks up to date in `edited`. They must hold in `original`, or new ones would hide its damage.
    pub fn recompute(&self, original: &View, edited: &mut Plan) -> Result<()> {
        self.verify(original)?;
        self.checks()?.iter().try_for_each(|check| edited.overwrite(check.offset, check.compute(edited)?))
    }
}
