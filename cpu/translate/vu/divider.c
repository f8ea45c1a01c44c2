/* A vector unit's DIV as host code. cpu/float/divider.h says where its last bit comes from. */
#include "cpu/translate/vu/writer.h"

/* Sets the carry flag to a bit of an array, which RDX points at the start of. */
static void emit_bit_test(struct assembler *as, size_t offset, enum host_register number) {
    X86(MOV, r32(RSI), r32(number));
    X86(SHR, r32(RSI), immediate(5));
    X86(MOV, r32(RSI), indexed(memory(4, RDX, (s64)offset), RSI, 4));
    X86(BT, r32(RSI), r32(number));
}

/* Finds the divider's table in RDX, and in EDI the chunk of the fraction in ECX. */
static void emit_table_place(struct assembler *as) {
    _Static_assert(RECIPROCALS == 0, "the table is found without arithmetic");
    X86(MOV, r64(RDX), VU(divider.tables));
    X86(MOV, r32(RDI), r32(RCX));
    X86(SHR, r32(RDI), immediate(DIVIDER_CHUNK_BITS));
}

/* The divider's table has the last bit of a quotient whose dividend is a power of two. It is seldom in the
 * host's cache, so it is only prefetched here, and read when Q arrives. */
static void emit_deferring_last_bit(struct assembler *as, const struct vu_op *op, struct operand dividend,
                                    struct operand divisor, struct operand fallback) {
    enum { FRACTION = (1 << FLOAT_FRACTION_BITS) - 1 };
    if (op->fs) { /* vf0's 1 is a power of two */
        X86(VMOVD, r32(RCX), dividend);
        X86(TEST, r32(RCX), immediate(FRACTION));
        X86(JNZ, fallback);
    }
    X86(VMOVD, r32(RCX), divisor);
    X86(AND, r32(RCX), immediate(FRACTION));
    emit_table_place(as);
    X86(TEST, r64(RDX), r64(RDX));
    X86(JZ, fallback);
    X86(MOV, VU(unsettled_divisor), r32(RCX));
    X86(PREFETCHT0, indexed(memory(1, RDX, offsetof(struct last_bits, is_odd)), RDI, sizeof(u64)));
}

void vu_settle_quotient(struct vu *vu) {
    if (vu->unsettled_divisor)
        vu->next_q = divider_settle_reciprocal(&vu->divider, vu->unsettled_divisor, vu->next_q);
    vu->unsettled_divisor = 0;
}

void vu_emit_settling_quotient(struct vu_writer *writer) {
    struct assembler *as = writer->as;
    struct operand again = new_label(as);
    place_label(as, again);
    X86(MOV, r32(RAX), VU(next_q));
    if (writer->vu->floats != FLOATS_CONSOLE) return;
    struct operand done = new_label(as), unfilled = begin_rare_path(as);
    X86(MOV, r64(RDI), r64(UNIT));
    vu_emit_call(writer, (uintptr_t)vu_settle_quotient);
    vu_emit_reload(writer);
    X86(JMP, again);
    end_rare_path(as);

    X86(MOV, r32(RCX), VU(unsettled_divisor));
    X86(TEST, r32(RCX), r32(RCX));
    X86(JZ, done);
    emit_table_place(as);
    emit_bit_test(as, offsetof(struct last_bits, is_filled), RDI);
    X86(JNB, unfilled);
    emit_bit_test(as, offsetof(struct last_bits, is_odd), RCX);
    /* One is added if the quotient's last bit is not the carry. */
    X86(SBB, r32(RCX), r32(RCX));
    X86(XOR, r32(RCX), r32(RAX));
    X86(AND, r32(RCX), immediate(1));
    X86(ADD, r32(RAX), r32(RCX));
    X86(MOV, VU(next_q), r32(RAX));
    X86(MOV, VU(unsettled_divisor), immediate(0));
    place_label(as, done);
}

/* A quotient with an exponent from 2 to 253 came from two ordinary numbers, and raises no flag. */
void vu_emit_div(struct vu_writer *writer, const struct vu_op *op) {
    struct assembler *as = writer->as;
    struct operand fallback = new_label(as);
    struct operand dividend = vu_source(writer, LEFT, op->fs, op->fs_swizzle);
    struct operand divisor = vu_source(writer, RIGHT, op->ft, op->ft_swizzle);
    X86(VDIVSS, RESULT, dividend, divisor);
    X86(VMOVD, r32(RAX), RESULT);
    X86(LEA, r32(RCX), memory(8, RAX, 2 << FLOAT_FRACTION_BITS));
    X86(TEST, r32(RCX), immediate(0xfc << FLOAT_FRACTION_BITS));
    X86(JZ, fallback);
    if (writer->vu->floats == FLOATS_CONSOLE) emit_deferring_last_bit(as, op, dividend, divisor, fallback);

    X86(MOV, VU(next_q), r32(RAX));
    X86(MOV, VU(next_divider_status), immediate(0));
    X86(LEA, r64(RAX), vu_clock(writer, writer->model->time + op->parameter));
    X86(MOV, VU(q_ready), r64(RAX));
    vu_emit_fallback(writer, op, fallback);
}
