/* Decodes a block of instructions into ops. A block runs on through branches that are not taken, and ends at
 * a jump, a breakpoint, the end of its page or a limit on its length. */
#include "cpu/mips/predecode.h"

#include "cpu/mips/operations.h"

/* One way through the block, up to where decoding has got. */
struct path {
    struct position at;
    struct pipeline pipeline;
    u64 cost;
    u32 line;           /* the last that was fetched */
    u8 target_register; /* as in `struct op_record` */
    bool is_check_point;
    bool may_call; /* it has taken a jump that may enter or leave a function */
};

struct decoder {
    struct mips *cpu;
    const struct mips_model *model;
    struct block block;
    struct mapping mapping;
    const u8 *page;
    bool is_cached; /* fetches go through an instruction cache that is being timed */
    u32 fetch_cycles;
};

static u32 length_of(const struct path *path) {
    return (u32)path->cost;
}

static bool is_stepping(const struct decoder *decoder) {
    return decoder->block.start.mode & MODE_STEPPING;
}

static bool may_be_translated(const struct decoder *decoder) {
    return decoder->cpu->translator && !is_stepping(decoder);
}

static u32 word_at(const struct decoder *decoder, u32 address) {
    return load_u32(decoder->page + address % RAM_PAGE_SIZE);
}

static bool is_breakpoint(const struct decoder *decoder, u32 address) {
    const struct core_probe *probe = &decoder->cpu->core.probe;
    return probe->is_breakpoint && probe->is_breakpoint(probe->context, address, word_at(decoder, address));
}

/* Whether the instruction after the one at `address` may be in this block. */
static bool may_follow(const struct decoder *decoder, u32 address) {
    return !is_stepping(decoder) && (address + 4) % RAM_PAGE_SIZE != 0 &&
           !is_breakpoint(decoder, address + 4);
}

static struct decoded decode_at(struct decoder *decoder, u32 address) {
    u16 words = (u16)((address - decoder->block.start.pc) / 4 + 1);
    decoder->block.word_count = MAX(decoder->block.word_count, words);
    struct decoded decoded = mips_decode(decoder->model->instructions, word_at(decoder, address));
    decoder->block.can_repeat &= idle_can_repeat(decoder->cpu, &decoded);
    return decoded;
}

static struct op *emit(struct decoder *decoder, const struct path *path, struct op op) {
    struct code_cache *code = &decoder->cpu->code;
    op.cost = path->cost;
    code->ops[code->op_count] = op;
    code->records[code->op_count] = (struct op_record){0};
    return &code->ops[code->op_count++];
}

/* Lets the block be left at the last op, for `path` as it is now. `from` is the instruction's own place. */
static struct op_record *record(struct decoder *decoder, const struct path *path,
                                const struct position *from) {
    struct code_cache *code = &decoder->cpu->code;
    struct op_record *record = &code->records[code->op_count - 1];
    *record = (struct op_record){path->at, from->pc, from->slot, path->target_register, path->is_check_point};
    record->after.pipeline = code_intern_pipeline(code, &path->pipeline);
    return record;
}

static void emit_fetch(struct decoder *decoder, struct path *path) {
    path->line = path->at.pc / decoder->model->fetch_line_size;
    struct op *fetch = emit(decoder, path, (struct op){mips_fetch});
    fetch->immediate = (s32)physical_address_of(decoder->mapping, path->at.pc);
    fetch->tag = (const u32 *)&fetch->immediate;
    if (decoder->is_cached) decoder->model->aim_fetch(decoder->cpu, fetch);
}

static bool needs_fetch(const struct decoder *decoder, const struct path *path, u32 address) {
    return decoder->is_cached && address / decoder->model->fetch_line_size != path->line;
}

struct issue mips_issue(const struct mips_model *model, bool is_faithful, struct pipeline *pipeline,
                        const struct decoded *decoded) {
    struct issue issue = is_faithful ? model->issue(pipeline, decoded) : (struct issue){.cycles = 1};
    bool is_delayed = model->delays_loads && decoded->row->flags & DELAYED && decoded->registers_written;
    pipeline->delayed_load = is_delayed ? decoded->rd : REG_ZERO;
    return issue;
}

