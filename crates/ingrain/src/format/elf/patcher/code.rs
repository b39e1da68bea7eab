//! Guesses which addresses a program's instructions name, on x86 and aarch64.
//!
//! This is no disassembler. It matches the ways in which compilers take or load from an address, at
//! every place where an instruction could start. A false match only keeps something from moving.

use object::elf;

use super::headers::{ElfFile, Extent};
use crate::base::error::Result;

/// An opcode, ModRM, SIB and 32 bits.
const X86_SIZE: usize = 7;
/// How many instructions after an `adrp` may add the rest of the address.
const ADRP_REACH: usize = 16;

pub(super) fn for_each_operand(elf: &ElfFile, visit: impl Fn(u64) + Sync) -> Result<()> {
    let spans: Vec<_> = if elf.sections.is_empty() {
        elf.loads().filter(|load| load.p_flags.contains(elf::PF_X)).map(Extent::in_file).collect()
    } else {
        let code = elf.sections.iter().filter(|section| section.sh_flags.contains(elf::SHF_EXECINSTR));
        code.map(Extent::in_file).collect()
    };
    let relative = elf.header.e_machine == elf::EM_X86_64;
    let absolute = elf.header.e_type == elf::ET_EXEC;
    let address = |offset| elf.address_of(offset).unwrap_or_default();
    match elf.header.e_machine {
        elf::EM_X86_64 | elf::EM_386 => elf.file.read_windows(&spans, X86_SIZE as u64, |offset, code| {
            x86(code, address(offset), relative, absolute, &visit)
        }),
        elf::EM_AARCH64 => {
            elf.file.read_windows(&spans, 4 * ADRP_REACH as u64, |offset, code| aarch64(code, address(offset), &visit))
        }
        _ => Ok(()),
    }
}

/// An address is `relative` to the next instruction, or `absolute`. A program may have both kinds.
fn x86(code: &[u8], address: u64, relative: bool, absolute: bool, visit: impl Fn(u64)) {
    for (at, &[third_last, second_last, last, ref field @ ..]) in code.array_windows::<X86_SIZE>().enumerate() {
        let field = i32::from_le_bytes(*field);
        let has_no_base = last & 0xc7 == 0x05 && reads_memory(second_last);
        if has_no_base && relative {
            visit(address.wrapping_add((at + X86_SIZE) as u64).wrapping_add_signed(field.into()));
        } else if absolute {
            let is_immediate = matches!((second_last, last), (_, 0xb8..=0xbf) | (0xc7, 0xc0..=0xc7));
            let has_base = last & 0xc0 == 0x80 && reads_memory(second_last);
            let has_index = last & 0x07 == 0x05 && second_last & 0xc7 == 0x04 && reads_memory(third_last);
            if is_immediate || has_no_base || has_base || has_index {
                visit(field.cast_unsigned().into());
            }
        }
    }
}

/// The last byte of the opcode of `lea`, `mov`, `movsx`, `movzx`, `cmp` and the vector loads.
fn reads_memory(opcode: u8) -> bool {
    matches!(opcode, 0x8d | 0x8a | 0x8b | 0x63 | 0xb6 | 0xb7 | 0xbe | 0xbf | 0x38..=0x3b | 0x80 | 0x81 | 0x83)
        || matches!(opcode, 0x10 | 0x28 | 0x6f | 0x7e)
}

fn aarch64(code: &[u8], address: u64, visit: impl Fn(u64)) {
    const ADR: u32 = 0x1000_0000;
    const ADRP: u32 = 0x9000_0000;
    let (instructions, _) = code.as_chunks::<4>();
    for (index, &bytes) in instructions.iter().enumerate() {
        let instruction = u32::from_le_bytes(bytes);
        let here = address.wrapping_add(4 * index as u64);
        let distance = i64::from((instruction << 8).cast_signed() >> 13 << 2) | i64::from(instruction >> 29 & 3);
        match instruction & 0x9f00_0000 {
            ADR => visit(here.wrapping_add_signed(distance)),
            ADRP => {
                let page = (here & !0xfff).wrapping_add_signed(distance << 12);
                let next = instructions[index + 1..].iter().take(ADRP_REACH).map(|&bytes| u32::from_le_bytes(bytes));
                let mut users = next.filter(|next| next >> 5 & 31 == instruction & 31);
                if let Some(offset) = users.find_map(offset_in_page) {
                    visit(page.wrapping_add(offset.into()));
                }
            }
            _ => {}
        }
    }
}

/// What an `add` or a load adds to its base register.
fn offset_in_page(instruction: u32) -> Option<u32> {
    let immediate = instruction >> 10 & 0xfff;
    if instruction & 0xffc0_0000 == 0x9100_0000 {
        return Some(immediate);
    }
    let is_128_bits = instruction & 0x0480_0000 == 0x0480_0000;
    (instruction & 0x3b00_0000 == 0x3900_0000).then(|| immediate << if is_128_bits { 4 } else { instruction >> 30 })
}
