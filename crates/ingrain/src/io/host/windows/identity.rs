//! Which file a path leads to. Spelling does not tell: case, short names, links and drive letters vary.

use std::ffi::OsString;
use std::fs::{File, Metadata};
use std::os::windows::ffi::OsStringExt;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::path::Path;

use windows_sys::Win32::Foundation::INVALID_HANDLE_VALUE;
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT, FILE_ID_INFO, FileIdInfo,
    FindClose, FindFirstFileW, GetFileInformationByHandle, GetFileInformationByHandleEx, WIN32_FIND_DATAW,
};

use super::{check, wide};
use crate::io::host::FileId;

/// Stable Rust does not expose the file id in `Metadata`.
pub fn file_id(_: &Metadata) -> Option<FileId> {
    None
}

/// The identity of the file or link at `path`, which `metadata` describes.
pub fn identity(path: &Path, metadata: &Metadata) -> Option<FileId> {
    let link_itself = if metadata.is_symlink() { FILE_FLAG_OPEN_REPARSE_POINT } else { 0 };
    // With no access rights, opening causes no sharing violation. Backup semantics allow opening a folder.
    let file = File::options().access_mode(0).custom_flags(FILE_FLAG_BACKUP_SEMANTICS | link_itself).open(path);
    identity_of_open(&file.ok()?)
}

/// `None` on a drive that gives all its files the same number.
pub fn identity_of_open(file: &File) -> Option<FileId> {
    long_id(file).or_else(|| short_id(file)).filter(|id| !matches!(id.inode, [0 | u64::MAX, 0 | u64::MAX]))
}

/// Only this is unique on ReFS. FAT does not have it.
fn long_id(file: &File) -> Option<FileId> {
    let mut info = FILE_ID_INFO::default();
    let len = size_of_val(&info) as u32;
    // SAFETY: the handle is open, and the structure is the one for this class.
    check(unsafe { GetFileInformationByHandleEx(file.as_raw_handle(), FileIdInfo, (&raw mut info).cast(), len) })
        .ok()?;
    let number = u128::from_le_bytes(info.FileId.Identifier);
    Some(FileId { device: info.VolumeSerialNumber, inode: [number as u64, (number >> 64) as u64] })
}

fn short_id(file: &File) -> Option<FileId> {
    let mut info = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the handle is open, and the call only fills in the structure.
    check(unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut info) }).ok()?;
    let number = u64::from(info.nFileIndexHigh) << 32 | u64::from(info.nFileIndexLow);
    Some(FileId { device: info.dwVolumeSerialNumber.into(), inode: [number, 0] })
}

/// The name in the directory entry that `path` leads to.
pub fn stored_name(path: &Path) -> Option<OsString> {
    // `FindFirstFileW` would read a path that does not exist as a wildcard pattern.
    path.symlink_metadata().ok()?;
    let mut entry = WIN32_FIND_DATAW::default();
    // SAFETY: the path ends in a NUL, the call only fills in the structure, and the search is closed once.
    unsafe {
        let search = FindFirstFileW(wide(path.as_os_str()).as_ptr(), &mut entry);
        if search == INVALID_HANDLE_VALUE {
            return None;
        }
        FindClose(search);
    }
    entry.cFileName.split(|&unit| unit == 0).next().map(OsString::from_wide)
}
