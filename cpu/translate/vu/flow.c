/* Writes a vector unit's block: its pairs with their timing, its pauses and its exits. */
#include "cpu/translate/vu/writer.h"

/* Any time would do, but for 0, which marks an empty place in a history. */
enum { MODEL_START_TIME = 1024 };

struct operand vu_emit_past(struct vu_writer *writer, struct operand history, u64 time) {
    _Static_assert(sizeof(struct vu_past_write) == 16, "twice the index, scaled by 8, finds a place");
    struct assembler *as = writer->as;
    X86(LEA, r64(RDX), vu_clock(writer, time));
    X86(LEA, r32(RCX), indexed(memory(8, RDX, 0), RDX, 1));
    X86(AND, r32(RCX), immediate(2 * (PIPELINE_DEPTH - 1)));
    return indexed(history, RCX, 8);
}

struct operand vu_emit_history(struct vu_writer *writer, struct operand history) {
    struct assembler *as = writer->as;
    struct operand place = vu_emit_past(writer, history, writer->model->time);
    X86(MOV, PAST(place, time), r64(RDX));
    return place;
}

/* As `vu_settle_q` and `vu_settle_p` do. */
static void emit_q_arriving(struct vu_writer *writer) {
    struct assembler *as = writer->as;
    vu_emit_settling_quotient(writer);
    X86(VMOVD, RESULT, r32(RAX));
    vu_emit_result(writer, VF_Q, 1 << LANE_X, RESULT);
    X86(MOV, r32(RAX), VU(divider_status));
    X86(AND, r32(RAX), immediate(~STATUS_DIVIDER));
    X86(OR, r32(RAX), VU(next_divider_status));
    X86(MOV, VU(divider_status), r32(RAX));
    X86(MOV, VU(q_ready), immediate(0));
}

static void emit_p_arriving(struct assembler *as) {
    X86(MOV, r32(RAX), VU(next_p));
    X86(MOV, VU(p), r32(RAX));
    X86(MOV, VU(p_ready), immediate(0));
}

/* All of the model that a block's code depends on. */
struct model_timing {
    u64 time, q_ready, p_ready;
    vu_hazards hazards;
    u32 mac;
};

static struct model_timing timing_of(const struct vu *model) {
    return (struct model_timing){model->time, model->q_ready, model->p_ready, model->hazards,
                                 model->mac.latest};
}

static void set_timing(struct vu *model, const struct model_timing *timing) {
    model->time = timing->time;
    model->q_ready = timing->q_ready;
    model->p_ready = timing->p_ready;
    model->hazards = timing->hazards;
    model->mac.latest = timing->mac;
}

void vu_emit_pair(struct vu_writer *writer, struct vu_pair *pair) {
    struct vu *model = writer->model;
    bool awaited_q = model->q_ready, awaited_p = model->p_ready;
    vu_learn_hazards(pair, model->hazards);
    vu_issue(model, pair);
    if (awaited_q && !model->q_ready) emit_q_arriving(writer);
    if (awaited_p && !model->p_ready) emit_p_arriving(writer->as);

    for (const struct vu_op *op = pair->ops; op < pair->ops + COUNT_OF(pair->ops); op++) {
        unsigned traits = vu_instructions[op->row].traits;
        if (!op->run || op->run == vu_nop || traits & JUMPS) continue;
        if (!vu_emit_upper(writer, op) && !vu_emit_lower(writer, op)) {
            if (traits & USES_MAC) vu_emit_settling_quotient(writer); /* the status flags bring Q in */
            vu_emit_handler(writer, op);
            vu_forget_copies(writer);
        }
        /* The model's numbers mean nothing, so they must not reach its sticky flags. */
        if (!(traits & SETS_MAC)) op->run(model, op);
    }
    model->time++;
}

/* An exit from where the model is. */
static struct vu_exit *new_exit(struct vu_writer *writer, u32 pc, enum vu_exit_kind kind) {
    struct vu_exit *exit = assembler_allocate(writer->as, sizeof *exit);
    *exit = (struct vu_exit){writer->leave, writer->model->hazards, (u16)(pc & writer->vu->last_pair),
                             (u16)(writer->model->time - writer->start_time), kind};
    return exit;
}

