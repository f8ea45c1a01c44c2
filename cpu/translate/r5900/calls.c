/* The ways between translated code and C: coming in from a handler, leaving for one, and calling a routine,
 * which is much quicker than leaving and coming back. */
#include "cpu/translate/r5900/writer.h"

static const enum host_register callee_saved[] = {RBX, RBP, R12, R13, R14, R15};

/* Translated code never runs inside itself, so one of these is enough. */
struct caller {
    u64 registers[COUNT_OF(callee_saved)];
    u32 float_mode;
};

/* It is called with a handler's arguments. */
static const void *write_entering(struct mips_writer *writer, const struct caller *caller) {
    struct assembler *as = writer->as;
    const struct address_space *space = &writer->cpu->space;
    for (unsigned i = 0; i < COUNT_OF(callee_saved); i++)
        X86(MOV, data(8, &caller->registers[i]), r64(callee_saved[i]));
    X86(VSTMXCSR, data(4, &caller->float_mode));
    X86(VLDMXCSR, part(splat(as, TRUNCATING_MODE), 0, 4));
    X86(LEA, r64(CPU), memory(8, RDI, CPU_BIAS));
    X86(MOV, r64(MAIN_RAM), POINTER(space->regions[REGION_RAM].ram->bytes));
    X86(MOV, r64(EXPIRY), immediate((s64)COUNTERS_EXPIRED));
    X86(MOV, r64(VECTOR_UNIT), EE(vu0));
    X86(MOV, r64(OPEN_LINES), EE(mips.space.open_lines));
    X86(LEA, r64(RCX), memory(8, OPEN_LINES, LINE_LIST_SIZE));
    X86(MOV, r64(RAX), EE(mips.pages));
    X86(CMP, r64(RAX), EE(mips.space.table));
    X86(CMOVNZ, r64(OPEN_LINES), r64(RCX));
    X86(RET, {OPERAND_NONE});
    return assembler_finish(as);
}

/* It is called, and returns with a handler's arguments. RAX, RCX, R8 and R9 stay as they are. */
static const void *write_leaving(struct assembler *as, const struct caller *caller) {
    X86(LEA, r64(RDI), memory(8, CPU, -CPU_BIAS));
    X86(VLDMXCSR, data(4, &caller->float_mode));
    for (unsigned i = 0; i < COUNT_OF(callee_saved); i++)
        X86(MOV, r64(callee_saved[i]), data(8, &caller->registers[i]));
    X86(RET, {OPERAND_NONE});
    return assembler_finish(as);
}

void mips_emit_jump(struct mips_writer *writer, op_handler *handler) {
    struct assembler *as = writer->as;
    X86(CALL, finished_code(writer->routines.leave));
    X86(MOV, r64(RAX), POINTER(handler));
    X86(JMP, r64(RAX));
}

/* The stack is aligned within a routine that translated code has called. */
static const enum host_register caller_saved[] = {OPEN_LINES, RAX, R8, R9, R10, R11};

void mips_emit_saving(struct assembler *as) {
    for (unsigned i = 0; i < COUNT_OF(caller_saved); i++) X86(PUSH, r64(caller_saved[i]));
    X86(LEA, r64(RDI), memory(8, CPU, -CPU_BIAS));
}

void mips_emit_call_and_restore(struct assembler *as, uintptr_t function, enum host_register result) {
    X86(MOV, r64(RAX), POINTER(function));
    X86(CALL, r64(RAX));
    X86(MOV, r64(result), r64(RAX));
    for (unsigned i = COUNT_OF(caller_saved); i-- > 0;) X86(POP, r64(caller_saved[i]));
}

void mips_emit_routine(struct assembler *as, mips_routine *routine) {
    mips_emit_saving(as);
    X86(MOV, r64(RCX), r64(RAX));
    mips_emit_call_and_restore(as, (uintptr_t)routine, RCX);
    X86(MOV, r64(RAX), r64(RCX));
    X86(TEST, r64(RAX), r64(RAX));
}

const void *mips_write_routine(struct assembler *as, mips_routine *routine) {
    mips_emit_routine(as, routine);
    X86(RET, {OPERAND_NONE});
    return assembler_finish(as);
}

void mips_emit_call(struct mips_writer *writer, const void *routine) {
    struct assembler *as = writer->as;
    X86(MOV, r32(RSI), immediate((s64)(writer->op->cost / ONE_CYCLE)));
    X86(CALL, finished_code(routine));
}

bool mips_prepare_calls(struct mips_writer *writer) {
    struct mips_routines *routines = &writer->routines;
    const struct caller *caller = assembler_allocate(writer->as, sizeof *caller);
    routines->enter = write_entering(writer, caller);
    routines->leave = write_leaving(writer->as, caller);
    return routines->enter && routines->leave;
}
