"""Runs a freestanding Mach-O program under Unicorn: run.py PROGRAM [DYLIB...]

It maps each segment with its protection at a slid address, applies the rebases and binds that LIEF
reads, and calls LC_MAIN. The only system function is `write`. This proves addresses and contents;
it makes none of dyld's checks.
"""

import struct
import sys
from dataclasses import dataclass
from pathlib import Path

import lief
import unicorn
from unicorn import arm64_const as arm
from unicorn import x86_const as x86

PAGE = 0x1000
STUBS = 0x7000_0000
WRITE, EXIT = STUBS, STUBS + 16
STACK, STACK_SIZE = 0x6000_0000, 0x10_0000
# Any multiple of the page size, and no rounder than that.
SLIDE, IMAGE_STEP = 0x10_0001_4000, 0x10_0000_0000


@dataclass
class Machine:
    arch: int
    mode: int
    stack_pointer: int
    program_counter: int
    result: int
    arguments: tuple[int, int]
    return_instruction: bytes


MACHINES = {
    lief.MachO.Header.CPU_TYPE.ARM64: Machine(
        unicorn.UC_ARCH_ARM64,
        unicorn.UC_MODE_ARM,
        arm.UC_ARM64_REG_SP,
        arm.UC_ARM64_REG_PC,
        arm.UC_ARM64_REG_X0,
        (arm.UC_ARM64_REG_X1, arm.UC_ARM64_REG_X2),
        bytes.fromhex("c0035fd6"),
    ),
    lief.MachO.Header.CPU_TYPE.X86_64: Machine(
        unicorn.UC_ARCH_X86,
        unicorn.UC_MODE_64,
        x86.UC_X86_REG_RSP,
        x86.UC_X86_REG_RIP,
        x86.UC_X86_REG_RAX,
        (x86.UC_X86_REG_RSI, x86.UC_X86_REG_RDX),
        bytes.fromhex("c3"),
    ),
}


def parse(path: str) -> lief.MachO.Binary:
    binary = lief.parse(path)
    assert isinstance(binary, lief.MachO.Binary), f"{path} is not Mach-O"
    return binary


def load(cpu: unicorn.Uc, path: str, binary: lief.MachO.Binary, slide: int, symbols: dict[str, int]) -> None:
    """Maps one image, binds it to `symbols`, and adds its own exports to them."""
    file = Path(path).read_bytes()
    for segment in binary.segments:
        if segment.init_protection and segment.virtual_size:
            size = -(-segment.virtual_size // PAGE) * PAGE
            cpu.mem_map(segment.virtual_address + slide, size, segment.init_protection)
            cpu.mem_write(segment.virtual_address + slide, file[segment.file_offset :][: segment.file_size])

    for relocation in binary.relocations:
        place = relocation.address + slide
        if isinstance(relocation, lief.MachO.RelocationFixup):
            target = relocation.target
        else:
            (target,) = struct.unpack("<Q", cpu.mem_read(place, 8))
        cpu.mem_write(place, struct.pack("<Q", target + slide))
    for binding in binary.bindings:
        assert binding.symbol is not None
        cpu.mem_write(binding.address + slide, struct.pack("<Q", symbols[str(binding.symbol.name)] + binding.addend))
    symbols.update((str(symbol.name), symbol.value + slide) for symbol in binary.exported_symbols)


def run(program_path: str, library_paths: list[str]) -> int:
    program = parse(program_path)
    machine = MACHINES[program.header.cpu_type]
    cpu = unicorn.Uc(machine.arch, machine.mode)

    def write(*_: object) -> None:
        address, size = (cpu.reg_read(register) for register in machine.arguments)
        sys.stdout.buffer.write(cpu.mem_read(address, size) if size else b"")

    cpu.mem_map(STUBS, PAGE)
    cpu.mem_write(WRITE, machine.return_instruction)
    cpu.hook_add(unicorn.UC_HOOK_CODE, write, begin=WRITE, end=WRITE)

    # Lazy pointers are bound at once, so the binder is never called.
    symbols = {"_write": WRITE, "dyld_stub_binder": 0}
    for number, path in enumerate(library_paths, 1):
        load(cpu, path, parse(path), SLIDE + number * IMAGE_STEP, symbols)
    load(cpu, program_path, program, SLIDE, symbols)

    cpu.mem_map(STACK, STACK_SIZE)
    top = STACK + STACK_SIZE - PAGE
    if machine.arch == unicorn.UC_ARCH_ARM64:
        cpu.reg_write(arm.UC_ARM64_REG_LR, EXIT)
    else:
        top -= 8
        cpu.mem_write(top, struct.pack("<Q", EXIT))
    cpu.reg_write(machine.stack_pointer, top)
    cpu.emu_start(program.entrypoint + SLIDE, EXIT, count=100_000_000)
    assert cpu.reg_read(machine.program_counter) == EXIT, "main did not return"
    return int(cpu.reg_read(machine.result)) & 0xFF


if __name__ == "__main__":
    # LIEF looks for a fixup's section by its file offset, and complains where that is not its address.
    lief.logging.disable()
    sys.exit(run(sys.argv[1], sys.argv[2:]))
