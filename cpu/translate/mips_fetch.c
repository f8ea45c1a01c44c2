/* Looks in the guest's instruction cache, at the start of each line of code. */
#include "cpu/translate/mips.h"

static struct call_outcome miss(struct mips *cpu, union call_site site, u64 counters, u64 tag) {
    u32 stall = r5900_fill_line(cpu, (u32)tag, mips_time_at(cpu, site, counters));
    mips_disturb(cpu);
    return (struct call_outcome){NULL, counters + stall * ONE_CYCLE};
}

/* A hit changes nothing, so it is enough to look in both ways of the set. The tag is in EAX. */
static void emit_search(struct assembler *as, struct operand tags, struct operand missed) {
    X86(MOV, r32(RCX), part(tags, 0, sizeof(u32)));
    X86(CMP, r32(RCX), r32(RAX));
    X86(CMOVNZ, r32(RCX), part(tags, sizeof(u32), sizeof(u32)));
    X86(CMP, r32(RCX), r32(RAX));
    X86(JNZ, missed);
}

/* In cold code every line misses, and then none does for a while. The host predicts that well in one shared
 * routine, and not at all in code that it has not seen lately. */
static const void *write_fetch(struct mips_writer *writer) {
    struct assembler *as = writer->as;
    X86(RORX, r32(RCX), r32(RAX), immediate(LINE_BITS));
    X86(AND, r32(RCX), immediate(INSTRUCTION_SETS - 1));
    X86(MOV, r64(RCX), indexed(EE(caches.instruction_tags[0]), RCX, CACHE_WAYS * sizeof(u32)));
    X86(CMP, r32(RCX), r32(RAX));
    X86(RORX, r64(RCX), r64(RCX), immediate(32));
    X86(CMOVZ, r32(RCX), r32(RAX));
    X86(CMP, r32(RCX), r32(RAX));
    X86(JNZ, finished_code(writer->routines.instruction_miss));
    X86(RET, {OPERAND_NONE});
    return assembler_finish(as);
}

bool mips_prepare_fetches(struct mips_writer *writer) {
    struct mips_routines *routines = &writer->routines;
    routines->instruction_miss = mips_write_routine(writer->as, miss);
    return routines->instruction_miss && (routines->fetch = write_fetch(writer));
}

void mips_emit_fetch(struct mips_writer *writer) {
    struct assembler *as = writer->as;
    const struct op *fetch = writer->op;
    bool is_timed = fetch->tag != (const u32 *)&fetch->immediate;
    writer->path.line = (u32)fetch->immediate;
    if (!is_timed) return;

    X86(MOV, r32(RAX), immediate(fetch->immediate));
    if (writer->group.is_cold) return mips_emit_call(writer, writer->routines.fetch, 0, false);

    struct operand done = new_label(as), missed = begin_side_path(as);
    mips_emit_call(writer, writer->routines.instruction_miss, 0, false);
    X86(JMP, done);
    end_rare_path(as);

    s64 set = (u32)fetch->immediate / LINE_SIZE % INSTRUCTION_SETS;
    emit_search(as, part(EE(caches.instruction_tags[0]), set * CACHE_WAYS * (s64)sizeof(u32), 0), missed);
    place_label(as, done);
}
