//! A file's owner, permissions and attributes, and copying them to the file that replaces it.

use std::ffi::OsString;
use std::fs::{File, Metadata};
use std::io;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::fs::MetadataExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle};

use windows_sys::Win32::Foundation::INVALID_HANDLE_VALUE;
use windows_sys::Win32::Security::{
    DACL_SECURITY_INFORMATION, GetKernelObjectSecurity, OWNER_SECURITY_INFORMATION, SetKernelObjectSecurity,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_ATTRIBUTE_ENCRYPTED, FILE_SHARE_DELETE, FILE_SHARE_READ, FILE_SHARE_WRITE, FileStreamInfo,
    GetFileInformationByHandleEx, GetFinalPathNameByHandleW, READ_CONTROL, ReOpenFile, WRITE_DAC, WRITE_OWNER,
};

use super::check;

/// The parts of a security descriptor, each with the right that setting it needs.
const SECURITY_PARTS: [(&str, u32, u32); 2] =
    [("owner", OWNER_SECURITY_INFORMATION, WRITE_OWNER), ("access list", DACL_SECURITY_INFORMATION, WRITE_DAC)];

/// Room for any security descriptor, or for the names of some thousand streams.
#[repr(C, align(8))]
struct Buffer([u8; Self::LEN as usize]);

impl Buffer {
    const LEN: u32 = 128 << 10;

    fn new() -> Box<Self> {
        Box::new(Self([0; _]))
    }
}

pub fn mode(_: &Metadata) -> u32 {
    0
}

/// Gives `new` the alternate data streams, attributes, owner and access list of `old`, and returns what it does not get.
pub fn inherit(new: &File, old: &File, metadata: &Metadata) -> io::Result<Vec<String>> {
    let mut lost = Vec::new();
    // First, since a read-only file takes no new stream.
    for name in alternate_streams(old) {
        lost.extend(
            copy_stream(new, old, &name).err().map(|error| format!("its alternate data stream {name}: {error}")),
        );
    }
    new.set_permissions(metadata.permissions())?;
    for (what, part, right) in SECURITY_PARTS {
        // FAT has no descriptors.
        let Ok(mut wanted) = security(old, part) else { continue };
        if security(new, part).is_ok_and(|has| has.0 == wanted.0) {
            continue;
        }
        if let Err(error) = set_security(new, part, right, &mut wanted) {
            lost.push(format!("its {what}: {error}"));
        }
    }
    if metadata.file_attributes() & !new.metadata()?.file_attributes() & FILE_ATTRIBUTE_ENCRYPTED != 0 {
        lost.push("its encryption".to_owned());
    }
    Ok(lost)
}

fn security(file: &File, part: u32) -> io::Result<Box<Buffer>> {
    let mut descriptor = Buffer::new();
    let start = descriptor.0.as_mut_ptr().cast();
    // SAFETY: the handle is open, and the buffer has the length given.
    check(unsafe { GetKernelObjectSecurity(file.as_raw_handle(), part, start, Buffer::LEN, &mut 0) })?;
    Ok(descriptor)
}

fn set_security(file: &File, part: u32, right: u32, descriptor: &mut Buffer) -> io::Result<()> {
    let sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    // SAFETY: the first handle is open, and nothing else owns the second. The system wrote the descriptor.
    unsafe {
        let handle = ReOpenFile(file.as_raw_handle(), right | READ_CONTROL, sharing, 0);
        if handle == INVALID_HANDLE_VALUE {
            return Err(io::Error::last_os_error());
        }
        let reopened = File::from_raw_handle(handle);
        check(SetKernelObjectSecurity(reopened.as_raw_handle(), part, descriptor.0.as_mut_ptr().cast()))
    }
}

fn copy_stream(new: &File, old: &File, name: &str) -> io::Result<()> {
    let mut from = File::open(stream_path(old, name)?)?;
    let mut to = File::options().write(true).create_new(true).open(stream_path(new, name)?)?;
    io::copy(&mut from, &mut to).map(drop)
}

fn stream_path(file: &File, name: &str) -> io::Result<OsString> {
    // The longest path, and its NUL.
    const CAPACITY: u32 = 1 << 15;
    let mut units = vec![0; CAPACITY as usize];
    // SAFETY: the handle is open, and the buffer has the length given.
    let len = unsafe { GetFinalPathNameByHandleW(file.as_raw_handle(), units.as_mut_ptr(), CAPACITY, 0) };
    let units = units.get(..len as usize).filter(|_| len > 0).ok_or_else(io::Error::last_os_error)?;
    let mut path = OsString::from_wide(units);
    path.push(format!(":{name}"));
    Ok(path)
}

/// Empty on a file system that has no streams.
fn alternate_streams(file: &File) -> Vec<String> {
    let mut list = Buffer::new();
    let start = list.0.as_mut_ptr().cast();
    // SAFETY: the handle is open, and the buffer has the length given.
    let _left_as_zeros =
        unsafe { GetFileInformationByHandleEx(file.as_raw_handle(), FileStreamInfo, start, Buffer::LEN) };
    stream_names(&list.0)
}

/// Reads a chain of `FILE_STREAM_INFO`: the distance to the next, the name's length, two sizes, and
/// the name as `:NAME:$DATA`. The main stream's NAME is empty.
fn stream_names(mut list: &[u8]) -> Vec<String> {
    let mut names = Vec::new();
    while let Some((header, rest)) = list.split_first_chunk::<24>() {
        let field = |index: usize| u32::from_le_bytes(header.as_chunks().0[index]) as usize;
        let Some(name) = rest.get(..field(1)) else { break };
        let units: Vec<_> = name.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
        let name = String::from_utf16_lossy(&units);
        names.extend(name.split(':').nth(1).filter(|name| !name.is_empty()).map(str::to_owned));
        list = list.get(field(0)..).filter(|_| field(0) > 0).unwrap_or_default();
    }
    names
}
