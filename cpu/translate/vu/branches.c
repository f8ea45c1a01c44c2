/* The decision of a vector unit's branch as host code. cpu/vu/control.c says what it means. */
#include "cpu/translate/vu/writer.h"

/* As `branch_operand` does. The model knows the writes within the block, and older ones are looked up. */
static void emit_branch_operand(struct vu_writer *writer, enum host_register to, unsigned index) {
    struct assembler *as = writer->as;
    struct operand done = new_label(as);
    X86(MOVZX, r32(to), vu_integer(index));
    for (u64 age = 1; index && age <= PIPELINE_DEPTH; age++) {
        u64 time = writer->model->time - age;
        const struct vu_past_write *modelled = &writer->model->integer_history[time % PIPELINE_DEPTH];
        bool is_known = time >= writer->start_time;
        if (is_known && (modelled->time != time || modelled->index != index)) {
            if (age == 1) break;
            continue;
        }
        struct operand past = vu_emit_past(writer, VU(integer_history[0]), time), next = new_label(as);
        X86(CMP, PAST(past, time), r64(RDX));
        X86(JNZ, age == 1 ? done : next);
        X86(CMP, PAST(past, index), immediate(index));
        X86(JNZ, age == 1 ? done : next);
        X86(MOV, r32(to), PAST(past, before));
        place_label(as, next);
    }
    place_label(as, done);
}

void vu_emit_decision(struct vu_writer *writer, const struct vu_op *branch, u32 pc, struct operand untaken) {
    static const struct {
        vu_handler *meaning;
        ZydisMnemonic jump_if_untaken;
        bool has_two_registers;
    } tests[] = {
        {vu_ibeq, ZYDIS_MNEMONIC_JNZ, true}, {vu_ibne, ZYDIS_MNEMONIC_JZ, true},
        {vu_ibltz, ZYDIS_MNEMONIC_JNL},      {vu_ibgtz, ZYDIS_MNEMONIC_JLE},
        {vu_iblez, ZYDIS_MNEMONIC_JNLE},     {vu_ibgez, ZYDIS_MNEMONIC_JL},
    };
    struct assembler *as = writer->as;
    if (branch->run == vu_jump) {
        X86(MOVZX, r32(RAX), vu_integer(branch->is));
        X86(AND, r32(RAX), immediate(writer->vu->last_pair));
        X86(MOV, VU(next_pc), r32(RAX));
    }
    for (unsigned i = 0; i < COUNT_OF(tests); i++) {
        if (tests[i].meaning != branch->run) continue;
        emit_branch_operand(writer, RAX, branch->is);
        emit_branch_operand(writer, RSI, tests[i].has_two_registers ? branch->it : 0);
        X86(CMP, r16(RAX), r16(RSI));
        ASSEMBLE(tests[i].jump_if_untaken, untaken);
    }
    X86(MOV, r32(RAX), immediate((pc + 2) & writer->vu->last_pair)); /* the link */
    X86(MOV, vu_integer(branch->id), r16(RAX));
}
