/* The fast path of loads and stores as host code. cpu/mips/pages.h says how it works. */
#include "cpu/translate/r5900/writer.h"

/* Finds in ECX the place among the open lines for the address in EAX. The low bits of a misaligned one are
 * rotated to the top, which leads to the zeros beyond. */
static void emit_line_number(struct assembler *as, unsigned alignment) {
    int low_bits = __builtin_ctz(alignment);
    if (low_bits) X86(RORX, r32(RCX), r32(RAX), immediate(low_bits));
    else X86(MOV, r32(RCX), r32(RAX));
    X86(SHR, r32(RCX), immediate(LINE_BITS - low_bits));
}

struct operand mips_emit_lookup(struct mips_writer *writer, unsigned size, bool is_write) {
    struct assembler *as = writer->as;
    struct operand done = new_label(as);
    bool is_aligning = size == sizeof(quadword); /* LQ and SQ ignore the low bits */
    X86(LEA, r32(RAX), memory(8, mips_word_source(writer, writer->op->rs), writer->op->immediate));
    if (is_aligning) X86(AND, r32(RAX), immediate(-(s32)size));
    emit_line_number(as, is_aligning ? 1 : size);
    X86(TEST, indexed(memory(1, OPEN_LINES, 0), RCX, 1), immediate(is_write ? LINE_WRITABLE : LINE_READABLE));
    X86(JZ, mips_emit_data_miss(writer, size, is_write, done));
    place_label(as, done);
    return indexed(memory(size, RAX, 0), MAIN_RAM, 1);
}

enum register_file { GENERAL, FPU };

struct access {
    const char *mnemonic;
    unsigned size;
    ZydisMnemonic extension; /* of a load */
    enum register_file file;
};

static void emit_load(struct mips_writer *writer, const struct access *row) {
    struct assembler *as = writer->as;
    struct operand place = mips_emit_lookup(writer, row->size, false);
    if (row->file == FPU) {
        X86(MOV, r32(RAX), place);
        X86(MOV, mips_float_register(writer->op->rd), r32(RAX));
        return;
    }
    if (row->size == sizeof(quadword)) {
        X86(MOV, r64(RCX), part(place, sizeof(u64), sizeof(u64)));
        X86(MOV, mips_upper_half(writer->op->rd), r64(RCX));
        place.size = sizeof(u64);
    }
    enum host_register result = mips_spare_for_result(writer);
    bool is_unsigned_word = row->extension == ZYDIS_MNEMONIC_MOV && row->size == sizeof(u32);
    ASSEMBLE(row->extension, is_unsigned_word ? r32(result) : r64(result), place);
    mips_emit_result(writer, result);
}

static void emit_store(struct mips_writer *writer, const struct access *row) {
    struct assembler *as = writer->as;
    struct operand place = mips_emit_lookup(writer, row->size, true);
    enum host_register value =
        row->file == FPU ? RCX
                         : (row->size > sizeof(u32) ? mips_source : mips_word_source)(writer, writer->op->rt);
    if (row->file == FPU) X86(MOV, r32(value), mips_float_register(writer->op->rt));
    if (row->size == sizeof(quadword)) {
        X86(MOV, r64(RCX), mips_upper_half(writer->op->rt));
        X86(MOV, part(place, sizeof(u64), sizeof(u64)), r64(RCX));
        place.size = sizeof(u64);
    }
    X86(MOV, place, (place.size == 1 ? r8 : place.size == 2 ? r16 : place.size == 4 ? r32 : r64)(value));
}

bool mips_emit_access(struct mips_writer *writer) {
    static const struct access loads[] = {
        {"lb", 1, ZYDIS_MNEMONIC_MOVSX},  {"lbu", 1, ZYDIS_MNEMONIC_MOVZX}, {"lh", 2, ZYDIS_MNEMONIC_MOVSX},
        {"lhu", 2, ZYDIS_MNEMONIC_MOVZX}, {"lw", 4, ZYDIS_MNEMONIC_MOVSXD}, {"lwu", 4, ZYDIS_MNEMONIC_MOV},
        {"ld", 8, ZYDIS_MNEMONIC_MOV},    {"lq", 16, ZYDIS_MNEMONIC_MOV},   {"lwc1", 4, .file = FPU},
    };
    static const struct access stores[] = {
        {"sb", 1}, {"sh", 2}, {"sw", 4}, {"sd", 8}, {"sq", 16}, {"swc1", 4, .file = FPU},
    };
    const struct access *load = ROW_FOR(writer, loads), *store = ROW_FOR(writer, stores);
    if (load) emit_load(writer, load);
    if (store) emit_store(writer, store);
    return load || store;
}
