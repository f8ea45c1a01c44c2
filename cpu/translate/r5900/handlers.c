/* Instructions that have no host code of their own, but whose handlers can be called like any function. */
#include "cpu/translate/r5900/writer.h"

static HANDLER(come_back) {}

/* The op is made anew from what the calling code holds, since its own is seldom in the host's caches. */
static u64 run_handler(struct mips *cpu, u32 registers, u64 counters, op_handler *handler, u32 word,
                       s32 immediate) {
    const struct op ops[] = {{handler, (u8)registers, (u8)(registers >> 8), (u8)(registers >> 16),
                              .immediate = immediate, .word = word},
                             {come_back}};
    handler(cpu, ops, counters);
    return counters;
}

/* The routine is called with the op's registers in ESI and its handler in RCX. RAX has its word in the lower
 * half, and its immediate in the upper. */
bool mips_prepare_handler_calls(struct mips_writer *writer) {
    struct assembler *as = writer->as;
    mips_emit_saving(as);
    X86(MOV, r32(R8), r32(RAX));
    X86(RORX, r64(R9), r64(RAX), immediate(32));
    mips_emit_call_and_restore(as, (uintptr_t)run_handler, COUNTERS);
    X86(RET, {OPERAND_NONE});
    return (writer->routines.run_handler = assembler_finish(as)) != NULL;
}

/* These work on registers alone: they cannot fail, stall or be seen from outside. */
static bool only_computes(const struct instruction *row) {
    switch (row->cost) {
    case COST_MULTIPLY ... COST_FLOAT_RSQRT:
    case COST_FLOAT_CONTROL:
    case COST_PIPELINE_SYNC: return true;
    default: return false;
    }
}

void mips_emit_calling_handler(struct mips_writer *writer) {
    struct assembler *as = writer->as;
    const struct op *op = writer->op;
    X86(MOV, r32(RSI), immediate(op->rd | op->rs << 8 | op->rt << 16));
    X86(MOV, r64(RCX), POINTER(op->run));
    X86(MOV, r64(RAX), immediate((s64)((u64)(u32)op->immediate << 32 | op->word)));
    X86(CALL, finished_code(writer->routines.run_handler));
}

bool mips_emit_by_handler(struct mips_writer *writer) {
    if (!writer->row || !only_computes(writer->row)) return false;
    mips_emit_calling_handler(writer);
    mips_forget_copy(writer, writer->op->rd);
    return true;
}
