/* How translated blocks lead into one another.
 *
 * An exit jumps straight to a block of its own page that is translated by then. Any other jumps through a
 * link, or for a register jump through a table of recent targets. None of these is undone when a group is
 * dropped: it checks on the way in that it is still live. All of this is kept apart from the ops and packed
 * closely, because in a large program it is seldom in the host's caches. */
#include "cpu/translate/r5900/writer.h"

enum { RECENT_TARGETS = 1 << 14 };

struct recent_target {
    u64 key; /* the jump context, and below it the address */
    const void *entry;
};

static u64 target_key(const struct op *exit, u32 address) {
    return (u64)(u32)exit->immediate << 32 | address;
}

/* Mixed into an address, so that one target's contexts have different places. */
static u32 target_salt(const struct op *exit) {
    return ((u32)exit->immediate >> CONTEXT_PIPELINE_SHIFT) * 4;
}

/* A plain exit keeps the place of its link in `immediate`, or 0 if it has none. */
static const void **link_of(const struct mips_writer *writer, const struct op *exit) {
    return (const void **)writer->targets + exit->immediate;
}

/* Finds where an exit leads, and links it there if that is translated. The exit's cost has been counted. */
static HANDLER(follow) {
    struct mips_writer *writer = mips_writer_of(cpu);
    const struct op_record *record = code_record(&cpu->code, op);
    struct position target = mips_position_after(cpu, record);
    const struct block *block = code_find(&cpu->code, &target);
    if (!block || block->is_breakpoint) return mips_stop_at_exit(cpu, op, counters);

    ((struct op *)op)->link = block->ops;
    if (block->translation && record->target_register)
        writer->targets[(target.pc ^ target_salt(op)) / 4 % RECENT_TARGETS] =
            (struct recent_target){target_key(op, target.pc), block->translation};
    else if (block->translation && op->immediate) *link_of(writer, op) = block->translation;
    GO_TO(block->ops);
}

/* What a stop needs of an exit's record, besides the PC. It fits a 32-bit immediate. */
union stop_site {
    u32 packed;
    struct {
        u32 pipeline : 31, is_check_point : 1;
    };
};

/* As `mips_stop_at_exit` does, but with no look at an op, a record or a block. `code` goes on from there. */
static void stop_before_block(struct mips *cpu, u32 pc, u64 counters, union stop_site site,
                              const void *code) {
    struct mips_writer *writer = mips_writer_of(cpu);
    mips_store_counters(cpu, counters);
    cpu->position = (struct position){pc, pc + 4, site.pipeline, NOT_IN_SLOT, cpu->position.mode};
    cpu->at_check_point = site.is_check_point;
    writer->shortcut.start = cpu->position;
    writer->shortcut_code = code;
    cpu->code.shortcut = &writer->shortcut;
}

static bool write_shortcut(struct mips_writer *writer) {
    struct assembler *as = writer->as;
    X86(MOV, r64(R8), r64(RAX));
    mips_emit_jump(writer, (op_handler *)(void (*)(void))stop_before_block);
    writer->routines.stop_before_block = assembler_finish(as);

    X86(CALL, finished_code(writer->routines.enter));
    X86(MOV, r64(RAX), POINTER(&writer->shortcut_code));
    X86(JMP, memory(8, RAX, 0));
    writer->shortcut_op.run = (op_handler *)assembler_finish(as);
    writer->shortcut.ops = &writer->shortcut_op;
    return writer->routines.stop_before_block && writer->shortcut_op.run;
}

bool mips_prepare_exits(struct mips_writer *writer) {
    struct mips_routines *routines = &writer->routines;
    mips_emit_jump(writer, mips_stop_at_exit);
    routines->stop_at_exit = assembler_finish(writer->as);
    mips_emit_jump(writer, follow);
    routines->follow = assembler_finish(writer->as);
    if (routines->stop_at_exit && routines->follow && write_shortcut(writer))
        writer->targets = assembler_allocate(writer->as, RECENT_TARGETS * sizeof *writer->targets);
    return writer->targets != NULL;
}

/* OP holds the exit that leads here. */
void mips_emit_liveness_check(struct mips_writer *writer) {
    struct assembler *as = writer->as;
    X86(TEST, data(sizeof *writer->group.is_live, writer->group.is_live), r32(EXPIRY));
    X86(JZ, finished_code(writer->routines.follow));
}

