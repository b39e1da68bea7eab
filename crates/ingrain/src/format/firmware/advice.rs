//! Advice on firmware images and partitions.

use crate::base::advice::Advice;

/// What the caller can do.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum FirmwareAdvice {
    /// Update the image before this step of its making, and then do that step.
    UpdateBefore { step: &'static str },
    /// Join the files with a tool that knows their format.
    MergeProperly,
    /// Have the blocks numbered as one file.
    NumberAsOne,
    /// Give the data an address and a size that are multiples of this.
    UseWholeSectors { sector: u64 },
    /// Give the partition an address at which flash is free.
    MovePartition,
    /// Save the file as plain ASCII.
    SaveAsAscii,
    /// Pack the bundle for a partition that holds this size.
    EnlargePartition { size: u64 },
    /// Pack the bundle as a partition, or link it.
    PackAsPartition,
    /// Pack the partition with a decoder for this codec.
    StatePartitionDecoder { codec: String },
}

impl Advice for FirmwareAdvice {
    fn size_to_reserve(&self) -> Option<u64> {
        if let Self::EnlargePartition { size } = self { Some(*size) } else { None }
    }
}
