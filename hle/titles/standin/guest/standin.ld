/* The main executable, and two overlays that share one address. Each is a single section, so that a symbol's
 * section says which it belongs to. The executable loads both, gcmn last, so that direct calls find it. */
ENTRY(_start)

PHDRS {
    main PT_LOAD;
    demo PT_LOAD;
    gcmn PT_LOAD;
    heap PT_LOAD;
}

overlay_window = 0x00400800;
MWO3 = 0x336f574d;
HEADER_SIZE = 0x40;

SECTIONS {
    main 0x00100000 : {
        *main.o(.text .text.*)
        *main.o(.rodata .rodata.* .data .data.* .sdata .bss .bss.* .sbss COMMON)
    } :main

    gcmn.prg overlay_window : {
        LONG(MWO3) LONG(1) LONG(overlay_window)
        LONG(gcmn_data - gcmn_text) LONG(gcmn_bss - gcmn_data) LONG(gcmn_end - gcmn_bss)
        LONG(gcmn_constructors) LONG(gcmn_constructors_end)
        QUAD(0x6772702e6e6d6367) /* "gcmn.prg" */
        . = HEADER_SIZE;
        gcmn_text = .;
        *gcmn.o(.text .text.*)
        . = ALIGN(64);
        gcmn_data = .;
        *gcmn.o(.rodata .rodata.* .data .data.* .sdata)
        gcmn_constructors = ALIGN(4);
        *gcmn.o(.ctors .init_array)
        gcmn_constructors_end = ALIGN(4);
        . = ALIGN(64);
        gcmn_bss = .;
        *gcmn.o(.bss .bss.* .sbss COMMON)
        . = ALIGN(64);
        gcmn_end = .;
    } :gcmn

    demo.prg overlay_window : AT(overlay_window) {
        LONG(MWO3) LONG(2) LONG(overlay_window)
        LONG(demo_data - demo_text) LONG(demo_bss - demo_data) LONG(demo_end - demo_bss)
        LONG(demo_constructors) LONG(demo_constructors_end)
        QUAD(0x6772702e6f6d6564) /* "demo.prg" */
        . = HEADER_SIZE;
        demo_text = .;
        *demo.o(.text .text.*)
        . = ALIGN(64);
        demo_data = .;
        *demo.o(.rodata .rodata.* .data .data.* .sdata)
        demo_constructors = ALIGN(4);
        *demo.o(.ctors .init_array)
        demo_constructors_end = ALIGN(4);
        . = ALIGN(64);
        demo_bss = .;
        *demo.o(.bss .bss.* .sbss COMMON)
        . = ALIGN(64);
        demo_end = .;
    } :demo

    heap 0x00480000 (NOLOAD) : AT(0x00480000) {
        heap_start = .;
        . += 16;
    } :heap

    .debug 0 : { *(.debug) }
    /DISCARD/ : { *(.MIPS.abiflags .reginfo .MIPS.options .note* .comment .pdr .mdebug.* .gcc_compiled_* .gnu.attributes) }
}

NOCROSSREFS(gcmn.prg demo.prg)