/* Fetches and issues an instruction, and returns its op with the operands bound. */
static struct op begin_instruction(struct decoder *decoder, struct path *path,
                                   const struct decoded *decoded) {
    if (needs_fetch(decoder, path, path->at.pc)) emit_fetch(decoder, path);

    struct op op = {
        decoded->row->run,    decoded->rd, decoded->rs, decoded->rt, .immediate = decoded->immediate,
        .word = decoded->word};
    u8 delayed = path->pipeline.delayed_load;
    if (delayed && op.rs == delayed) op.rs = SLOT_OLD;
    if (delayed && op.rt == delayed) op.rt = SLOT_OLD;
    /* A delayed load keeps the old value in `rt`. A second load of one register cancels the first. */
    if (decoder->model->delays_loads && decoded->row->flags & DELAYED)
        op.rt = op.rd == delayed ? SLOT_SINK : SLOT_OLD;

    struct issue issue = mips_issue(decoder->model, decoder->cpu->is_faithful, &path->pipeline, decoded);
    if (length_of(path) == 0) decoder->block.issue = issue;
    if (decoded->row->flags & LOADS) op.extra = issue.shadow;
    else if (issue.shadow)
        emit(decoder, path, (struct op){decoder->model->wait_for_shadow, .extra = issue.shadow});
    path->cost += (issue_total(issue) + decoder->fetch_cycles) * ONE_CYCLE + ONE_INSTRUCTION;
    return op;
}

static void advance(struct path *path) {
    path->is_check_point = path->at.slot == IN_TAKEN_SLOT;
    path->at = (struct position){.pc = path->at.next, .next = path->at.next + 4, .mode = path->at.mode};
}

static HANDLER(unusable) {
    mips_fail(cpu, op, counters, EXCEPTION_COPROCESSOR_UNUSABLE);
}

static bool is_usable(const struct decoder *decoder, const struct decoded *decoded) {
    return !(decoded->row->needs & ~decoder->block.start.mode);
}

static bool is_branch(const struct decoder *decoder, const struct decoded *decoded) {
    return decoded->row->branch && is_usable(decoder, decoded);
}

static bool does_nothing(const struct decoded *decoded) {
    return decoded->row->flags & PURE && !decoded->registers_written;
}

/* Returns whether execution can go on past the instruction. */
static bool emit_plain(struct decoder *decoder, struct path *path, const struct decoded *decoded) {
    struct position from = path->at;
    struct op op = begin_instruction(decoder, path, decoded);
    decoder->model->specialise(&op, decoded, from.mode);
    if (!is_usable(decoder, decoded)) op.run = unusable;
    advance(path);
    if (does_nothing(decoded)) return true;
    emit(decoder, path, op);
    /* The translator finds by their records where two blocks come to the same place. */
    if (!(decoded->row->flags & PURE) || may_be_translated(decoder))
        record(decoder, path, &from)->coprocessor = (u8)bits(decoded->word, 26, 2);
    return op.run != unusable && !(decoded->row->flags & RAISES);
}

static struct op *emit_exit(struct decoder *decoder, const struct path *path) {
    struct op *exit = emit(decoder, path, (struct op){mips_exit, .link = &code_no_block});
    struct op_record *exit_record = record(decoder, path, &path->at);
    exit_record->address = decoder->block.start.pc + 4u * (decoder->block.word_count - 1u);
    if (path->target_register) {
        exit->run = path->at.slot == NOT_IN_SLOT ? mips_exit_to_register : mips_exit_to_loop;
        exit->rs = path->target_register - 1;
        exit->immediate = (s32)jump_context(&exit_record->after);
    }
    if (path->may_call && decoder->cpu->core.probe.ran && exit->run != mips_exit_to_loop)
        exit->run = mips_exit_with_report;
    return exit;
}

/* A branch being decoded, with its delay slot if that is in the same block. */
struct fork {
    const struct decoded *branch;
    struct op op;
    u32 slot_address;
    u32 origin; /* what its offset and its link count from */
    struct decoded slot;
    bool has_slot;
    bool is_slot_hoisted; /* its op is already out, ahead of the branch's */
};

/* Follows one outcome to the end of the delay slot. Returns whether execution can go on from there. */
static bool emit_outcome(struct decoder *decoder, struct path *path, const struct fork *fork, bool taken) {
    u32 slot = fork->slot_address;
    bool was_in_taken_slot = path->at.slot == IN_TAKEN_SLOT;
    if (fork->branch->registers_written)
        emit(decoder, path, (struct op){mips_lui, fork->op.rd, .immediate = (s32)(fork->origin + 4)});
    if (decoder->cpu->is_faithful && decoder->model->resolve)
        path->cost += decoder->model->resolve(&path->pipeline, fork->branch, taken) * ONE_CYCLE;
    path->at.pc = slot;
    path->at.next = taken ? mips_branch_target(fork->branch, fork->origin) : slot + 4;
    path->at.slot = taken ? IN_TAKEN_SLOT : IN_UNTAKEN_SLOT;
    u8 kind = fork->branch->row->branch;
    path->may_call |=
        taken && (kind == BRANCH_ALWAYS || kind == BRANCH_REGISTER || fork->branch->registers_written);

    bool is_annulled = !taken && fork->branch->row->flags & LIKELY_BRANCH;
    if (is_annulled) advance(path);
    /* Branches in one another's delay slots could otherwise go round for ever without a check point. */
    path->is_check_point = was_in_taken_slot;
    if (is_annulled || !fork->has_slot) return true;
    if (!fork->is_slot_hoisted) return emit_plain(decoder, path, &fork->slot);
    begin_instruction(decoder, path, &fork->slot);
    advance(path);
    return true;
}

