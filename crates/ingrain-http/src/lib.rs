//! Serves a bundle over HTTP.
//!
//! [`Files`] is a tower `Service`, so axum and hyper take it as it is:
//!
//! ```
//! # fn example(site: ingrain_runtime::Bundle<'static>) -> axum::Router {
//! axum::Router::new().fallback_service(ingrain_http::Files::new(&site).fallback("index.html"))
//! # }
//! ```
//!
//! Other frameworks call [`Files::respond`]. [`live!`] gives the same service, but in a debug build it reads the
//! folders that the build script packed.
//!
//! gzip and brotli are built in, and no async runtime is needed. Both features are on by default:
//!
//! | feature | adds |
//! |---|---|
//! | `axum` | lets a service that is nested at `/app` redirect `/app` to `/app/` |
//! | `zstd` | that codec, which takes a C compiler and much of a first build |

mod accept;
mod blob;
mod body;
mod coding;
mod conditions;
mod error;
mod files;
mod live;
mod media_type;
mod packed;
mod reply;
mod resource;
mod routing;
mod rules;
mod site;
mod target;

pub use body::Body;
pub use error::Error;
pub use files::Files;
#[doc(hidden)]
pub use ingrain_runtime as __runtime;
