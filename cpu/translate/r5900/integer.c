/* Integer instructions as host code. cpu/mips/operations.h and multiply.h say what they mean. */
#include "cpu/translate/r5900/writer.h"

enum width { WORD, DOUBLEWORD };
enum second_operand { FROM_RT, FROM_IMMEDIATE };

struct operation {
    op_handler *handler;
    void (*emit)(struct mips_writer *writer, const struct operation *row);
    ZydisMnemonic host;
    enum width width;
    enum second_operand second;
};

static struct operand sized(enum width width, enum host_register number) {
    return width == WORD ? r32(number) : r64(number);
}

static enum host_register source_of(struct mips_writer *writer, enum width width, unsigned slot) {
    return width == WORD ? mips_word_source(writer, slot) : mips_source(writer, slot);
}

static struct operand second_of(struct mips_writer *writer, const struct operation *row) {
    const struct op *op = writer->op;
    if (row->second == FROM_IMMEDIATE) return immediate(op->immediate);
    return op->rt ? sized(row->width, source_of(writer, row->width, op->rt)) : immediate(0);
}

/* A register to compute in, which starts as `source`. That is the one itself, if the op overwrites it. */
static struct operand begin_result(struct mips_writer *writer, enum width width, unsigned slot,
                                   enum host_register *result) {
    struct assembler *as = writer->as;
    enum host_register source = source_of(writer, width, slot);
    *result = slot == writer->op->rd ? source : mips_spare(writer);
    if (*result != source) X86(MOV, sized(width, *result), sized(width, source));
    return sized(width, *result);
}

static void end_result(struct mips_writer *writer, enum width width, enum host_register result) {
    if (width == WORD) mips_emit_low_word_result(writer, result);
    else mips_emit_result(writer, result);
}

static void emit_constant(struct mips_writer *writer, const struct operation *row) {
    struct assembler *as = writer->as;
    enum host_register result = mips_spare(writer);
    X86(MOV, r64(result), immediate(writer->op->immediate));
    mips_emit_result(writer, result);
}

static void emit_binary(struct mips_writer *writer, const struct operation *row) {
    struct assembler *as = writer->as;
    bool keeps_operand = row->host == ZYDIS_MNEMONIC_ADD || row->host == ZYDIS_MNEMONIC_OR;
    if (keeps_operand && writer->op->rs == REG_ZERO && row->second == FROM_IMMEDIATE)
        return emit_constant(writer, row);

    struct operand second = second_of(writer, row);
    enum host_register result;
    if (row->host == ZYDIS_MNEMONIC_ADD) {
        struct operand sum = memory(8, source_of(writer, row->width, writer->op->rs), second.value);
        if (second.kind == OPERAND_REGISTER)
            sum = indexed(sum, source_of(writer, row->width, writer->op->rt), 1);
        result = mips_spare_for_result(writer);
        X86(LEA, sized(row->width, result), sum);
    } else {
        struct operand first = begin_result(writer, row->width, writer->op->rs, &result);
        bool is_move = keeps_operand && second.kind == OPERAND_IMMEDIATE && second.value == 0;
        if (!is_move) ASSEMBLE(row->host, first, second);
    }
    if (row->handler == mips_nor) X86(NOT, r64(result));
    /* ANDI's mask is positive, so its result needs no extending. */
    end_result(writer, row->handler == mips_andi ? DOUBLEWORD : row->width, result);
}

static void emit_comparison(struct mips_writer *writer, const struct operation *row) {
    struct assembler *as = writer->as;
    struct operand second = second_of(writer, row);
    enum host_register first = mips_source(writer, writer->op->rs), result = mips_spare(writer);
    X86(XOR, r32(result), r32(result));
    X86(CMP, r64(first), second);
    ASSEMBLE(row->host, r8(result));
    mips_emit_result(writer, result);
}

static void emit_shift(struct mips_writer *writer, const struct operation *row) {
    struct assembler *as = writer->as;
    int amount = writer->op->immediate & (row->width == WORD ? 31 : 63);
    enum host_register result;
    ASSEMBLE(row->host, begin_result(writer, row->width, writer->op->rt, &result), immediate(amount));
    bool is_positive = row->host == ZYDIS_MNEMONIC_SHR && amount; /* and so needs no extending */
    end_result(writer, is_positive ? DOUBLEWORD : row->width, result);
}

/* The host, too, looks only at the low five or six bits of the amount. */
static void emit_variable_shift(struct mips_writer *writer, const struct operation *row) {
    struct assembler *as = writer->as;
    enum host_register value = mips_source(writer, writer->op->rt),
                       amount = mips_source(writer, writer->op->rs);
    enum host_register result = mips_spare_for_result(writer);
    ASSEMBLE(row->host, sized(row->width, result), sized(row->width, value), sized(row->width, amount));
    end_result(writer, row->width, result);
}

