//! Ad hoc signatures: hashes with no certificate. On arm64, nothing runs without one.
//!
//! ```text
//! superblob header, and each blob's slot and offset        all big-endian
//! code directory    header, identifier,
//!                   the hashes of slots n to 1             the other blobs, Info.plist, resources
//!                   a hash for each 4 KiB of the file      up to the signature; the last unpadded
//! requirements, entitlements, ...                          taken from an old ad hoc signature
//! ```
//!
//! The pages include the load commands, which give the signature's size, so that is computed first.

use std::collections::BTreeMap;
use std::sync::Mutex;

use object::read::macho::{self as read, CodeSignature};
use object::write::macho::{CodeDirectory, CodeSignatureEncoder};
use object::{BigEndian, macho};
use sha2::{Digest, Sha256};

use super::parse::{Binary, has_bytes, offsets};
use crate::base::error::{Result, fail};
use crate::base::size::{MIB, align_up, narrow};
use crate::base::threads::{self, lock};
use crate::format::macho::object::{TEXT, fixed};
use crate::io::plan::{CHUNK, View, cut};

pub(super) const ALIGN: u64 = 16;
const PAGE_LOG2: u8 = 12;
const PAGE_SIZE: u64 = 1 << PAGE_LOG2;
const MAX_THREADS: usize = 4;
/// Room for a certificate chain and entitlements. Hashes take less than a 64th of the file.
const MAX_BLOBS_SIZE: u64 = 4 * MIB;

/// The directory's header as far as version 0x20400. Version 0x20500 adds two words, of which the
/// first is the version of the hardened runtime.
const DIRECTORY_HEADER_SIZE: usize = 88;
const VERSION_FIELD: std::ops::Range<usize> = 8..12;
const SPECIAL_SLOTS: std::ops::RangeInclusive<u32> = 1..=macho::CSSLOT_LIBRARY_CONSTRAINT.0;

/// The empty blobs of `codesign --sign -`: a magic, a size, and for the first a count.
const NO_REQUIREMENTS: &[u8] = b"\xfa\xde\x0c\x01\0\0\0\x0c\0\0\0\0";
const NO_CERTIFICATE: &[u8] = b"\xfa\xde\x0b\x01\0\0\0\x08";

type Sha256Hash = [u8; 32];

/// All that a new signature takes from the old one.
pub(super) struct Signer {
    /// Whether the old signature was made with a certificate.
    pub replaces_certificate: bool,
    identifier: Vec<u8>,
    /// Only the fields that do not depend on the file's size are filled in.
    directory: CodeDirectory,
    runtime_version: Option<[u8; 4]>,
    /// LLVM aligns the directory and its hashes, and Apple's tools don't. The old signature's style is kept.
    is_padded: bool,
    /// By slot, each with its header.
    blobs: BTreeMap<u32, Vec<u8>>,
    special_hashes: BTreeMap<u32, Sha256Hash>,
}

