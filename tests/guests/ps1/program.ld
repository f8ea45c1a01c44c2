/* The image of this ELF is a PS-X EXE, header and all. */
ENTRY(_start)

SECTIONS {
    .header 0x8000f800 : {
        LONG(0x582d5350) LONG(0x45584520) /* "PS-X EXE" */
        . = 0x10;
        LONG(_start) LONG(0) LONG(ADDR(.text)) LONG(ADDR(.bss) - ADDR(.text))
        LONG(0) LONG(0) LONG(ADDR(.bss)) LONG(SIZEOF(.bss)) LONG(0x801ffff0)
        . = 0x800;
    }
    .text : { *(.text*) }
    .data : { *(.rodata*) *(.data*) LONG(0) . = ALIGN(0x800); }
    .bss : { *(.bss*) *(COMMON) }
    /DISCARD/ : { *(.MIPS.abiflags) *(.reginfo) *(.note*) *(.comment) *(.pdr) *(.gnu.attributes) }
}