static void emit_conditional_move(struct mips_writer *writer, const struct operation *row) {
    struct assembler *as = writer->as;
    const struct op *op = writer->op;
    enum host_register old = mips_source(writer, op->rd), value = mips_source(writer, op->rs);
    enum host_register condition = mips_source(writer, op->rt), result = mips_spare(writer);
    X86(MOV, r64(result), r64(old));
    X86(TEST, r64(condition), r64(condition));
    ASSEMBLE(row->host, r64(result), r64(value));
    mips_emit_result(writer, result);
}

/* These are found by their handlers, since the decoder also makes up ops with them. */
static const struct operation operations[] = {
    {mips_addu, emit_binary, ZYDIS_MNEMONIC_ADD, WORD},
    {mips_addiu, emit_binary, ZYDIS_MNEMONIC_ADD, WORD, FROM_IMMEDIATE},
    {mips_subu, emit_binary, ZYDIS_MNEMONIC_SUB, WORD},
    {mips_daddu, emit_binary, ZYDIS_MNEMONIC_ADD, DOUBLEWORD},
    {mips_daddiu, emit_binary, ZYDIS_MNEMONIC_ADD, DOUBLEWORD, FROM_IMMEDIATE},
    {mips_dsubu, emit_binary, ZYDIS_MNEMONIC_SUB, DOUBLEWORD},
    {mips_and, emit_binary, ZYDIS_MNEMONIC_AND, DOUBLEWORD},
    {mips_andi, emit_binary, ZYDIS_MNEMONIC_AND, WORD, FROM_IMMEDIATE},
    {mips_or, emit_binary, ZYDIS_MNEMONIC_OR, DOUBLEWORD},
    {mips_ori, emit_binary, ZYDIS_MNEMONIC_OR, DOUBLEWORD, FROM_IMMEDIATE},
    {mips_xor, emit_binary, ZYDIS_MNEMONIC_XOR, DOUBLEWORD},
    {mips_xori, emit_binary, ZYDIS_MNEMONIC_XOR, DOUBLEWORD, FROM_IMMEDIATE},
    {mips_nor, emit_binary, ZYDIS_MNEMONIC_OR, DOUBLEWORD},
    {mips_lui, emit_constant},
    {mips_slt, emit_comparison, ZYDIS_MNEMONIC_SETL, DOUBLEWORD},
    {mips_slti, emit_comparison, ZYDIS_MNEMONIC_SETL, DOUBLEWORD, FROM_IMMEDIATE},
    {mips_sltu, emit_comparison, ZYDIS_MNEMONIC_SETB, DOUBLEWORD},
    {mips_sltiu, emit_comparison, ZYDIS_MNEMONIC_SETB, DOUBLEWORD, FROM_IMMEDIATE},
    {mips_sll, emit_shift, ZYDIS_MNEMONIC_SHL, WORD},
    {mips_srl, emit_shift, ZYDIS_MNEMONIC_SHR, WORD},
    {mips_sra, emit_shift, ZYDIS_MNEMONIC_SAR, WORD},
    {mips_dsll, emit_shift, ZYDIS_MNEMONIC_SHL, DOUBLEWORD},
    {mips_dsrl, emit_shift, ZYDIS_MNEMONIC_SHR, DOUBLEWORD},
    {mips_dsra, emit_shift, ZYDIS_MNEMONIC_SAR, DOUBLEWORD},
    {mips_sllv, emit_variable_shift, ZYDIS_MNEMONIC_SHLX, WORD},
    {mips_srlv, emit_variable_shift, ZYDIS_MNEMONIC_SHRX, WORD},
    {mips_srav, emit_variable_shift, ZYDIS_MNEMONIC_SARX, WORD},
    {mips_dsllv, emit_variable_shift, ZYDIS_MNEMONIC_SHLX, DOUBLEWORD},
    {mips_dsrlv, emit_variable_shift, ZYDIS_MNEMONIC_SHRX, DOUBLEWORD},
    {mips_dsrav, emit_variable_shift, ZYDIS_MNEMONIC_SARX, DOUBLEWORD},
    {mips_movz, emit_conditional_move, ZYDIS_MNEMONIC_CMOVZ},
    {mips_movn, emit_conditional_move, ZYDIS_MNEMONIC_CMOVNZ},
};

