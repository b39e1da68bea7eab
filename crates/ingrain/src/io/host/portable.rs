//! Hosts with none of the fast paths in `linux`.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;

pub fn create_unnamed(_folder: &Path, _mode: u32) -> Option<File> {
    None
}

pub fn pin_unnamed(_: &File) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn give_name(_: &File, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn preallocate(_: &File, _: Range<u64>) -> io::Result<()> {
    Ok(())
}

pub fn share_blocks(_from: &File, _offset: u64, _to: &File, _: Range<u64>) -> Option<Range<u64>> {
    None
}

pub fn kernel_copy(_from: &File, _offset: u64, _to: &File, _: Range<u64>) -> u64 {
    0
}

pub fn widen_pipe(_: &File, _len: usize) {}
