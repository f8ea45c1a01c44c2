/* A vector unit's common lower instructions as host code. cpu/vu/lower.c and control.c say what they mean. */
#include "cpu/translate/vu/writer.h"

/* Writes AX to an integer register, as `vu_write_integer` does. */
static void emit_integer_write(struct vu_writer *writer, const struct vu_op *op) {
    struct assembler *as = writer->as;
    u64 time = writer->model->time;
    if (writer->may_pause || time >= writer->lasting_integer_writes[time % PIPELINE_DEPTH]) {
        struct operand past = vu_emit_history(writer, VU(integer_history[0]));
        X86(MOVZX, r32(RDX), vu_integer(op->id));
        X86(MOV, PAST(past, before), r32(RDX));
        X86(MOV, PAST(past, index), immediate(op->id));
    }
    X86(MOV, vu_integer(op->id), r16(RAX));
}

static void emit_integer(struct vu_writer *writer, const struct vu_op *op, ZydisMnemonic operation,
                         bool has_immediate) {
    struct assembler *as = writer->as;
    X86(MOVZX, r32(RAX), vu_integer(op->is));
    if (!has_immediate) X86(MOVZX, r32(RCX), vu_integer(op->it));
    ASSEMBLE(operation, r32(RAX), has_immediate ? immediate(op->immediate) : r32(RCX));
    emit_integer_write(writer, op);
}

enum transfer { LOAD_VECTOR, STORE_VECTOR, LOAD_INTEGER, STORE_INTEGER };

static void emit_store(struct assembler *as, struct operand to, unsigned lanes, struct operand value) {
    if (lanes != ALL_LANES) X86(VBLENDPS, RESULT, value, to, immediate(lanes ^ ALL_LANES));
    X86(VMOVUPS, to, lanes != ALL_LANES ? RESULT : value);
}

/* `step` is 1 to increment the base register afterwards, or -1 to decrement it first. */
static void emit_access(struct vu_writer *writer, const struct vu_op *op, enum transfer transfer, int step) {
    struct assembler *as = writer->as;
    struct operand window = new_label(as), place = indexed(VU(data[0]), RSI, 8);
    s32 offset = step ? MIN(step, 0) : op->immediate;
    X86(MOVZX, r32(RAX), vu_integer(transfer == STORE_VECTOR ? op->it : op->is));
    /* Twice the address, scaled by 8, finds a quadword. */
    X86(LEA, r32(RSI), indexed(memory(8, RAX, 2 * (s64)offset), RAX, 1));
    if (writer->vu->index == 0) {
        X86(TEST, r32(RSI), immediate(2 * (s64)VU1_WINDOW));
        X86(JNZ, window);
    }
    X86(AND, r32(RSI), immediate(2 * (s64)writer->vu->last_quadword));
    if (step) {
        X86(ADD, r32(RAX), immediate(step));
        emit_integer_write(writer, op);
    }

    switch (transfer) {
    case LOAD_VECTOR: vu_emit_result(writer, op->fd, op->lanes, place); break;
    case STORE_VECTOR:
        emit_store(as, place, op->lanes, vu_source(writer, RESULT, op->fs, SWIZZLE_NONE));
        break;
    case LOAD_INTEGER:
        X86(MOVZX, r32(RAX), part(place, 4 * (unsigned)__builtin_ctz(op->lanes | 1u << LANE_W), 2));
        X86(MOV, vu_integer(op->id), r16(RAX));
        break;
    case STORE_INTEGER:
        X86(MOVZX, r32(RAX), vu_integer(op->it));
        X86(VMOVD, RESULT, r32(RAX));
        X86(VPBROADCASTD, RESULT, RESULT);
        emit_store(as, place, op->lanes, RESULT);
    }
    if (writer->vu->index == 0) vu_emit_fallback(writer, op, window);
}

static void emit_mfir(struct vu_writer *writer, const struct vu_op *op) {
    struct assembler *as = writer->as;
    X86(MOVSX, r32(RAX), vu_integer(op->is));
    X86(VMOVD, RESULT, r32(RAX));
    X86(VPBROADCASTD, RESULT, RESULT);
    vu_emit_result(writer, op->fd, op->lanes, RESULT);
}

static void emit_mtir(struct vu_writer *writer, const struct vu_op *op) {
    struct assembler *as = writer->as;
    X86(MOV, r32(RAX), part(vu_vector(op->fs), 4 * op->fs_swizzle, 4));
    emit_integer_write(writer, op);
}

static void emit_top(struct vu_writer *writer, const struct vu_op *op, struct operand top) {
    struct assembler *as = writer->as;
    X86(MOV, r32(RAX), top);
    emit_integer_write(writer, op);
}

static void emit_load_i(struct vu_writer *writer, const struct vu_op *op) {
    struct assembler *as = writer->as;
    X86(MOV, r32(RAX), immediate(op->immediate));
    X86(VMOVD, RESULT, r32(RAX));
    vu_emit_result(writer, VF_I, ALL_LANES, RESULT);
}