impl Signer {
    /// `None` if the file is not signed at all.
    pub fn read(binary: &Binary) -> Result<Option<Self>> {
        let Some(span) = binary.table(macho::LC_CODE_SIGNATURE)? else { return Ok(None) };
        if span.end - span.start > binary.file.len() / 64 + MAX_BLOBS_SIZE {
            fail!(Damaged, "damaged file: it claims a signature of {} bytes", span.end - span.start);
        }
        let bytes = binary.file.read(span.start, span.end - span.start)?;
        let mut blobs = BTreeMap::new();
        let mut directories = Vec::new();
        let mut has_certificate = false;
        let signature = CodeSignature::parse(&bytes)?;
        let mut old_blobs = signature.blobs();
        while let Some(blob) = old_blobs.next()? {
            if let Some(directory) = blob.code_directory()? {
                directories.push((directory, blob.data()));
            } else if blob.slot() == macho::CSSLOT_SIGNATURESLOT || SPECIAL_SLOTS.contains(&blob.slot().0) {
                has_certificate |= blob.slot() == macho::CSSLOT_SIGNATURESLOT && !blob.contents().is_empty();
                blobs.insert(blob.slot().0, blob.data());
            }
        }
        let is_sha256 = |old: &read::CodeDirectory| old.header().hash_type == macho::CS_HASHTYPE_SHA256;
        let Some((old, old_bytes)) = directories.iter().find(|(old, _)| is_sha256(old)).or(directories.first()) else {
            fail!(Damaged, "damaged file: its signature has no code directory");
        };
        let old_flags = old.header().flags.get(BigEndian);
        let replaces_certificate = has_certificate || old_flags.0 & macho::CS_ADHOC.0 == 0;

        // Info.plist and CodeResources are separate files in an app, so their old hashes are carried over.
        let mut special_hashes = BTreeMap::new();
        for slot in [macho::CSSLOT_INFOSLOT, macho::CSSLOT_RESOURCEDIR].into_iter().filter(|_| is_sha256(old)) {
            let hash = old.special_hash(slot).ok().and_then(|hash| Sha256Hash::try_from(hash).ok());
            special_hashes.extend(hash.filter(|hash| *hash != Sha256Hash::default()).map(|hash| (slot.0, hash)));
        }
        // Requirements and launch constraints name the certificate. Without one, a restricted entitlement
        // gets the program killed, and the hardened runtime refuses its libraries. So none of these stays.
        let kept = (!replaces_certificate).then_some(old);
        if replaces_certificate {
            blobs.clear();
            blobs.insert(macho::CSSLOT_REQUIREMENTS.0, NO_REQUIREMENTS);
            blobs.insert(macho::CSSLOT_SIGNATURESLOT.0, NO_CERTIFICATE);
        }
        let hashed = blobs.iter().filter(|(slot, _)| SPECIAL_SLOTS.contains(slot));
        special_hashes.extend(hashed.map(|(slot, blob)| (*slot, Sha256Hash::from(Sha256::digest(blob)))));

        let text = binary.segment_named(TEXT).map_or(0..0, |text| binary.segments[text].offsets());
        let is_main = binary.header.filetype == macho::MH_EXECUTE;
        let default_flags = if is_main { macho::CS_EXECSEG_MAIN_BINARY } else { macho::CsExecSegFlags(0) };
        let runtime_version = old_bytes.get(DIRECTORY_HEADER_SIZE..).and_then(<[u8]>::first_chunk).copied();
        Ok(Some(Self {
            replaces_certificate,
            identifier: old.ident()?.to_vec(),
            directory: CodeDirectory {
                version: macho::CS_SUPPORTSEXECSEG,
                flags: if replaces_certificate { macho::CS_ADHOC } else { old_flags },
                hash_size: size_of::<Sha256Hash>() as u8,
                hash_type: macho::CS_HASHTYPE_SHA256,
                page_size: PAGE_LOG2,
                exec_seg_base: text.start,
                exec_seg_limit: text.end - text.start,
                exec_seg_flags: kept
                    .and_then(|old| old.exec_seg())
                    .map_or(default_flags, |fields| fields.exec_seg_flags.get(BigEndian)),
                ..Default::default()
            },
            runtime_version: runtime_version
                .filter(|_| kept.is_some_and(|old| old.version() >= macho::CS_SUPPORTSRUNTIME)),
            is_padded: matches!(signature.index(), [only] if only.offset.get(BigEndian) == index_size(1, true)),
            blobs: blobs.into_iter().map(|(slot, blob)| (slot, blob.to_vec())).collect(),
            special_hashes,
        }))
    }

    /// A program that is not in an app has its Info.plist in a section, which `edited` may have changed.
    pub fn with_info_plist(mut self, binary: &Binary, edited: &View) -> Result<Self> {
        let section = binary.section_headers().find(|it| (it.segname, it.sectname) == (TEXT, fixed("__info_plist")));
        if let Some(section) = section.filter(|section| has_bytes(section))
            && let Some(hash) = self.special_hashes.get_mut(&macho::CSSLOT_INFOSLOT.0)
        {
            let hash_in = |file: &View| file.digest::<Sha256>(&offsets(section)).map(Sha256Hash::from);
            if *hash == hash_in(&binary.file)? {
                *hash = hash_in(edited)?;
            }
        }
        Ok(self)
    }

