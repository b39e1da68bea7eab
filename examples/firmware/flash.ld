/* A bundle needs no line of its own: it is ordinary read-only data. */
MEMORY {
    FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 64K
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 4K
}

ENTRY(reset)

SECTIONS {
    .text : {
        LONG(ORIGIN(RAM) + LENGTH(RAM))
        KEEP(*(.vectors))
        *(.text .text.*)
    } > FLASH
    .rodata : { *(.rodata .rodata.* .data.rel.ro .data.rel.ro.*) } > FLASH
    /DISCARD/ : { *(.ARM.exidx*) }
}
