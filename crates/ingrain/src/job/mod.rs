//! What users ask for. Each job is a struct of options with a `run` method.

pub(crate) mod cargo;
#[cfg(feature = "update")]
pub(crate) mod container;
#[cfg(feature = "all-jobs")]
pub(crate) mod embed;
#[cfg(feature = "update")]
pub(crate) mod inject;
#[cfg(feature = "update")]
pub mod inspect;
#[cfg(feature = "update")]
pub(crate) mod linkage;
pub(crate) mod outputs;
pub(crate) mod pack;
pub(crate) mod report;
pub(crate) mod runtime;
#[cfg(feature = "update")]
pub(crate) mod template;
#[cfg(feature = "update")]
pub(crate) mod update;
#[cfg(feature = "all-jobs")]
pub(crate) mod winres;
