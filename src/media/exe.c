#include "src/media/exe.h"

enum header_field {
    EXE_ENTRY = 0x10,
    EXE_GP = 0x14,
    EXE_ADDRESS = 0x18,
    EXE_SIZE = 0x1c,
    EXE_BSS_ADDRESS = 0x28,
    EXE_BSS_SIZE = 0x2c,
    EXE_STACK_BASE = 0x30,
    EXE_STACK_OFFSET = 0x34,
};

bool psx_exe_parse(struct psx_exe *exe, const char *name, const u8 *bytes, size_t size, struct error *error) {
    static const char signature[8] = "PS-X EXE";
    if (size < sizeof signature || memcmp(bytes, signature, sizeof signature) != 0)
        return fail(error, "%s is not a PS-X EXE", name);
    if (size <= PSX_EXE_HEADER_SIZE) return fail(error, "%s is truncated: nothing follows its header", name);
    size_t stored = size - PSX_EXE_HEADER_SIZE;
    u32 declared = load_u32(bytes + EXE_SIZE), stack_base = load_u32(bytes + EXE_STACK_BASE);
    /* Home-made files often round the size up to a sector, or count the header, without padding to match. */
    if (declared > MAX(size, align_up(stored, PSX_EXE_HEADER_SIZE)))
        return fail(error, "%s is truncated: it has %zu of the %u bytes that its header promises", name,
                    stored, declared);
    if (declared == 0) return fail(error, "%s has nothing to load", name);
    *exe = (struct psx_exe){
        .entry = load_u32(bytes + EXE_ENTRY),
        .gp = load_u32(bytes + EXE_GP),
        .address = load_u32(bytes + EXE_ADDRESS),
        .size = (u32)MIN(declared, stored),
        .bytes = bytes + PSX_EXE_HEADER_SIZE,
        .bss_address = load_u32(bytes + EXE_BSS_ADDRESS),
        .bss_size = load_u32(bytes + EXE_BSS_SIZE),
        .stack = stack_base ? stack_base + load_u32(bytes + EXE_STACK_OFFSET) : 0,
    };
    return true;
}