void vu_emit_exit(struct vu_writer *writer, u32 pc, enum vu_exit_kind kind) {
    struct assembler *as = writer->as;
    const struct vu_exit *exit = new_exit(writer, pc, kind);
    X86(ADD, r64(BLOCK_TIME), immediate(exit->cycles));
    X86(SUB, r64(CYCLES_LEFT), immediate(exit->cycles));
    X86(LEA, r64(RAX), data(8, exit));
    X86(JMP, MEMBER(RAX, struct vu_exit, code));
}

/* Pauses before the pair at `pc` unless the run lasts beyond the model's time `last_start`. */
static void emit_pause(struct vu_writer *writer, u32 pc, u64 last_start) {
    struct assembler *as = writer->as;
    if (!writer->may_pause) return;
    writer->last_pause = last_start - writer->start_time;
    struct vu_exit *exit = new_exit(writer, pc, EXIT_PAUSE);
    struct operand check = new_label(as), resume = new_label(as), pause = begin_rare_path(as);
    X86(LEA, r64(RAX), data(8, exit));
    X86(JMP, finished_code(writer->leave));
    place_label(as, resume);
    vu_emit_reload(writer);
    X86(JMP, check);
    end_rare_path(as);

    place_label(as, check);
    X86(CMP, r64(CYCLES_LEFT), immediate((s64)writer->last_pause));
    X86(JLE, pause);
    writer->pauses[writer->pause_count].exit = exit;
    writer->pauses[writer->pause_count++].resume = resume;
}

/* When the pair after this one will start. */
static u64 next_start(struct vu *model, struct vu_pair *pair) {
    struct model_timing before = timing_of(model);
    vu_learn_hazards(pair, model->hazards);
    vu_issue(model, pair);
    u64 issued = model->time;
    set_timing(model, &before);
    return issued + 1;
}

/* There is no pause before the delay slot, which is emitted once for each outcome. */
static void emit_branch(struct vu_writer *writer, struct vu_pair pairs[2], u32 pc) {
    struct vu *model = writer->model;
    const struct vu_op *branch = &pairs[0].ops[vu_instructions[pairs[0].ops[0].row].traits & JUMPS ? 0 : 1];
    struct operand untaken = new_label(writer->as);
    emit_pause(writer, pc, next_start(model, &pairs[0]));
    vu_emit_pair(writer, &pairs[0]);
    model->time--;
    vu_emit_decision(writer, branch, pc, untaken);

    model->time++;
    struct model_timing before_slot = timing_of(model);
    struct vu_copies copies = writer->copies;
    vu_emit_pair(writer, &pairs[1]);
    vu_emit_exit(writer, (u32)branch->immediate, branch->run == vu_jump ? EXIT_COMPUTED : EXIT_TO_PC);
    if (branch->run == vu_jump || branch->run == vu_branch) return;

    set_timing(model, &before_slot);
    writer->copies = copies;
    place_label(writer->as, untaken);
    vu_emit_pair(writer, &pairs[1]);
    vu_emit_exit(writer, pc + 2, EXIT_TO_PC);
}

/* Whether a pair needs nothing of the interpreter's own loop, with `allowed` among its traits. */
static bool is_ordinary(const struct vu_pair *pair, unsigned allowed) {
    return !(pair->traits & ~(allowed | READS_Q | WAITS_FOR_Q | WAITS_FOR_P)) &&
           pair->ops[0].run != vu_reserved && pair->ops[1].run != vu_reserved;
}

/* Decodes the pairs that can be in a block, and up to two more. Returns how many are in it. */
static unsigned decode_block(struct vu *vu, u32 pc, struct vu_pair pairs[BLOCK_PAIR_LIMIT + 1]) {
    for (unsigned count = 0; count < BLOCK_PAIR_LIMIT; count++) {
        vu_decode_pair(vu, pc + count, &pairs[count]);
        if (!is_ordinary(&pairs[count], JUMPS)) return count;
        if (!(pairs[count].traits & JUMPS)) continue;
        vu_decode_pair(vu, pc + count + 1, &pairs[count + 1]);
        return is_ordinary(&pairs[count + 1], 0) ? count + 2 : count;
    }
    return BLOCK_PAIR_LIMIT;
}

