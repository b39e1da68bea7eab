//! Formats that hold other files, and that ingrain does not write. They are recognised only to be left alone.

use crate::base::error::Result;
use crate::io::plan::View;

/// The offset of a magic number, its bytes, and what it marks.
const WRAPPERS: &[(usize, &[u8], &str)] = &[
    (0, b"PK\x03\x04", "a zip archive"),
    (257, b"ustar", "a tar archive"),
    (0, b"07070", "a cpio archive"),
    (0, b"\xc7\x71", "a cpio archive"),
    (0, b"7z\xbc\xaf\x27\x1c", "a 7z archive"),
    (0, b"Rar!\x1a\x07", "a RAR archive"),
    (0, b"MSCF", "a cabinet archive"),
    (0, b"MSWIM\0", "a WIM archive"),
    (0, b"xar!", "a xar archive"),
    (2, b"-lh0-", "an LHA archive"),
    (16, b"{\"files\":", "an asar archive"),
    (0, b"\xed\xab\xee\xdb", "an RPM package"),
    (0, b"\xd0\xcf\x11\xe0\xa1\xb1", "an MSI package or other compound file"),
    (0, b"#!/", "a self-extracting script"),
    (0, b"#! /", "a self-extracting script"),
    (0, b"\x1f\x8b\x08", "a gzip file"),
    (0, b"\xfd7zXZ\0", "an xz file"),
    (0, b"\x28\xb5\x2f\xfd", "a zstd file"),
    (0, b"\x04\x22\x4d\x18", "an LZ4 file"),
    (0, b"\x02\x21\x4c\x18", "an LZ4 file"),
    (0, b"\x89LZO", "an lzop file"),
    (0, b"\xff\x06\0\0sNaPpY", "a Snappy file"),
    (0x8001, b"CD001", "an ISO 9660 image"),
    (0x8001, b"BEA01", "a UDF image"),
    (0, b"hsqs", "a SquashFS image"),
    (0, b"\x45\x3d\xcd\x28", "a cramfs image"),
    (0, b"-rom1fs-", "a romfs image"),
    (1024, b"\xe2\xe1\xf5\xe0", "an EROFS image"),
    (1024, b"\x10\x20\xf5\xf2", "an F2FS image"),
    (1080, b"\x53\xef\x01\0", "an ext2, ext3 or ext4 image"),
    (0, b"XFSB", "an XFS image"),
    (0x10040, b"_BHRfS_M", "a Btrfs image"),
    (54, b"FAT1", "a FAT image"),
    (82, b"FAT32", "a FAT image"),
    (3, b"EXFAT   ", "an exFAT image"),
    (3, b"NTFS    ", "an NTFS image"),
    (8, b"littlefs", "a littlefs image"),
    (0, b"\x85\x19\x01\xe0", "a JFFS2 image"),
    (0, b"\x85\x19\x03\x20", "a JFFS2 image"),
    (0, b"UBI#", "a UBI image"),
    (0, b"\x31\x18\x10\x06", "a UBIFS image"),
    (512, b"EFI PART", "a disk image"),
    (0, b"QFI\xfb", "a QCOW image"),
    (0, b"\x3a\xff\x26\xed", "an Android sparse image"),
    (0, b"ANDROID!", "an Android boot image"),
    (0, b"\xd0\x0d\xfe\xed", "a FIT image or device tree"),
    (0, b"HDR0", "a TRX image"),
    (0, b"\xeb\x17\xa6\x03", "a Gecko bootloader image"),
    (0, b"\x1e\xf1\xee\x0b", "a Zigbee update"),
    (0, b"\x1e\xf1\xee\x1b", "a Matter update"),
    (40, b"_FVH", "a UEFI firmware volume"),
    (0, b"SQLite format 3\0", "an SQLite database"),
    (0, b"%PDF-", "a PDF file"),
    (0, b"\x89PNG", "a PNG file"),
];
/// The same, for what is found only after a program.
const INSTALLERS: &[(usize, &[u8], &str)] = &[
    (4, b"\xef\xbe\xad\xdeNullsoftInst", "an NSIS installer's data"),
    (0, b"zlb\x1a", "an Inno Setup installer's data"),
    (0, b"idska32\x1a", "an Inno Setup installer's data"),
    (0, b";!@Install@!", "a 7z installer's data"),
];
/// Enough for every magic number above.
const START_SIZE: u64 = 0x10048;

const ZIP_END_MAGIC: &[u8] = b"PK\x05\x06";
const ZIP_END_SIZE: usize = 22;

/// What `file` is, with its article, if it is one of these formats.
pub(crate) fn name(file: &View) -> Result<Option<&'static str>> {
    let start = file.read(0, file.len().min(START_SIZE))?;
    let is_marked =
        |(offset, magic, _): &&(usize, &[u8], _)| start.get(*offset..).is_some_and(|it| it.starts_with(magic));
    Ok(match (WRAPPERS.iter().chain(INSTALLERS).find(is_marked), &start[..]) {
        (Some((.., name)), _) => Some(name),
        // A header, and a stored block with its length and that length's complement.
        (_, [0x78, _, 0 | 1, a, b, c, d, ..]) if (*a, *b) == (!c, !d) => Some("a zlib stream"),
        _ => ZipEnd::of(file)?.map(|_| "a zip archive"),
    })
}

/// The record that ends a zip archive, which anything may precede.
pub(crate) struct ZipEnd {
    /// Where in the file the archive's offsets count from. `None` if that is before its start.
    pub origin: Option<u64>,
}

impl ZipEnd {
    pub fn of(file: &View) -> Result<Option<Self>> {
        let start = file.len().saturating_sub(ZIP_END_SIZE as u64 + u64::from(u16::MAX));
        let end = file.read(start, file.len() - start)?;
        Ok(memchr::memmem::rfind_iter(&end, ZIP_END_MAGIC).find_map(|at| {
            let (record, comment) = end[at..].split_first_chunk::<ZIP_END_SIZE>()?;
            let [.., s0, s1, s2, s3, o0, o1, o2, o3, c0, c1] = *record;
            let directory_end =
                u64::from(u32::from_le_bytes([s0, s1, s2, s3])) + u64::from(u32::from_le_bytes([o0, o1, o2, o3]));
            // Signing a Windows program pads it with zeros.
            let padding = comment.get(u16::from_le_bytes([c0, c1]).into()..)?;
            let origin = (start + at as u64).checked_sub(directory_end);
            padding.iter().all(|byte| *byte == 0).then_some(Self { origin })
        }))
    }
}