static void emit_jump(struct decoder *decoder, struct path *path, const struct fork *fork) {
    if (fork->branch->row->branch == BRANCH_REGISTER) {
        u8 target = fork->op.rs;
        u32 written = fork->branch->registers_written | (fork->has_slot ? fork->slot.registers_written : 0);
        if (target == SLOT_OLD || written & fork->branch->registers_read) {
            emit(decoder, path, (struct op){mips_or, SLOT_TARGET, target});
            target = SLOT_TARGET;
        }
        path->target_register = target + 1;
    }
    if (emit_outcome(decoder, path, fork, true)) emit_exit(decoder, path);
}

/* Turns the op's operands into those of a comparison of two registers. */
static enum comparison bind_comparison(struct op *op, enum branch_kind kind) {
    if (kind == BRANCH_POSITIVE || kind == BRANCH_NOT_POSITIVE) op->rt = op->rs, op->rs = REG_ZERO;
    if (kind == BRANCH_FALSE || kind == BRANCH_TRUE) op->rs = SLOT_CONDITION;
    switch (kind) {
    case BRANCH_EQUAL:
    case BRANCH_FALSE: return COMPARE_EQUAL;
    case BRANCH_NEGATIVE:
    case BRANCH_POSITIVE: return COMPARE_LESS;
    case BRANCH_NOT_NEGATIVE:
    case BRANCH_NOT_POSITIVE: return COMPARE_NOT_LESS;
    default: return COMPARE_UNEQUAL;
    }
}

/* Nothing can tell that a pure delay slot ran first, unless it changes what the branch tests or costs a
 * fetch or a wait of its own. */
static bool can_hoist(const struct decoder *decoder, const struct path *path, const struct fork *fork) {
    const struct decoded *branch = fork->branch, *slot = &fork->slot;
    if (!fork->has_slot || !(slot->row->flags & PURE) || branch->row->flags & LIKELY_BRANCH) return false;
    struct pipeline pipeline = path->pipeline;
    return !branch->registers_written && !(slot->registers_written & branch->registers_read) &&
           !needs_fetch(decoder, path, fork->slot_address) &&
           !mips_issue(decoder->model, decoder->cpu->is_faithful, &pipeline, slot).shadow;
}

static bool emit_conditional(struct decoder *decoder, struct path *path, struct fork *fork) {
    const struct instruction *row = fork->branch->row;
    const struct decoded *slot = &fork->slot;
    if (row->run) emit(decoder, path, fork->op);
    fork->is_slot_hoisted = can_hoist(decoder, path, fork);
    if (fork->is_slot_hoisted && !does_nothing(slot))
        emit(decoder, path,
             (struct op){slot->row->run, slot->rd, slot->rs, slot->rt, .immediate = slot->immediate});

    struct op *branch = emit(decoder, path, fork->op);
    enum comparison comparison = bind_comparison(branch, row->branch);
    branch->immediate = (s32)(path->at.pc / 4 % PREDICTOR_COUNT);
    struct path taken = *path;
    const struct op *exit = emit_outcome(decoder, &taken, fork, true) ? emit_exit(decoder, &taken) : NULL;
    branch->extra = (u8)(&decoder->cpu->code.ops[decoder->cpu->code.op_count] - branch);

    bool is_predicted =
        decoder->cpu->is_faithful && decoder->model->predicts_branches && !(row->flags & LIKELY_BRANCH);
    branch->run = mips_branch_handler(comparison, is_predicted, exit == branch + 1 && exit->run == mips_exit);
    return emit_outcome(decoder, path, fork, false);
}

