//! Files on Windows.

#[cfg(feature = "update")]
mod attributes;
mod identity;
#[cfg(feature = "update")]
mod lock;
mod replace;

use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::fs::{FileExt, OpenOptionsExt};
use std::os::windows::io::{AsHandle, IntoRawHandle};
use std::path::{self, Component, Path, Prefix};
use std::time::SystemTime;

#[cfg(feature = "update")]
pub use attributes::{inherit, mode};
pub use identity::{file_id, identity, identity_of_open, stored_name};
#[cfg(feature = "update")]
pub use lock::UpdateLock;
pub use replace::{remove, replace};
use windows_sys::Win32::Foundation::CloseHandle;
use windows_sys::Win32::Storage::FileSystem::FILE_WRITE_ATTRIBUTES;

pub fn size_is_nominal(_: &Metadata) -> bool {
    false
}

/// `NUL` and `CON` are short for `\\.\NUL` and `\\.\CON`. But `\\.\C:\a.o` is an ordinary file.
pub fn names_a_stream(path: &Path) -> bool {
    let Ok(path) = path::absolute(path) else { return false };
    let Some(Component::Prefix(prefix)) = path.components().next() else { return false };
    matches!(prefix.kind(), Prefix::DeviceNS(device) if !device.as_encoded_bytes().ends_with(b":"))
}

pub fn read_exact_at(file: &File, mut buffer: &mut [u8], mut offset: u64) -> io::Result<()> {
    while !buffer.is_empty() {
        let read = file.seek_read(buffer, offset)?;
        if read == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        buffer = &mut buffer[read..];
        offset += read as u64;
    }
    Ok(())
}

pub fn write_all_at(file: &File, mut bytes: &[u8], mut offset: u64) -> io::Result<()> {
    while !bytes.is_empty() {
        let written = file.seek_write(bytes, offset)?;
        if written == 0 {
            return Err(io::ErrorKind::WriteZero.into());
        }
        bytes = &bytes[written..];
        offset += written as u64;
    }
    Ok(())
}

pub fn stdin() -> io::Result<File> {
    Ok(io::stdin().as_handle().try_clone_to_owned()?.into())
}

pub fn stdout() -> io::Result<File> {
    Ok(io::stdout().as_handle().try_clone_to_owned()?.into())
}

pub fn create_new(path: &Path, _mode: u32) -> io::Result<File> {
    File::create_new(path)
}

pub fn close(file: File) -> io::Result<()> {
    // SAFETY: the handle is ours, and is not used again.
    check(unsafe { CloseHandle(file.into_raw_handle()) })
}

pub fn touch(path: &Path) -> io::Result<()> {
    File::options().access_mode(FILE_WRITE_ATTRIBUTES).open(path)?.set_modified(SystemTime::now())
}

/// The result of a call that returns `BOOL`.
fn check(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// UTF-16, with a NUL at its end.
fn wide(text: &OsStr) -> Vec<u16> {
    text.encode_wide().chain([0]).collect()
}

/// Symbolic links need a privilege here.
#[cfg(feature = "update")]
pub(crate) fn make_link(_target: &str, _path: &Path) -> std::io::Result<()> {
    Err(std::io::ErrorKind::Unsupported.into())
}