static void emit_counting(struct mips_writer *writer, struct operand if_expired) {
    struct assembler *as = writer->as;
    X86(MOV, r64(RAX), immediate((s64)writer->op->cost));
    X86(ADD, r64(COUNTERS), r64(RAX));
    X86(TEST, r64(COUNTERS), r64(EXPIRY));
    X86(JNZ, if_expired);
}

static struct operand target_of(const struct mips_writer *writer) {
    return part(mips_register(writer->op->rs), 0, sizeof(u32));
}

/* Stops the CPU if its counters have run out. It may then resume at the label, with no copies. */
static void emit_check_point(struct mips_writer *writer, struct operand resume) {
    struct assembler *as = writer->as;
    const struct op_record *record = code_record(&writer->cpu->code, writer->op);
    struct operand stop = begin_side_path(as);
    if (record->after.slot == NOT_IN_SLOT && !writer->cpu->core.probe.ran) {
        union stop_site site = {.pipeline = record->after.pipeline, .is_check_point = record->is_check_point};
        X86(MOV, r32(RSI), record->target_register ? target_of(writer) : immediate((s32)record->after.pc));
        X86(MOV, r32(RCX), immediate((s32)site.packed));
        X86(LEA, r64(RAX), at_label(resume));
        X86(JMP, finished_code(writer->routines.stop_before_block));
    } else {
        X86(MOV, r64(OP), POINTER(writer->op));
        X86(JMP, finished_code(writer->routines.stop_at_exit));
    }
    end_rare_path(as);
    emit_counting(writer, stop);
}

/* A jump to a block that has been dropped is slow for good, so one to another page goes through a link. */
static void emit_exit_from_group(struct mips_writer *writer, const struct block *target) {
    struct assembler *as = writer->as;
    struct operand resume = new_label(as);
    emit_check_point(writer, resume);
    place_label(as, resume);
    X86(MOV, r64(OP), POINTER(writer->op));
    if (target && target->translation &&
        target->start.pc / RAM_PAGE_SIZE == writer->path.member->block->start.pc / RAM_PAGE_SIZE) {
        X86(JMP, finished_code(target->translation));
        return;
    }
    const void **link = assembler_allocate(as, sizeof *link);
    *link = writer->routines.follow;
    ((struct op *)writer->op)->immediate = (s32)(link - (const void **)writer->targets);
    X86(JMP, data(sizeof *link, link));
}

void mips_emit_exit(struct mips_writer *writer) {
    struct assembler *as = writer->as;
    const struct code_cache *code = &writer->cpu->code;
    struct block *target = code_find(code, &code_record(code, writer->op)->after);
    if (!target || target->is_breakpoint) return emit_exit_from_group(writer, NULL);
    struct group_member *known = mips_find_member(writer, target),
                        *member = known ?: mips_admit(writer, target);
    if (!member) return emit_exit_from_group(writer, target);

    emit_check_point(writer, member->head);
    if (!known) return mips_fall_into(writer, member);
    bool is_fetched = (u32)target->ops[HEAD_OP].immediate == writer->path.line;
    X86(JMP, is_fetched ? member->body : member->head);
}

static HANDLER(do_nothing) {}

void mips_emit_exit_to_register(struct mips_writer *writer) {
    _Static_assert(sizeof(struct recent_target) == 16,
                   "addresses count in fours, and a scale of 4 does the rest");
    struct assembler *as = writer->as;
    const enum host_register table = R8;
    struct operand search = new_label(as), resume = begin_side_path(as);
    /* A tool may have changed the register since the jump. The run loop then looks for the block itself. */
    X86(MOV, r32(RCX), target_of(writer));
    X86(CMP, r32(RCX), EE(mips.position.pc));
    X86(JZ, search);
    mips_emit_jump(writer, do_nothing);
    end_rare_path(as);

    emit_check_point(writer, resume);
    X86(MOV, r32(RCX), r32(mips_word_source(writer, writer->op->rs)));
    place_label(as, search);
    X86(MOV, r64(RAX), immediate((s64)target_key(writer->op, 0)));
    X86(OR, r64(RAX), r64(RCX));
    X86(XOR, r32(RCX), immediate(target_salt(writer->op)));
    X86(AND, r32(RCX), immediate((RECENT_TARGETS - 1) * 4));
    X86(LEA, r64(table), data(8, writer->targets));
    X86(CMP, r64(RAX), indexed(MEMBER(table, struct recent_target, key), RCX, 4));
    X86(MOV, r64(OP), POINTER(writer->op));
    X86(JNZ, finished_code(writer->routines.follow));
    X86(JMP, indexed(MEMBER(table, struct recent_target, entry), RCX, 4));
}
