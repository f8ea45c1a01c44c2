/* An IOP module before make_irx.py: linked at 0, in three sections whose sizes are multiples of 16. */
ENTRY(_start)

SECTIONS {
    .text 0 : { *(.text .text.*) . = ALIGN(16); }
    .data : { *(.rodata .rodata.* .data .data.* .sdata) LONG(0) . = ALIGN(16); }
    .bss (NOLOAD) : { *(.bss .bss.* .sbss COMMON) . += 4; . = ALIGN(16); }
    /DISCARD/ : { *(.MIPS.abiflags .reginfo .note* .comment .pdr .mdebug.* .gnu.attributes) }
}
