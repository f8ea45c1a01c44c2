/* The ways between a vector unit's translated code and C: running it, leaving it, and calling a handler. */
#include "cpu/translate/vu/writer.h"

vu_block_runner *vu_write_runner(struct vu_writer *writer) {
    struct assembler *as = writer->as;
    struct operand leave = new_label(as), call = new_label(as);
    X86(PUSH, r64(UNIT));
    X86(PUSH, r64(BLOCK_TIME));
    X86(PUSH, r64(CYCLES_LEFT));
    X86(MOV, r64(UNIT), r64(RDI));
    X86(MOV, r64(BLOCK_TIME), r64(RSI));
    X86(MOV, r64(CYCLES_LEFT), r64(RDX));
    X86(SUB, r64(CYCLES_LEFT), r64(BLOCK_TIME));
    emit_float_registers(as, vu_vector(VF_ACC));
    X86(JMP, r64(RCX));

    place_label(as, leave); /* with the exit in RAX */
    X86(VMOVUPS, vu_vector(VF_ACC), ACCUMULATOR);
    X86(MOV, VU(time), r64(BLOCK_TIME));
    X86(POP, r64(CYCLES_LEFT));
    X86(POP, r64(BLOCK_TIME));
    X86(POP, r64(UNIT));
    X86(RET, {OPERAND_NONE});

    place_label(as, call); /* with the function in RAX */
    X86(VMOVUPS, vu_vector(VF_ACC), ACCUMULATOR);
    X86(PUSH, r64(RAX)); /* to align the stack */
    X86(CALL, r64(RAX));
    X86(POP, r64(RAX));
    emit_float_registers(as, vu_vector(VF_ACC)); /* C may change any vector register */
    X86(RET, {OPERAND_NONE});

    const void *runner = assembler_finish(as);
    if (!runner) return NULL;
    writer->leave = label_address(as, leave);
    writer->call = label_address(as, call);
    return (vu_block_runner *)runner;
}

void vu_emit_call(struct vu_writer *writer, uintptr_t function) {
    struct assembler *as = writer->as;
    X86(MOV, r64(RAX), POINTER(function));
    X86(CALL, finished_code(writer->call));
}

void vu_emit_handler(struct vu_writer *writer, const struct vu_op *op) {
    struct assembler *as = writer->as;
    struct vu_op *kept = assembler_allocate(as, sizeof *kept);
    *kept = *op;
    X86(LEA, r64(RAX), vu_clock(writer, writer->model->time));
    X86(MOV, VU(time), r64(RAX));
    X86(MOV, r64(RDI), r64(UNIT));
    X86(LEA, r64(RSI), data(8, kept));
    vu_emit_call(writer, (uintptr_t)op->run);
}

void vu_emit_fallback(struct vu_writer *writer, const struct vu_op *op, struct operand fallback) {
    struct assembler *as = writer->as;
    struct operand done = new_label(as);
    place_label(as, done);
    begin_rare_path(as);
    place_label(as, fallback);
    vu_emit_handler(writer, op);
    vu_emit_reload(writer);
    X86(JMP, done);
    end_rare_path(as);
}
