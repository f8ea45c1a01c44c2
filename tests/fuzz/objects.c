/* MIPS objects: read, linked into the stand-in title, and compared with its function. */
#include "src/api/objects.h"

#include <elf.h>

#include "tests/fuzz/fuzz.h"

#define FUNCTION_NAME "CheckRange__11ccOmniLightFPfPfPf"
#define NAMES "\0.text\0.data\0.rel.text\0.rel.data\0.symtab\0.strtab\0table\0main\0" FUNCTION_NAME
enum { TEXT = 1, DATA, TEXT_RELOCATIONS, DATA_RELOCATIONS, SYMBOLS, STRINGS, SECTION_COUNT };
enum { FUNCTION = 1, TABLE, OUTSIDE, SYMBOL_COUNT };
enum { EABI64 = 0x4000 };

struct seed_object {
    Elf32_Ehdr header;
    Elf32_Shdr sections[SECTION_COUNT];
    u32 text[6], data[2];
    Elf32_Rel text_relocations[3], data_relocations[2];
    Elf32_Sym symbols[SYMBOL_COUNT];
    char strings[sizeof NAMES];
};

static u32 name_offset(const char *name) {
    u32 offset = 0;
    while (strcmp(&NAMES[offset], name) != 0) offset += (u32)strlen(&NAMES[offset]) + 1;
    return offset;
}

#define SECTION(name, type, flags, member, ...) \
    { \
        name_offset(name), type, flags, .sh_offset = offsetof(struct seed_object, member), \
                                        .sh_size = sizeof seed.member, .sh_addralign = 4, __VA_ARGS__ \
    }

static void seed_object(corpus *seeds) {
    const struct seed_object seed = {
        {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
         .e_type = ET_REL,
         .e_machine = EM_MIPS,
         .e_version = EV_CURRENT,
         .e_flags = EF_MIPS_ARCH_3 | EABI64,
         .e_shoff = offsetof(struct seed_object, sections),
         .e_ehsize = sizeof seed.header,
         .e_shentsize = sizeof *seed.sections,
         .e_shnum = SECTION_COUNT,
         .e_shstrndx = STRINGS},
        {[TEXT] = SECTION(".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, text),
         SECTION(".data", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, data),
         SECTION(".rel.text", SHT_REL, 0, text_relocations, .sh_link = SYMBOLS, TEXT),
         SECTION(".rel.data", SHT_REL, 0, data_relocations, .sh_link = SYMBOLS, DATA),
         SECTION(".symtab", SHT_SYMTAB, 0, symbols, .sh_link = STRINGS, FUNCTION),
         SECTION(".strtab", SHT_STRTAB, 0, strings)},
        /* lui v0; jr ra; lw v0, (v0); and then an unreached j */
        .text = {0x3c020000, 0x03e00008, 0x8c420000, 0x08000000},
        .text_relocations = {{0, ELF32_R_INFO(TABLE, R_MIPS_HI16)},
                             {8, ELF32_R_INFO(TABLE, R_MIPS_LO16)},
                             {12, ELF32_R_INFO(OUTSIDE, R_MIPS_26)}},
        .data_relocations = {{0, ELF32_R_INFO(FUNCTION, R_MIPS_32)}, {4, ELF32_R_INFO(OUTSIDE, R_MIPS_32)}},
        {[FUNCTION] = {name_offset(FUNCTION_NAME), 0, sizeof seed.text, ELF32_ST_INFO(STB_GLOBAL, STT_FUNC),
                       .st_shndx = TEXT},
         {name_offset("table"), 0, sizeof seed.data, ELF32_ST_INFO(STB_GLOBAL, STT_OBJECT), .st_shndx = DATA},
         {name_offset("main"), .st_info = ELF32_ST_INFO(STB_GLOBAL, STT_NOTYPE)}},
        NAMES,
    };
    add_seed(seeds, &seed, sizeof seed);
}

/* Not through tw_load_plugin, which would hand anything but an object to the host's loader. */
FUZZ_TARGET(object, seed_object) {
    tw_machine *demo = open_demo(0);
    object_list objects = {0};
    const tw_random_test test = {"{0*64}, {0*4}, {0*4}, {0*4}", .cases = 1};
    if (objects_read(scratch_file("a.o", data, size), &objects, NULL) &&
        machine_add_objects(demo, &objects, NULL) && tw_prepare_titles(demo, NULL)) {
        tw_function *function = tw_find_function(demo, FUNCTION_NAME, NULL);
        if (function) tw_compare_randomly(function, &test, &(tw_random_outcome){0}, NULL);
        tw_free_text(tw_report(demo, NULL));
    }
    objects_free(&objects);
    tw_close(demo);
}
