/* What a vendor's script for a microcontroller has, and no word about ingrain. */
MEMORY {
    FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 256K
    RAM (rwx) : ORIGIN = 0x20000000, LENGTH = 16K
}
ENTRY(start)
SECTIONS {
    .vectors : { LONG(ORIGIN(RAM) + LENGTH(RAM)) LONG(start) } > FLASH
    .text : { *(.text .text.*) } > FLASH
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } > FLASH
    .data : { *(.data .data.* .sdata .sdata.*) } > RAM AT > FLASH
    .bss : { *(.bss .bss.* .sbss .sbss.*) } > RAM
    /DISCARD/ : { *(.ARM.exidx* .eh_frame .MIPS.abiflags .reginfo) }
}
