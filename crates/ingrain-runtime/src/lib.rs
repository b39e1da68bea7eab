//! Reads the files that ingrain put inside a program.
//!
//! A build script packs a folder with `ingrain::Build`, and [`bundle!`] gives the [`Bundle`]:
//!
//! ```ignore
//! static ASSETS: ingrain_runtime::Bundle = ingrain_runtime::bundle!("assets");
//! ```
//!
//! ```
//! # fn example(assets: ingrain_runtime::Bundle) -> Result<(), ingrain_runtime::Error> {
//! let logo = assets.find("img/logo.png")?;
//! println!("{} bytes, hash {:02x?}", logo.size(), logo.hash());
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
//! | `overlay` | `Bundle::open_with_overlay` | `std` |
//! | `fs` | `fs::Fs`, one tree made of bundles, `.ingrain` files and folders | `std` |

#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod bundle;
mod decode;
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
#[cfg(feature = "overlay")]
mod overlay;
#[doc(hidden)]
pub mod secrets;
pub mod sources;
mod stream;

pub use bundle::Bundle;
pub use error::Error;
pub use file::{Encoding, File};
pub use listing::{Entry, Listing};
pub use stream::Stream;
