//! The way from a link symbol to a bundle's bytes. Only the macros use it: not a stable interface.

use core::{ptr, slice};

/// The start of an anchor (docs/format.md), which is aligned and in the target's own byte order.
#[repr(C)]
pub struct Anchor {
    head: [u8; 12],
    near: i32,
    far: Word,
    size: usize,
}

#[repr(C)]
struct Word {
    value: isize,
    padding: [u8; 8 - size_of::<isize>()],
}

/// # Safety
///
/// `anchor` must be one that ingrain wrote, in an image that stays loaded.
#[inline]
pub unsafe fn payload(anchor: *const Anchor) -> &'static [u8] {
    // SAFETY: the caller's promise.
    let Anchor { near, far, size, .. } = unsafe { &*anchor };
    let address = anchor.addr().wrapping_add_signed(*near as isize).wrapping_add_signed(far.value);
    // SAFETY: an anchor states where its payload is mapped, and nothing writes there. The payload is
    // no part of the anchor, so its pointer must not be derived from the anchor's.
    unsafe { slice::from_raw_parts(ptr::with_exposed_provenance(address), *size) }
}

/// The [`Bundle`](crate::Bundle) that the build script compiled under this name.
///
/// It is a constant, so it can fill a `static`, and it is allowed under `#![forbid(unsafe_code)]`.
/// If the compiler says that `OUT_DIR` is not defined, the crate has no build script.
#[macro_export]
macro_rules! bundle {
    ($name:literal) => {
        // rust-analyzer does not understand `env!` with a message as its second argument.
        ::core::include!(::core::concat!(::core::env!("OUT_DIR"), "/", $name, ".ingrain.rs"))
    };
}

/// Which decoders this crate was built with, by the name of their feature.
pub mod has {
    pub const BROTLI: bool = cfg!(feature = "brotli");
    pub const GZIP: bool = cfg!(feature = "gzip");
    pub const ZSTD: bool = cfg!(feature = "zstd");
}

/// What the build script's generated file holds: the static library, its symbol, and for each decoder that the bundle
/// needs, what to say if it is missing.
#[doc(hidden)]
#[macro_export]
macro_rules! __linked_bundle {
    ($library:literal, $symbol:literal $(, $decoder:ident or $complaint:literal)*) => {
        $crate::Bundle::__linked(|| {
            $(const _: () = ::core::assert!($crate::linked::has::$decoder, "{}", $complaint);)*
            // Cargo's own directive would reach only the package's library, and not its programs and tests.
            #[link(name = $library, kind = "static")]
            unsafe extern "C" {
                #[link_name = $symbol]
                static ANCHOR: *const $crate::linked::Anchor;
            }
            // SAFETY: the build script that wrote this call also defined the symbol.
            unsafe { $crate::linked::payload(ANCHOR) }
        })
    };
}
