//! Program headers, for the library writer and the patcher.

use object::elf::{ProgramFlags, ProgramType};
use object::write::elf::ProgramHeader;

/// One that is as large in memory as in the file.
pub(super) fn segment(
    p_type: ProgramType,
    p_flags: ProgramFlags,
    p_offset: u64,
    p_vaddr: u64,
    size: u64,
    p_align: u64,
) -> ProgramHeader {
    ProgramHeader { p_type, p_flags, p_offset, p_vaddr, p_paddr: p_vaddr, p_filesz: size, p_memsz: size, p_align }
}
