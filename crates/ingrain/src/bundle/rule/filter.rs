//! A build's choice of files. The bundle keeps it, so that an update from the same folders makes the same choice.

use super::Glob;

#[derive(Clone, Debug, Default)]
pub(crate) struct Filter {
    pub include: Vec<Glob>,
    pub exclude: Vec<Glob>,
    pub allow_secret: Vec<Glob>,
}
