"""Boots a flash image: firmware.py PROCESSOR IMAGE.

Nothing copies initial values to RAM, so the program prints the right bytes only if they lie in flash.
Its one device has three words: an address, a size that prints the bytes there, and an exit status.
"""

import struct
import sys
from pathlib import Path

import unicorn as uc
from unicorn import arm64_const, arm_const, mips_const, riscv_const

FLASH, RAM, DEVICE = 0x0800_0000, 0x2000_0000, 0x4000_0000
PROCESSORS: dict[str, tuple[int, int, int]] = {
    "thumb": (uc.UC_ARCH_ARM, uc.UC_MODE_THUMB | uc.UC_MODE_MCLASS, arm_const.UC_ARM_REG_SP),
    "aarch64": (uc.UC_ARCH_ARM64, uc.UC_MODE_ARM, arm64_const.UC_ARM64_REG_SP),
    "mipsel": (uc.UC_ARCH_MIPS, uc.UC_MODE_MIPS32, mips_const.UC_MIPS_REG_SP),
    "riscv32": (uc.UC_ARCH_RISCV, uc.UC_MODE_RISCV32, riscv_const.UC_RISCV_REG_SP),
    "riscv64": (uc.UC_ARCH_RISCV, uc.UC_MODE_RISCV64, riscv_const.UC_RISCV_REG_SP),
}


def boot(processor: str, image: bytes) -> int:
    arch, mode, stack_pointer = PROCESSORS[processor]
    machine = uc.Uc(arch, mode)
    machine.mem_map(FLASH, 256 << 10, uc.UC_PROT_READ | uc.UC_PROT_EXEC)
    machine.mem_map(RAM, 16 << 10)
    machine.mem_map(DEVICE, 4 << 10)
    machine.mem_write(FLASH, image)
    registers = [0, 0, 99]

    def store(_machine: uc.Uc, _access: int, address: int, size: int, value: int, _data: None) -> None:
        index = (address - DEVICE) // size
        registers[index] = value
        if index == 1 and value:
            sys.stdout.buffer.write(machine.mem_read(registers[0], value))
        elif index == 2:
            machine.emu_stop()

    machine.hook_add(uc.UC_HOOK_MEM_WRITE, store, begin=DEVICE, end=DEVICE + 24)
    stack, start = struct.unpack_from("<II", image)
    machine.reg_write(stack_pointer, stack)
    machine.emu_start(start | (processor == "thumb"), 0, count=1_000_000)
    return registers[2]


if __name__ == "__main__":
    sys.exit(boot(sys.argv[1], Path(sys.argv[2]).read_bytes()))
