/* Branches as host code. cpu/mips/flow.h says what they mean. */
#include "cpu/translate/r5900/writer.h"

struct branch_form {
    enum comparison comparison;
    bool is_predicted;
};

static bool find_branch_form(const struct op *op, struct branch_form *form) {
    for (unsigned i = 0; i < 4 * COMPARISON_COUNT; i++) {
        *form = (struct branch_form){i / 4, bit(i, 1)};
        if (op->run == mips_branch_handler(form->comparison, form->is_predicted, bit(i, 0))) return true;
    }
    return false;
}

/* As `predict` does, and like it with no host branch. */
void mips_emit_outcome(struct mips_writer *writer, const struct op *branch, bool is_taken) {
    struct assembler *as = writer->as;
    struct branch_form form;
    if (!find_branch_form(branch, &form) || !form.is_predicted) return;
    struct operand counter = part(EE(mips.predictors[0]), (u32)branch->immediate, 1);
    X86(MOVZX, r32(RAX), counter);
    X86(ADD, r64(COUNTERS),
        indexed(part(EE(mips.penalties), is_taken * sizeof writer->cpu->penalties[0], 8), RAX, 8));
    /* The borrow moves the counter by one, unless it is at its end already. */
    X86(CMP, r8(RAX), immediate(is_taken ? PREDICTOR_STATES - 1 : 1));
    X86(ADC, r8(RAX), immediate(is_taken ? 0 : -1));
    X86(MOV, counter, r8(RAX));
}

/* The guest's own predictor knows, if it is used. Otherwise loops are taken to go round. */
static bool is_mostly_taken(const struct mips_writer *writer, struct branch_form form) {
    const struct op *branch = writer->op, *exit = branch + branch->extra - 1;
    bool goes_back = code_record(&writer->cpu->code, exit)->after.pc <= writer->path.member->block->start.pc;
    return goes_back ||
           (form.is_predicted && writer->cpu->predictors[branch->immediate] >= PREDICTOR_STATES / 2);
}

/* The likelier outcome goes straight on, and the other is put off. */
static void emit_branch(struct mips_writer *writer, struct branch_form form) {
    static const struct {
        ZydisMnemonic if_taken, if_untaken;
    } jumps[COMPARISON_COUNT] = {
        [COMPARE_EQUAL] = {ZYDIS_MNEMONIC_JZ, ZYDIS_MNEMONIC_JNZ},
        [COMPARE_UNEQUAL] = {ZYDIS_MNEMONIC_JNZ, ZYDIS_MNEMONIC_JZ},
        [COMPARE_LESS] = {ZYDIS_MNEMONIC_JL, ZYDIS_MNEMONIC_JNL},
        [COMPARE_NOT_LESS] = {ZYDIS_MNEMONIC_JNL, ZYDIS_MNEMONIC_JL},
    };
    struct assembler *as = writer->as;
    const struct op *op = writer->op;
    struct operand left = op->rs ? r64(mips_source(writer, op->rs)) : mips_register(REG_ZERO);
    struct operand right = op->rt ? r64(mips_source(writer, op->rt)) : immediate(0);
    bool is_taken = is_mostly_taken(writer, form);
    struct path taken = writer->path, untaken = writer->path;
    taken.start = op + 1;
    taken.end = untaken.start = op + op->extra;
    struct path other = is_taken ? untaken : taken;
    other.label = new_label(as);
    other.branch = op;
    other.copies = writer->copies;

    X86(CMP, left, right);
    ASSEMBLE(is_taken ? jumps[form.comparison].if_untaken : jumps[form.comparison].if_taken,
             mips_put_off(writer, other));
    writer->path = is_taken ? taken : untaken;
    writer->next_op = writer->path.start;
    mips_emit_outcome(writer, op, is_taken);
}

bool mips_emit_flow(struct mips_writer *writer) {
    op_handler *handler = writer->op->run;
    struct branch_form form;
    if (handler == mips_fetch) mips_emit_fetch(writer);
    else if (handler == mips_exit) mips_emit_exit(writer);
    else if (handler == mips_exit_to_register) mips_emit_exit_to_register(writer);
    else if (find_branch_form(writer->op, &form)) emit_branch(writer, form);
    else return false;
    return true;
}
