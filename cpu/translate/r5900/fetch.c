/* Looks in the guest's instruction cache, at the start of each line of code. */
#include "cpu/translate/r5900/writer.h"

static struct call_outcome miss(struct mips *cpu, u32 cycles, u64 counters, u64 tag) {
    u32 stall = r5900_fill_line(cpu, (u32)tag, mips_time_at(cpu, cycles, counters));
    mips_disturb(cpu);
    return (struct call_outcome){NULL, counters + stall * ONE_CYCLE};
}

bool mips_prepare_fetches(struct mips_writer *writer) {
    return (writer->routines.instruction_miss = mips_write_routine(writer->as, miss)) != NULL;
}

/* A hit changes nothing, so it is enough to look in both ways of the set. */
void mips_emit_fetch(struct mips_writer *writer) {
    struct assembler *as = writer->as;
    const struct op *fetch = writer->op;
    bool is_timed = fetch->tag != (const u32 *)&fetch->immediate;
    writer->path.line = (u32)fetch->immediate;
    if (!is_timed) return;

    struct operand done = new_label(as), missed = begin_side_path(as);
    mips_emit_call(writer, writer->routines.instruction_miss);
    X86(JMP, done);
    end_rare_path(as);

    s64 set = (u32)fetch->immediate / LINE_SIZE % INSTRUCTION_SETS;
    struct operand tags = part(EE(caches.instruction_tags[0]), set * CACHE_WAYS * (s64)sizeof(u32), 0);
    X86(MOV, r32(RAX), immediate(fetch->immediate));
    X86(MOV, r32(RCX), part(tags, 0, sizeof(u32)));
    X86(CMP, r32(RCX), r32(RAX));
    X86(CMOVNZ, r32(RCX), part(tags, sizeof(u32), sizeof(u32)));
    X86(CMP, r32(RCX), r32(RAX));
    X86(JNZ, missed);
    place_label(as, done);
}
