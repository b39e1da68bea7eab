//! The walker in ingrain_macho.h reads only the image, and returns only a part of it.

#![no_main]

use std::ffi::c_char;

unsafe extern "C" {
    fn fuzz_macho_section(
        image: *const u8,
        limit: usize,
        segment: *const c_char,
        name: *const c_char,
        size: &mut usize,
    ) -> *const u8;
}

libfuzzer_sys::fuzz_target!(|image: &[u8]| {
    for (segment, name) in [(c"Lua", c"foo.bar"), (c"__TEXT", c"__text"), (c"Lua", c"sixteen.letters_")] {
        let mut size = 0;
        // SAFETY: the limit is the image's length, and both names end with a NUL.
        let found =
            unsafe { fuzz_macho_section(image.as_ptr(), image.len(), segment.as_ptr(), name.as_ptr(), &mut size) };
        if !found.is_null() {
            let start = found.addr().checked_sub(image.as_ptr().addr()).unwrap();
            assert!(start.checked_add(size).unwrap() <= image.len());
        }
    }
});
