/* Lays out a group's code, a path at a time.
 *
 * The likeliest way through the group comes first, with no jumps in it, and the other outcomes of its
 * branches follow. Blocks overlap, since each runs on through branches that are not taken. So a path ends as
 * soon as it comes to a place that has code already, with the same pipeline, and jumps there. */
#include "cpu/translate/r5900/writer.h"

static void emit_handover(struct mips_writer *writer, const struct op *op) {
    struct assembler *as = writer->as;
    X86(MOV, r64(OP), POINTER(op));
    mips_emit_jump(writer, op->run);
}

struct operand mips_fallback(struct mips_writer *writer) {
    if (writer->fallback.kind == OPERAND_NONE) {
        writer->fallback = begin_rare_path(writer->as);
        emit_handover(writer, writer->op);
        end_rare_path(writer->as);
    }
    return writer->fallback;
}

/* Ops that the decoder made up have no word, or one that belongs to another handler. */
static const struct instruction *row_of(const struct mips *cpu, const struct op *op) {
    const struct instruction *row = mips_decode(cpu->model->instructions, op->word).row;
    return row->name && row->run == op->run ? row : NULL;
}

static bool emit_op(struct mips_writer *writer, const struct op *op) {
    writer->op = op;
    writer->next_op = op + 1;
    writer->fallback = (struct operand){OPERAND_NONE};
    if (mips_emit_flow(writer)) return true;
    writer->row = row_of(writer->cpu, op);
    writer->mnemonic = writer->row ? writer->row->name : "";
    return mips_emit_integer(writer) || mips_emit_access(writer) || mips_emit_float(writer) ||
           mips_emit_multimedia(writer) || mips_emit_cop2(writer) || mips_emit_system(writer) ||
           mips_emit_by_handler(writer);
}

/* Returns a way into the code at this point, for a handler that has done the op before it. */
static struct operand emit_way_back(struct mips_writer *writer) {
    struct assembler *as = writer->as;
    struct operand here = new_label(as), way_back = begin_rare_path(as);
    X86(CALL, finished_code(writer->routines.enter));
    mips_emit_reload(writer);
    X86(JMP, here);
    end_rare_path(as);
    place_label(as, here);
    return way_back;
}

static const struct op_record *record_of(const struct mips_writer *writer, const struct op *op) {
    return code_record(&writer->cpu->code, op);
}

/* Where to list a meeting after an op, or NULL if more than its record tells what happens next. */
static struct meeting **meetings_after(struct mips_writer *writer, const struct op *op) {
    const struct op_record *record = record_of(writer, op);
    bool is_plain = record->after.pc == record->address + 4 && record->after.slot == NOT_IN_SLOT &&
                    !record->is_check_point && !record->target_register && op + 1 < writer->path.end;
    return is_plain ? &writer->group.meetings_at[record->address % RAM_PAGE_SIZE / sizeof(u32)] : NULL;
}

static const struct meeting *find_meeting(struct mips_writer *writer, const struct op *op) {
    struct meeting **list = meetings_after(writer, op);
    const struct position *after = &record_of(writer, op)->after;
    for (const struct meeting *meeting = list ? *list : NULL; meeting; meeting = meeting->next_at_address) {
        const struct position *there = &record_of(writer, meeting->op)->after;
        if (there->pipeline == after->pipeline && there->mode == after->mode) return meeting;
    }
    return NULL;
}

static void offer_meeting(struct mips_writer *writer, const struct op *op) {
    struct meeting **list = meetings_after(writer, op);
    if (!list) return;
    struct meeting *meeting = &writer->group.meetings[writer->group.meeting_count++];
    *meeting = (struct meeting){op, new_label(writer->as), writer->copies, *list};
    place_label(writer->as, meeting->label);
    *list = meeting;
}

/* Costs count from the start of a block, so the counters are made to suit the other's. The interpreter
 * finishes the block instead if the copies cannot match, or in the trial of an idle loop, which runs one
 * whole block at a time. */
static void emit_joining(struct mips_writer *writer, const struct op *op, const struct meeting *meeting) {
    struct assembler *as = writer->as;
    struct operand unjoined = begin_rare_path(as);
    emit_handover(writer, op + 1);
    end_rare_path(as);

    X86(CMP, EE(mips.idle.is_on_trial), immediate(0));
    X86(JNZ, unjoined);
    mips_emit_matching_copies(writer, &meeting->copies, unjoined);
    X86(MOV, r64(RAX), immediate((s64)(op->cost - meeting->op->cost)));
    X86(ADD, r64(COUNTERS), r64(RAX));
    X86(JMP, meeting->label);
}

static struct path path_of(struct group_member *member) {
    struct block *block = member->block;
    return (struct path){member, block->ops, block->ops + block->op_count, member->way_in};
}

struct operand mips_put_off(struct mips_writer *writer, struct path path) {
    writer->group.waiting[writer->group.waiting_count++] = path;
    return path.label;
}

static void emit_head(struct mips_writer *writer, struct group_member *member) {
    struct assembler *as = writer->as;
    writer->path = path_of(member);
    mips_forget_copies(writer);
    place_label(as, member->head);
    emit_op(writer, &member->block->ops[HEAD_OP]);
    place_label(as, member->body);
    member->entries[ENTERING_OP] = emit_way_back(writer);
    writer->next_op = &member->block->ops[FIRST_INSTRUCTION_OP];
}

void mips_fall_into(struct mips_writer *writer, struct group_member *member) {
    struct assembler *as = writer->as;
    begin_rare_path(as);
    place_label(as, member->way_in);
    mips_emit_liveness_check(writer);
    X86(JMP, member->head);
    end_rare_path(as);
    emit_head(writer, member);
}

static void begin_path(struct mips_writer *writer, const struct path *path) {
    place_label(writer->as, path->label);
    writer->fallback = (struct operand){OPERAND_NONE};
    if (!path->branch) {
        mips_emit_liveness_check(writer);
        return emit_head(writer, path->member);
    }
    writer->path = *path;
    writer->copies = path->copies;
    writer->next_op = path->start;
    mips_emit_outcome(writer, path->branch, path->start == path->branch + 1);
}

/* Emits ops, and notes the labels at which handlers can come in. A branch or an exit may change the path. */
static void emit_path(struct mips_writer *writer) {
    struct assembler *as = writer->as;
    bool is_interpreting = false; /* what comes before is a handler, and no translated code */
    for (const struct op *op; (op = writer->next_op) < writer->path.end;) {
        struct operand *entry = &writer->path.member->entries[op - writer->path.member->block->ops];
        bool is_reached = !is_interpreting;
        if (is_interpreting) {
            mips_forget_copies(writer);
            place_label(as, *entry = new_label(as));
            X86(CALL, finished_code(writer->routines.enter));
        } else if (writer->fallback.kind != OPERAND_NONE) {
            *entry = emit_way_back(writer);
        }

        const struct meeting *meeting = find_meeting(writer, op);
        writer->ends_path = meeting;
        is_interpreting = !emit_op(writer, op);
        if (is_interpreting) {
            *entry = (struct operand){OPERAND_NONE};
            if (is_reached) emit_handover(writer, op);
            continue;
        }
        if (meeting) return emit_joining(writer, op, meeting);
        if (writer->next_op == op + 1) offer_meeting(writer, op);
    }
}

void mips_emit_member(struct mips_writer *writer, struct group_member *first) {
    struct block_group *group = &writer->group;
    group->waiting_count = 0;
    mips_put_off(writer, path_of(first));
    for (unsigned i = 0; i < group->waiting_count; i++) {
        begin_path(writer, &group->waiting[i]);
        emit_path(writer);
    }
}
