/* COP2 while VU0 is idle: moves of vectors as host code, and calls for the rest. cpu/r5900/cop2.c and
 * cpu/vu/macro.c say what they mean. */
#include "cpu/translate/r5900/writer.h"
#include "cpu/translate/vu/macros.h"
#include "cpu/vu/unit.h"

#define VECTOR xmm(0)
#define VU0(member) MEMBER(VECTOR_UNIT, struct vu, member)

static struct call_outcome stalled(struct mips *cpu, u64 counters, u32 stall) {
    if (stall == VU_MACRO_REFUSED) return (struct call_outcome){NULL, counters};
    return (struct call_outcome){cpu, counters + stall * ONE_CYCLE};
}

static struct call_outcome run_commands(struct mips *cpu, u32 cycles, u64 counters, u64 sequence) {
    u64 now = mips_time_at(cpu, cycles, counters);
    return stalled(cpu, counters,
                   macro_sequence_try(mips_writer_of(cpu)->macros, (struct macro_sequence *)sequence, now));
}

/* If the op goes to its handler afterwards, that finds nothing more to wait for. */
static struct call_outcome wait_for_vector(struct mips *cpu, u32 cycles, u64 counters, u64 index) {
    u64 now = mips_time_at(cpu, cycles, counters);
    return stalled(cpu, counters, vu_macro_try_waiting(r5900_of(cpu)->vu0, (unsigned)index, now));
}

bool mips_prepare_cop2(struct mips_writer *writer) {
    struct host *host = writer->cpu->core.host;
    if (!writer->model_unit && !(writer->model_unit = vu_create(host, 0, NULL))) return false;
    writer->macros = macro_translator_create(writer->as, r5900_of(writer->cpu)->vu0, writer->model_unit);
    writer->routines.vector_commands = mips_write_routine(writer->as, run_commands);
    writer->routines.vector_wait = mips_write_routine(writer->as, wait_for_vector);
    return writer->macros && writer->routines.vector_commands && writer->routines.vector_wait;
}

static void emit_try(struct mips_writer *writer, const void *routine, u64 argument) {
    struct assembler *as = writer->as;
    X86(MOV, r64(RAX), immediate((s64)argument));
    mips_emit_call(writer, routine);
    X86(JZ, mips_fallback(writer));
}

/* Falls back if a microprogram is running. */
static void emit_idle_check(struct mips_writer *writer) {
    struct assembler *as = writer->as;
    struct operand busy = mips_fallback(writer);
    X86(CMP, VU0(running), immediate(0));
    X86(JNZ, busy);
}

/* The same, and stalls until a vector can be read. */
static void emit_wait(struct mips_writer *writer, unsigned index) {
    struct assembler *as = writer->as;
    emit_idle_check(writer);
    struct operand ready = new_label(as), wait = begin_side_path(as);
    emit_try(writer, writer->routines.vector_wait, index);
    X86(JMP, ready);
    end_rare_path(as);

    X86(CMP, VU0(hazards), immediate(0));
    X86(JNZ, wait);
    place_label(as, ready);
}

static struct operand vu0_vector(unsigned index) {
    return part(VU0(vf[0]), index * sizeof(quadword), sizeof(quadword));
}

static void emit_access(struct mips_writer *writer, bool is_store) {
    struct assembler *as = writer->as;
    struct operand vector = vu0_vector(field_rt(writer->op->word));
    if (is_store) emit_wait(writer, field_rt(writer->op->word));
    else emit_idle_check(writer);
    struct operand place = mips_emit_lookup(writer, sizeof(quadword), is_store);
    X86(VMOVUPS, VECTOR, is_store ? vector : place);
    X86(VMOVUPS, is_store ? place : vector, VECTOR);
}

static bool is_plain_command(const struct op *op) {
    return op->immediate != VU_MACRO_RESERVED && !vu_macro_starts_program((unsigned)op->immediate);
}

/* The op, and any commands straight after it. */
static bool emit_commands(struct mips_writer *writer) {
    const struct op *first = writer->op, *op = first;
    struct macro_step steps[MACRO_SEQUENCE_LIMIT];
    unsigned limit = writer->ends_path ? 1 : MACRO_SEQUENCE_LIMIT, count = 0;
    for (; count < limit && op < writer->path.end && op->run == first->run && is_plain_command(op); op++)
        steps[count++] =
            (struct macro_step){op->word, (u16)op->immediate, (u16)((op->cost - first->cost) / ONE_CYCLE)};
    struct macro_sequence *sequence = count ? macro_sequence_for(writer->macros, steps, count) : NULL;
    if (!sequence) return false;
    emit_try(writer, writer->routines.vector_commands, (uintptr_t)sequence);
    writer->next_op = op;
    return true;
}

/* A write to vf0 is left to its handler. */
bool mips_emit_cop2(struct mips_writer *writer) {
    struct assembler *as = writer->as;
    const struct op *op = writer->op;
    if ((mips_op_is(writer, "lqc2") && field_rt(op->word)) || mips_op_is(writer, "sqc2")) {
        emit_access(writer, mips_op_is(writer, "sqc2"));
    } else if ((mips_op_is(writer, "qmtc2") || mips_op_is(writer, "qmtc2.i")) && field_rd(op->word)) {
        emit_idle_check(writer);
        mips_emit_quadword_source(writer, VECTOR, op->rt);
        X86(VMOVUPS, vu0_vector(field_rd(op->word)), VECTOR);
    } else if (mips_op_is(writer, "qmfc2") || mips_op_is(writer, "qmfc2.i")) {
        emit_wait(writer, field_rd(op->word));
        X86(VMOVUPS, VECTOR, vu0_vector(field_rd(op->word)));
        mips_emit_quadword_result(writer, VECTOR);
    } else if (mips_op_is(writer, "cop2")) {
        return emit_commands(writer);
    } else {
        return false;
    }
    return true;
}