/* The handlers raise the exceptions. */
static bool emit_trapping(struct mips_writer *writer) {
    static const struct {
        const char *mnemonic;
        struct operation operation;
    } rows[] = {
        {"add", {.host = ZYDIS_MNEMONIC_ADD}},
        {"addi", {.host = ZYDIS_MNEMONIC_ADD, .second = FROM_IMMEDIATE}},
        {"sub", {.host = ZYDIS_MNEMONIC_SUB}},
        {"teq", {.host = ZYDIS_MNEMONIC_CMP, .width = DOUBLEWORD}},
    };
    struct assembler *as = writer->as;
    __auto_type row = ROW_FOR(writer, rows);
    if (!row) return false;

    struct operand raise = mips_fallback(writer), second = second_of(writer, &row->operation);
    enum host_register first = mips_source(writer, writer->op->rs);
    if (row->operation.host == ZYDIS_MNEMONIC_CMP) {
        X86(CMP, r64(first), second);
        X86(JZ, raise);
        return true;
    }
    X86(MOV, r32(RAX), r32(first));
    ASSEMBLE(row->operation.host, r32(RAX), second);
    X86(JO, raise);
    mips_emit_word_result(writer, r32(RAX));
    return true;
}

/* `half` is 1 for the second multiplier's HI1 and LO1. */
static struct operand hi_or_lo(bool is_hi, unsigned half) {
    return part(is_hi ? EE(mips.hi) : EE(mips.lo), half * sizeof(u64), sizeof(u64));
}

static bool emit_multiply(struct mips_writer *writer) {
    static const struct {
        const char *mnemonic;
        bool is_signed, accumulates;
        unsigned half;
    } rows[] = {
        {"mult", true, false, 0},  {"multu", false, false, 0}, {"madd", true, true, 0},
        {"maddu", false, true, 0}, {"mult1", true, false, 1},  {"multu1", false, false, 1},
        {"madd1", true, true, 1},  {"maddu1", false, true, 1},
    };
    struct assembler *as = writer->as;
    __auto_type row = ROW_FOR(writer, rows);
    if (!row) return false;

    struct operand hi = hi_or_lo(true, row->half), lo = hi_or_lo(false, row->half);
    enum host_register first = mips_source(writer, writer->op->rs),
                       second = mips_source(writer, writer->op->rt);
    if (row->is_signed) X86(MOVSXD, r64(RAX), r32(first)), X86(MOVSXD, r64(RCX), r32(second));
    else X86(MOV, r32(RAX), r32(first)), X86(MOV, r32(RCX), r32(second));
    X86(IMUL, r64(RAX), r64(RCX));
    if (row->accumulates) {
        X86(MOV, r32(RCX), part(lo, 0, sizeof(u32)));
        X86(ADD, r64(RAX), r64(RCX));
        X86(MOV, r64(RCX), hi);
        X86(SHL, r64(RCX), immediate(32));
        X86(ADD, r64(RAX), r64(RCX));
    }
    enum host_register result = mips_spare(writer);
    X86(MOVSXD, r64(result), r32(RAX));
    X86(SAR, r64(RAX), immediate(32));
    X86(MOV, lo, r64(result));
    X86(MOV, hi, r64(RAX));
    mips_emit_result(writer, result);
    return true;
}

static bool emit_hi_lo_move(struct mips_writer *writer) {
    static const struct {
        const char *mnemonic;
        bool is_read, is_hi;
        unsigned half;
    } rows[] = {
        {"mfhi", true, true, 0},   {"mflo", true, false, 0},   {"mthi", false, true, 0},
        {"mtlo", false, false, 0}, {"mfhi1", true, true, 1},   {"mflo1", true, false, 1},
        {"mthi1", false, true, 1}, {"mtlo1", false, false, 1},
    };
    struct assembler *as = writer->as;
    __auto_type row = ROW_FOR(writer, rows);
    if (!row) return false;

    enum host_register value = row->is_read ? mips_spare(writer) : mips_source(writer, writer->op->rs);
    if (row->is_read) {
        X86(MOV, r64(value), hi_or_lo(row->is_hi, row->half));
        mips_emit_result(writer, value);
    } else {
        X86(MOV, hi_or_lo(row->is_hi, row->half), r64(value));
    }
    return true;
}

static const struct operation *operation_of(const struct op *op) {
    for (const struct operation *row = operations; row < operations + COUNT_OF(operations); row++)
        if (row->handler == op->run) return row;
    return NULL;
}

bool mips_emit_integer(struct mips_writer *writer) {
    const struct op *op = writer->op;
    const struct operation *row = operation_of(op);
    if (!row) return emit_trapping(writer) || emit_multiply(writer) || emit_hi_lo_move(writer);
    /* Nothing can stop between two of these. A block never ends in one, so there is a next op. */
    writer->is_overwritten_next = !writer->ends_path && operation_of(op + 1) && op[1].rd == op->rd;
    row->emit(writer, row);
    writer->is_overwritten_next = false;
    return true;
}
