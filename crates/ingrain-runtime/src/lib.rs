//! Reads the files that ingrain put inside a program.
//!
//! A build script packs a folder with `ingrain::Build`, and `static ASSETS: Bundle = bundle!("assets");` gives the
//! [`Bundle`]. [`path!`] checks a path while the program compiles.
//!
//! ```
//! # fn example(assets: ingrain_runtime::Bundle) -> Result<(), ingrain_runtime::Error> {
//! let logo = assets.find("img/logo.png")?;
//! println!("{} bytes, hash {:02x?}", logo.size(), logo.try_hash());
//!
//! for entry in assets.list("img")? {
//!     println!("{}", entry?.name());
//! }
//! # Ok(()) }
//! ```
//!
//! With no features the crate is `no_std`, needs no heap and has no dependencies.
//!
//! | feature | adds | needs |
//! |---|---|---|
//! | `alloc` | `Bundle::open`, `File::contents` | a heap |
//! | `std` | `Read` and `Seek` for [`Stream`] | `std` |
//! | `zstd` | that decoder | a heap, a C compiler |
//! | `gzip`, `brotli` | that decoder | a heap |
//! | `fs`, or `overlay` | files on the disk: `fs::Fs`, `live!`, `Bundle::open_with_overlay` and `Bundle::unpack` | `std` |

#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod bundle;
mod decode;
mod encoding;
mod error;
mod file;
#[doc(hidden)]
pub mod format;
#[cfg(feature = "alloc")]
mod frames;
#[cfg(feature = "fs")]
pub mod fs;
#[cfg(feature = "glob")]
#[doc(hidden)]
pub mod glob;
#[doc(hidden)]
pub mod linked;
mod listing;
#[doc(hidden)]
pub mod paths;
#[doc(hidden)]
pub mod secrets;
pub mod sources;
mod stream;
#[cfg(all(feature = "fs", any(unix, windows)))]
mod unpack;
mod view;

pub use bundle::Bundle;
pub use encoding::Encoding;
pub use error::Error;
pub use file::File;
pub use listing::{Entry, Listing};
pub use stream::Stream;