/* Returns whether the block has a path that goes on. */
static bool emit_branch(struct decoder *decoder, struct path *path, const struct decoded *branch) {
    u32 address = path->at.pc;
    struct fork fork = {branch, begin_instruction(decoder, path, branch)};
    /* Measured: a branch in a delay slot takes the first one's target as its own delay slot. */
    fork.slot_address = branch->row->flags & SUPERSEDES ? address + 4 : path->at.next;
    fork.origin = decoder->model->branches_from_next ? fork.slot_address : address + 4;
    if (path->at.slot == NOT_IN_SLOT && may_follow(decoder, address)) {
        fork.slot = decode_at(decoder, address + 4);
        fork.has_slot = !is_branch(decoder, &fork.slot);
    }
    if (!mips_always_branches(branch)) return emit_conditional(decoder, path, &fork);
    emit_jump(decoder, path, &fork);
    return false;
}

static bool may_extend(const struct decoder *decoder, const struct path *path) {
    u32 next_in_line = decoder->block.start.pc + 4 * decoder->block.word_count;
    return !path->is_check_point && path->at.slot == NOT_IN_SLOT && path->at.pc == next_in_line &&
           decoder->block.word_count < BLOCK_INSTRUCTION_LIMIT - 2 && may_follow(decoder, path->at.pc - 4);
}

static void emit_block(struct decoder *decoder) {
    struct path path = {decoder->block.start, decoder->cpu->code.pipelines[decoder->block.start.pipeline]};
    path.may_call = path.at.slot == IN_TAKEN_SLOT;
    emit_fetch(decoder, &path);
    if (may_be_translated(decoder)) emit(decoder, &path, (struct op){decoder->cpu->translator->enter_block});
    do {
        struct decoded decoded = decode_at(decoder, path.at.pc);
        if (!(is_branch(decoder, &decoded) ? emit_branch(decoder, &path, &decoded)
                                           : emit_plain(decoder, &path, &decoded)))
            return;
    } while (may_extend(decoder, &path));
    emit_exit(decoder, &path);
}

/* What the profiler blames for an instruction's stalls that decoding cannot foresee. */
static enum cycle_cause cause_of_rest(const struct decoded *decoded) {
    const struct instruction *row = decoded->row;
    if (decoded->word >> 26 == MIPS_HYPERCALL(0) >> 26) return CYCLES_NATIVE;
    if (row->branch || row->flags & RAISES) return CYCLES_BRANCH;
    if (row->flags & (LOADS | STORES) || row->cost == COST_CACHE || row->cost == COST_PREFETCH)
        return CYCLES_DATA;
    return row->needs == MODE_COP2 ? CYCLES_COPROCESSOR : CYCLES_INTERLOCK;
}

static bool map_code(struct mips *cpu, u32 pc, struct mapping *mapping) {
    struct fault fault = {EXCEPTION_ADDRESS_LOAD, pc};
    if (pc % 4 == 0 && cpu->model->map(cpu, pc, false, mapping, &fault)) {
        if (mapping->region != NO_REGION && !cpu->space.regions[mapping->region].is_data_only) return true;
        fault.exception = EXCEPTION_BUS_FETCH;
    }
    /* Counted, so that limits also end a loop of such faults. */
    cpu->core.instructions++;
    cpu->core.clock->now++;
    mips_raise(cpu, &fault);
    return false;
}

struct block *mips_predecode(struct mips *cpu) {
    struct decoder decoder = {cpu, cpu->model};
    u32 pc = cpu->position.pc;
    if (!map_code(cpu, pc, &decoder.mapping)) return NULL;
    struct region *region = &cpu->space.regions[decoder.mapping.region];
    u32 offset = region_offset(region, physical_address_of(decoder.mapping, 0));
    decoder.page = region->ram->bytes + offset;
    decoder.is_cached = cpu->is_faithful && decoder.mapping.caching == CACHED;
    if (cpu->is_faithful && !decoder.is_cached)
        decoder.fetch_cycles = cpu->model->uncached_fetch_cycles(cpu, decoder.mapping);

    code_make_room(cpu);
    struct decoded first = mips_decode(cpu->model->instructions, word_at(&decoder, pc));
    decoder.block = (struct block){
        .start = cpu->position,
        .ops = &cpu->code.ops[cpu->code.op_count],
        .first_word = (u16)(pc % RAM_PAGE_SIZE / 4),
        .is_breakpoint = is_breakpoint(&decoder, pc),
        .can_repeat = true,
        .word = first.word,
        .fetch_cycles = (u8)decoder.fetch_cycles,
        .rest_cause = cause_of_rest(&first),
    };
    emit_block(&decoder);
    decoder.block.op_count = (u16)(&cpu->code.ops[cpu->code.op_count] - decoder.block.ops);
    struct block *block = code_add(cpu, &decoder.block, region, offset >> RAM_PAGE_BITS);
    if (may_be_translated(&decoder)) block->ops[ENTERING_OP].block = block;
    else mips_fuse(block->ops + 1, block->op_count - 1u);
    return block;
}
