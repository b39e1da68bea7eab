//! The C reader says what the Rust reader says, about any bytes.

#![no_main]

mod queries;

use std::ffi::c_int;
use std::{mem, ptr, slice};

use ingrain_runtime::{Bundle, Encoding, Error, File};

const END: c_int = 3;

#[repr(C)]
struct CFile {
    path: *const u8,
    data: *const u8,
    size: usize,
    stored: *const u8,
    stored_size: usize,
    encoding: c_int,
    hash: *const u8,
    owned: *mut u8,
}

#[repr(C)]
struct CEntry {
    path: *const u8,
    path_size: usize,
    name: *const u8,
    name_size: usize,
    is_folder: c_int,
    file: CFile,
}

unsafe extern "C" {
    fn c_load(bytes: *const u8, size: usize) -> c_int;
    fn c_count() -> usize;
    fn c_at(position: usize, file: &mut CFile) -> c_int;
    fn c_find(path: *const u8, size: usize, file: &mut CFile) -> c_int;
    fn c_open(path: *const u8, size: usize, file: &mut CFile) -> c_int;
    fn c_close(file: &mut CFile);
    fn c_list(path: *const u8, size: usize) -> c_int;
    fn c_next(entry: &mut CEntry) -> c_int;
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // SAFETY: the bytes outlive every call, and the structures are ingrain.h's, for which zeros are valid.
    // That C gives sound pointers back is what the sanitizer is here to check.
    unsafe {
        let bundle = Bundle::from_bytes(bytes);
        assert_eq!(c_load(bytes.as_ptr(), bytes.len()), status(&bundle));
        let Ok(bundle) = bundle else { return };

        let mut theirs: CFile = mem::zeroed();
        assert_eq!(c_count(), bundle.files().len());
        for (position, file) in bundle.files().enumerate() {
            compare(c_at(position, &mut theirs), &theirs, file);
        }
        for path in queries::paths(&bundle) {
            let found = bundle.find(path);
            compare(c_find(path.as_ptr(), path.len(), &mut theirs), &theirs, found);
            // C has no decoder of its own for brotli.
            if theirs.size <= queries::MOST_CONTENTS && theirs.encoding != Encoding::Brotli as c_int {
                let (ours, answer) = (bundle.open(path), c_open(path.as_ptr(), path.len(), &mut theirs));
                assert_eq!(answer, status(&ours));
                if let Ok(ours) = ours {
                    assert_eq!(slice::from_raw_parts(theirs.data, theirs.size), &ours[..]);
                    assert!(theirs.data.add(theirs.size).read_volatile() == 0 || theirs.owned.is_null());
                }
                c_close(&mut theirs);
            }

            let (listing, mut theirs) = (bundle.list(path), mem::zeroed());
            assert_eq!(c_list(path.as_ptr(), path.len()), status(&listing));
            for entry in listing.into_iter().flatten() {
                assert_eq!(c_next(&mut theirs), status(&entry));
                let Ok(entry) = entry else { continue };
                assert_eq!(text(slice::from_raw_parts(theirs.path, theirs.path_size)), entry.path());
                assert_eq!(text(slice::from_raw_parts(theirs.name, theirs.name_size)), entry.name());
                assert_eq!(theirs.is_folder != 0, entry.file().is_none());
            }
            assert_eq!(c_next(&mut theirs), END);
        }
    }
});

fn compare(answer: c_int, theirs: &CFile, ours: Result<File, Error>) {
    let Ok(ours) = ours else { return assert_eq!(answer, status(&ours)) };
    assert_eq!(answer, if ours.encoding() == Encoding::None { 0 } else { 2 });
    assert!(ours.path().is_empty() || theirs.path == ours.path().as_ptr());
    assert_eq!(theirs.hash, ours.try_hash().map_or(ptr::null(), |hash| hash.as_ptr()));
    assert_eq!((theirs.stored, theirs.stored_size), (ours.stored().as_ptr(), ours.stored().len()));
    assert_eq!(theirs.size, ours.size());
    let is_known = theirs.encoding <= Encoding::ZstdDictionary as c_int;
    assert_eq!(if is_known { theirs.encoding } else { Encoding::Unknown as c_int }, ours.encoding() as c_int);
    assert_eq!(theirs.data, ours.data().map_or(ptr::null(), <[u8]>::as_ptr));
}

/// Rust ends a damaged path where it stops being UTF-8.
fn text(path: &[u8]) -> &str {
    path.utf8_chunks().next().map_or("", |chunk| chunk.valid())
}

fn status<T>(result: &Result<T, Error>) -> c_int {
    match result {
        Ok(_) => 0,
        Err(Error::NotFound) => 1,
        Err(Error::NotABundle) => 4,
        Err(Error::UnknownVersion) => 5,
        Err(Error::Damaged) => 6,
        Err(Error::NoDecoder) => 7,
        Err(error) => panic!("{error}"),
    }
}
