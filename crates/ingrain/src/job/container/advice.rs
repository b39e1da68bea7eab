//! Advice on reading a file's data.

use crate::base::advice::Advice;

/// What the caller can do.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum ReadAdvice {
    /// Name one of several bundles or resources.
    ChooseByName,
    /// Give each bundle or resource its own prefix.
    UsePrefixes,
    /// Name one of several in flash by its address.
    ChooseByAddress,
    /// Take one member out of the archive.
    TakeMemberOut,
    /// Take one slice out of the fat file.
    TakeSliceOut,
    /// Use the file of one UF2 family, or of one board.
    TakeFamilyOut,
    /// Give the path of a file in the bundle.
    GivePath,
    /// Give the path of a file in a bundle, or the name of this resource.
    GivePathOrName { resource: String },
    /// List the file's sections.
    ListSections,
    /// Read the file on its own, since it cannot be extracted.
    ReadAlone,
    /// Read each of the files on its own, since they cannot be extracted together.
    ReadEach,
}

impl Advice for ReadAdvice {}