    /// The room to leave after `code_len` bytes.
    pub fn size(&self, code_len: u64) -> Result<u64> {
        align_up(self.start(code_len)?.1, ALIGN)
    }

    /// The signature of `code`, which is all of the file before it.
    pub fn sign(&self, code: &View) -> Result<Vec<u8>> {
        let (mut signature, size) = self.start(code.len())?;
        let first_hash = signature.len();
        signature.reserve_exact(size as usize - first_hash);
        signature.resize(first_hash + hashes_size(code.len()) as usize, 0);

        let signature = Mutex::new(signature);
        let threads = threads::available(MAX_THREADS.min((code.len() / CHUNK) as usize));
        code.read_in_parallel(cut(0..code.len(), CHUNK), threads, |offset, chunk| {
            let hashes: Vec<Sha256Hash> =
                chunk.chunks(PAGE_SIZE as usize).map(|page| Sha256::digest(page).into()).collect();
            let hashes = hashes.as_flattened();
            let at = first_hash + hashes_size(offset) as usize;
            lock(&signature)[at..at + hashes.len()].copy_from_slice(hashes);
            Ok(())
        })?;
        let mut signature = std::mem::take(&mut *lock(&signature));
        self.blobs.values().for_each(|blob| signature.extend(blob));
        Ok(signature)
    }

    /// The bytes before the first page's hash, and the size of the whole.
    fn start(&self, code_len: u64) -> Result<(Vec<u8>, u64)> {
        let encoder = CodeSignatureEncoder;
        let small = |size: u64| narrow::<u32>(size, "the size of a signed file");
        let count = 1 + self.blobs.len() as u32;
        let directory_offset = index_size(count, self.is_padded) as usize;
        let special_count = self.special_hashes.keys().next_back().copied().unwrap_or(0);

        let mut tail = self.runtime_version.map_or(Vec::new(), |version| [version, [0; 4]].concat());
        let ident_offset = (DIRECTORY_HEADER_SIZE + tail.len()) as u32;
        tail.extend(self.identifier.iter().chain([&0]));
        if self.is_padded {
            let before = directory_offset + DIRECTORY_HEADER_SIZE;
            tail.resize((before + tail.len()).next_multiple_of(ALIGN as usize) - before, 0);
        }
        (1..=special_count).rev().for_each(|slot| tail.extend(self.special_hashes.get(&slot).unwrap_or(&[0; 32])));
        let hash_offset = (DIRECTORY_HEADER_SIZE + tail.len()) as u64;
        let header = CodeDirectory {
            length: small(hash_offset + hashes_size(code_len))?,
            hash_offset: small(hash_offset)?,
            ident_offset,
            n_special_slots: special_count,
            n_code_slots: small(code_len.div_ceil(PAGE_SIZE))?,
            code_limit: small(code_len)?.into(),
            ..self.directory
        };
        let mut directory = Vec::new();
        encoder.code_directory(&mut directory, &header);
        if self.runtime_version.is_some() {
            directory[VERSION_FIELD].copy_from_slice(&macho::CS_SUPPORTSRUNTIME.0.to_be_bytes());
        }

        let mut index = Vec::new();
        let mut end = directory_offset as u64;
        let others = self.blobs.iter().map(|(slot, blob)| (macho::CsSlot(*slot), blob.len() as u64));
        for (slot, size) in [(macho::CSSLOT_CODEDIRECTORY, header.length.into())].into_iter().chain(others) {
            encoder.blob_index(&mut index, slot, small(end)?);
            end += size;
        }
        let mut start = Vec::new();
        encoder.signature_super_blob(&mut start, small(end)?, count);
        start.extend(index);
        start.resize(directory_offset, 0);
        Ok(([start, directory, tail].concat(), end))
    }
}

/// The size of all that comes before the first blob.
fn index_size(count: u32, is_padded: bool) -> u32 {
    let size = CodeSignatureEncoder.super_blob_size() + count * CodeSignatureEncoder.blob_index_size();
    if is_padded { size.next_multiple_of(8) } else { size }
}

fn hashes_size(code_len: u64) -> u64 {
    code_len.div_ceil(PAGE_SIZE) * size_of::<Sha256Hash>() as u64
}
