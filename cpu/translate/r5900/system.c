/* The instructions with which the SDK's SyncDCache walks every tag of the data cache, each time that it is
 * called. cpu/r5900/caches.c and cop0.c say what they mean. */
#include "cpu/translate/r5900/writer.h"

/* Its handler stalls for any stores that are still queued. */
static void emit_sync(struct mips_writer *writer) {
    struct assembler *as = writer->as;
    struct operand waits = mips_fallback(writer);
    X86(RORX, r64(RAX), r64(COUNTERS), immediate(32));
    X86(ADD, r32(RAX), immediate((s64)(writer->op->cost / ONE_CYCLE)));
    X86(ADD, r64(RAX), EE(mips.cycle_base));
    X86(CMP, r64(RAX), EE(mips.writes_done));
    X86(JB, waits);
}

static void emit_loading_data_tag(struct mips_writer *writer) {
    enum { FLAGS = TAG_VALID | TAG_DIRTY | TAG_LOCKED };
    struct assembler *as = writer->as;
    quadword flags_in_register = {0};
    for (u32 flags = 0; flags <= FLAGS; flags++)
        flags_in_register.u8[flags] = (u8)r5900_tag_to_register(flags);

    X86(LEA, r32(RAX), memory(8, mips_word_source(writer, writer->op->rs), writer->op->immediate));
    X86(RORX, r32(RCX), r32(RAX), immediate(LINE_BITS));
    X86(AND, r32(RCX), immediate(DATA_SETS - 1));
    X86(AND, r32(RAX), immediate(CACHE_WAYS - 1));
    X86(LEA, r32(RAX), indexed(memory(8, RAX, 0), RCX, CACHE_WAYS));
    X86(MOV, r32(RAX), indexed(EE(caches.data_tags[0][0]), RAX, sizeof(u32)));
    X86(MOV, r32(RCX), r32(RAX));
    X86(AND, r32(RCX), immediate(FLAGS));
    X86(AND, r32(RAX), immediate(-(s32)RAM_PAGE_SIZE));
    X86(LEA, r64(RSI), part(constant(as, flags_in_register), 0, sizeof(u64)));
    X86(OR, r8(RAX), indexed(memory(1, RSI, 0), RCX, 1));
    X86(MOV, EE(cop0[R5900_TAG_LO]), r32(RAX));
}

bool mips_emit_system(struct mips_writer *writer) {
    u32 word = writer->op->word;
    if (mips_op_is(writer, "sync")) emit_sync(writer);
    else if (mips_op_is(writer, "cache") && field_rt(word) == DATA_LOAD_TAG) emit_loading_data_tag(writer);
    else if (mips_op_is(writer, "mfc0") && field_rd(word) == R5900_TAG_LO)
        mips_emit_word_result(writer, EE(cop0[R5900_TAG_LO]));
    else return false;
    return true;
}