/* Leaves `vu_visible_flags` in EAX. With no pause, the model knows which of the block's cycles wrote them. */
static void emit_visible_flags(struct vu_writer *writer, struct operand flags,
                               const struct vu_flags *modelled) {
    struct assembler *as = writer->as;
    X86(MOV, r32(RAX), part(flags, offsetof(struct vu_flags, latest), sizeof(u32)));
    for (u64 age = 0; age < PIPELINE_DEPTH; age++) {
        u64 time = writer->model->time - age;
        bool is_known = !writer->may_pause && time >= writer->start_time;
        if (is_known && modelled->history[time % PIPELINE_DEPTH].time != time) continue;
        struct operand past = vu_emit_past(writer, part(flags, offsetof(struct vu_flags, history), 0), time);
        X86(CMP, PAST(past, time), r64(RDX));
        X86(CMOVZ, r32(RAX), PAST(past, before));
    }
}

/* Swaps the bits of EAX that are in `mask` with those `distance` above them. */
static void emit_bit_swap(struct assembler *as, u32 mask, unsigned distance) {
    X86(RORX, r32(RCX), r32(RAX), immediate(distance));
    X86(AND, r32(RCX), immediate(mask));
    X86(AND, r32(RAX), immediate(mask));
    X86(LEA, r32(RAX), indexed(memory(8, RCX, 0), RAX, 1u << distance));
}

/* The status flags' tests are left to their handlers. */
static bool emit_flag_test(struct vu_writer *writer, const struct vu_op *op) {
    struct assembler *as = writer->as;
    bool is_of_mac = op->run == vu_fmand || op->run == vu_fmor || op->run == vu_fmeq;
    bool is_of_clip = op->run == vu_fcand || op->run == vu_fcor || op->run == vu_fceq || op->run == vu_fcget;
    if (!is_of_mac && !is_of_clip) return false;

    if (is_of_mac) {
        emit_visible_flags(writer, VU(mac), &writer->model->mac);
        /* Two swaps reverse each group of four, as `vu_mac_register` does. */
        emit_bit_swap(as, 0x5555, 1);
        emit_bit_swap(as, 0x3333, 2);
        X86(MOVZX, r32(RCX), vu_integer(op->is));
    } else {
        emit_visible_flags(writer, VU(clip), &writer->model->clip);
        X86(MOV, r32(RCX), immediate(op->run == vu_fcget ? FCGET_MASK : op->immediate));
    }

    if (op->run == vu_fmand || op->run == vu_fcand || op->run == vu_fcget) X86(AND, r32(RAX), r32(RCX));
    else if (op->run == vu_fmor || op->run == vu_fcor) X86(OR, r32(RAX), r32(RCX));
    else X86(CMP, r32(RAX), r32(RCX));
    if (op->run == vu_fcor) X86(CMP, r32(RAX), immediate(CLIP_MASK));

    bool gives_flags = op->run == vu_fmand || op->run == vu_fmor || op->run == vu_fcget;
    if (!gives_flags) {
        ASSEMBLE(op->run == vu_fcand ? ZYDIS_MNEMONIC_SETNZ : ZYDIS_MNEMONIC_SETZ, r8(RAX));
        X86(MOVZX, r32(RAX), r8(RAX));
    }
    X86(MOV, vu_integer(op->id), r16(RAX));
    return true;
}

bool vu_emit_lower(struct vu_writer *writer, const struct vu_op *op) {
    vu_handler *meaning = vu_meaning(op);
    if (meaning == vu_lq) emit_access(writer, op, LOAD_VECTOR, 0);
    else if (meaning == vu_lqi) emit_access(writer, op, LOAD_VECTOR, 1);
    else if (meaning == vu_lqd) emit_access(writer, op, LOAD_VECTOR, -1);
    else if (meaning == vu_sq) emit_access(writer, op, STORE_VECTOR, 0);
    else if (meaning == vu_sqi) emit_access(writer, op, STORE_VECTOR, 1);
    else if (meaning == vu_sqd) emit_access(writer, op, STORE_VECTOR, -1);
    else if (meaning == vu_ilw) emit_access(writer, op, LOAD_INTEGER, 0);
    else if (meaning == vu_isw) emit_access(writer, op, STORE_INTEGER, 0);
    else if (meaning == vu_iadd) emit_integer(writer, op, ZYDIS_MNEMONIC_ADD, false);
    else if (meaning == vu_isub) emit_integer(writer, op, ZYDIS_MNEMONIC_SUB, false);
    else if (meaning == vu_iand) emit_integer(writer, op, ZYDIS_MNEMONIC_AND, false);
    else if (meaning == vu_ior) emit_integer(writer, op, ZYDIS_MNEMONIC_OR, false);
    else if (meaning == vu_iaddi) emit_integer(writer, op, ZYDIS_MNEMONIC_ADD, true);
    else if (meaning == vu_isubi) emit_integer(writer, op, ZYDIS_MNEMONIC_SUB, true);
    else if (meaning == vu_div) vu_emit_div(writer, op);
    else if (meaning == vu_mfir) emit_mfir(writer, op);
    else if (meaning == vu_mtir) emit_mtir(writer, op);
    else if (meaning == vu_load_i) emit_load_i(writer, op);
    else if (meaning == vu_xtop) emit_top(writer, op, VU(top));
    else if (meaning == vu_xitop) emit_top(writer, op, VU(integer_top));
    else return emit_flag_test(writer, op);
    return true;
}
