//! Serves a bundle over HTTP.
//!
//! [`Files`] is a tower `Service`, so axum and hyper take it as it is:
//!
//! ```ignore
//! static SITE: ingrain_runtime::Bundle = ingrain_runtime::bundle!("site");
//!
//! let app = axum::Router::new().fallback_service(ingrain_http::Files::new(&SITE).fallback("index.html"));
//! ```
//!
//! Other frameworks call [`Files::respond`]. [`live!`] gives the same service, but in a debug build it reads the
//! folders that the build script packed.
//!
//! Every codec is built in, and no async runtime is needed. The one feature, `axum`, is on by default. It lets a
//! service that is nested at `/app` redirect `/app` to `/app/`; without axum, turn it off.

mod accept;
mod body;
mod coding;
mod conditions;
mod error;
mod files;
#[doc(hidden)]
pub mod live;
mod media_type;
mod packed;
mod reply;
mod site;
mod target;

pub use body::Body;
pub use error::Error;
pub use files::Files;
#[doc(hidden)]
pub use ingrain_runtime::bundle as __bundle;