void vu_begin_code(struct vu_writer *writer, struct vu_entry entry) {
    struct vu *model = writer->model;
    const u64 time = writer->start_time = MODEL_START_TIME;
    set_timing(model, &(struct model_timing){time, entry.q_wait ? time + entry.q_wait - 1 : 0,
                                             entry.p_wait ? time + entry.p_wait - 1 : 0, entry.hazards,
                                             (u32)entry.sticky << MAC_BITS});
    memset(model->integer_history, 0, sizeof model->integer_history);
    memset(model->mac.history, 0, sizeof model->mac.history);
    memset(model->clip.history, 0, sizeof model->clip.history);
    vu_forget_copies(writer);
}

/* A link may lead here at any time, so the block checks what the exit could not know. RAX holds that exit. */
static void emit_checks(struct vu_writer *writer, const struct vu_block *block) {
    struct assembler *as = writer->as;
    struct operand leave = finished_code(writer->leave);
    X86(MOV, r64(RCX), data(sizeof block->code_version, &block->code_version));
    X86(CMP, r64(RCX), VU(code_version));
    X86(JNZ, leave);
    X86(MOV, r32(RCX), VU(mac.latest));
    X86(AND, r32(RCX), immediate(STICKY_ZERO_AND_SIGN << MAC_BITS));
    X86(CMP, r32(RCX), immediate(block->entry.sticky << MAC_BITS));
    X86(JNZ, leave);
}

static void emit_version(struct vu_writer *writer, struct vu_entry entry, struct vu_pair *pairs,
                         unsigned count, bool has_branch) {
    unsigned straight = has_branch ? count - 2 : count;
    vu_begin_code(writer, entry);
    for (unsigned i = 0; i < straight; i++) {
        emit_pause(writer, entry.pc + i, writer->model->time);
        vu_emit_pair(writer, &pairs[i]);
    }
    for (unsigned i = 0; i < PIPELINE_DEPTH; i++)
        writer->lasting_integer_writes[i] = writer->model->integer_history[i].time;
    if (has_branch) emit_branch(writer, &pairs[straight], entry.pc + straight);
    else vu_emit_exit(writer, entry.pc + count, EXIT_TO_PC);
}

struct vu_block *vu_write_block(struct vu_writer *writer, struct vu_entry entry) {
    struct vu *vu = writer->vu;
    struct vu_pair pairs[BLOCK_PAIR_LIMIT + 1];
    unsigned count = decode_block(vu, entry.pc, pairs);
    bool has_branch = count >= 2 && pairs[count - 2].traits & JUMPS;

    /* Decoding looks back by a pair, and ahead as far as straight code goes. */
    u32 word_count = 1 + count + (has_branch ? 0 : 1 + vu_decode_reach(vu, entry.pc + count));
    struct vu_block *block = assembler_allocate(writer->as, sizeof *block + word_count * sizeof(u64));
    *block = (struct vu_block){entry, .code_version = vu->code_version, .word_count = word_count};
    for (u32 i = 0; i < word_count; i++) block->words[i] = vu->code[(entry.pc - 1 + i) & vu->last_pair];
    if (count == 0) return block;

    struct assembler *as = writer->as;
    struct operand pausing = new_label(as), way_in = new_label(as);
    writer->pause_count = 0;
    writer->may_pause = true;
    place_label(as, pausing);
    emit_version(writer, entry, pairs, count, has_branch);

    writer->may_pause = false;
    place_label(as, way_in);
    emit_checks(writer, block);
    X86(CMP, r64(CYCLES_LEFT), immediate((s64)writer->last_pause));
    X86(JLE, pausing);
    emit_version(writer, entry, pairs, count, has_branch);
    block->code = assembler_finish(as) ? label_address(as, way_in) : NULL;
    for (unsigned i = 0; block->code && i < writer->pause_count; i++)
        writer->pauses[i].exit->code = label_address(writer->as, writer->pauses[i].resume);
    if (block->code) vu->translator->blocks++;
    else vu->translator->failures++;
    return block;
}
