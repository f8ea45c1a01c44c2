/* Listens to the real run for the calls that are open. Nothing here changes what the guest does. */
#include "hooks/compare/comparer.h"
#include "hooks/symbols/table.h"

/* Breakpoints */

static bool stops_at(const struct comparer *comparer, tw_address address) {
    const struct stop *stop = map_get(&comparer->stops, address_key(address));
    return stop && stop->is_set;
}

size_t probes_stop_at(struct comparer *comparer, tw_address address) {
    struct stop *stop = map_get_or_add(&comparer->stops, address_key(address), sizeof *stop);
    if (!stop) return 0;
    if (!stop->is_set) cpu_drop_code(comparer->cpu, address, 4);
    stop->is_set = true;
    stop->hits = 0;
    return stop->requests++;
}

size_t probes_earlier_stops(const struct comparer *comparer, tw_address address) {
    const struct stop *stop = map_get(&comparer->stops, address_key(address));
    return stop ? stop->requests : 0;
}

/* An interrupt can come anywhere, so its breakpoint lasts only until the CPU is back. */
static bool is_awaited_after_absence(const struct comparer *comparer, tw_address address) {
    EACH_CALL(call, &comparer->recording)
        if (call->recorder.absence.is_away && call->recorder.absence.pc == address) return true;
    EACH_CALL(call, &comparer->traced)
        if (call->absence.is_away && call->absence.pc == address) return true;
    return false;
}

bool compare_wants_breakpoint(const tw_cpu *cpu, tw_address address, u32 word) {
    const struct comparer *comparer = cpu->comparer;
    return (comparer->stops_at_cop2 && is_cop2_instruction(word)) || stops_at(comparer, address) ||
           is_awaited_after_absence(comparer, address) || follow_is_on_code(comparer, address);
}

/* Whether what the CPU does now is not the doing of a hook that has interrupted the call. */
static bool is_calls_own(const struct compared_call *call) {
    return call->comparison.cpu->bench->callback_depth == call->callback_depth;
}

static bool is_return_of(const struct compared_call *call, tw_address pc) {
    enum { DEEPEST_RECURSION = MIB };
    const struct comparison *comparison = &call->comparison;
    tw_cpu *cpu = comparison->cpu;
    if (pc != comparison->return_address || !is_calls_own(call)) return false;
    tw_address sp = cpu_get(cpu, REG_SP);
    if (call->stage != STAGE_RECORDING)
        return sp == comparison->sides[SIDE_ORIGINAL].registers[REG_SP].u32[0] &&
               cpu_thread(cpu) == comparison->thread;
    return !call->recorder.absence.is_away && comparison->entry.sp - sp - 1 >= DEEPEST_RECURSION;
}

static void end_absences(struct comparer *comparer, tw_address pc) {
    bool has_ended = false;
    EACH_CALL(call, &comparer->recording) {
        if (!absence_ends(&call->recorder.absence, comparer->cpu, pc)) continue;
        record_resume(&call->recorder);
        has_ended = true;
    }
    EACH_CALL(call, &comparer->traced) {
        if (!absence_ends(&call->absence, comparer->cpu, pc)) continue;
        call->absence.is_away = false;
        has_ended = true;
    }
    if (!has_ended) return;
    probes_refresh(comparer);
    if (!stops_at(comparer, pc)) cpu_drop_code(comparer->cpu, pc, 4);
}

/* One that a loop keeps meeting would slow it down, and keep it from being skipped when it is idle. */
static void lift_stop_in_loop(struct comparer *comparer, tw_address pc) {
    enum { HITS_OF_A_LOOP = 256 };
    struct stop *stop = map_get(&comparer->stops, address_key(pc));
    if (!stop || !stop->is_set || ++stop->hits < HITS_OF_A_LOOP) return;
    stop->hits = 0;
    EACH_CALL(call, &comparer->running)
        if (address_key(call->comparison.return_address) == address_key(pc)) return;
    stop->is_set = false;
    cpu_drop_code(comparer->cpu, pc, 4);
}

void compare_at_breakpoint(tw_cpu *cpu, tw_address pc) {
    struct comparer *comparer = cpu->comparer;
    lift_stop_in_loop(comparer, pc);
    end_absences(comparer, pc);
    EACH_CALL(call, &comparer->running)
        if (is_return_of(call, pc)) call_returned_for_real(call);
    if (follow_is_on_code(comparer, pc)) {
        struct ram_location code = cpu->core->ops->locate(cpu->core, pc);
        follow_access(comparer, &(struct ram_access){code.ram, code.offset, 4});
    }
    if (pc == MIPS_HOST_RETURN) {
        EACH_CALL(call, &comparer->traced)
            if (!call->absence.is_away && cpu->calls.count <= call->guest_call_count) follow_end_trace(call);
    } else if (comparer->on_cop2.count) {
        u32 word = cpu_peek32(cpu, pc);
        if (is_cop2_instruction(word))
            EACH_CALL(call, &comparer->on_cop2) follow_cop2_instruction(call, pc, word);
    }
}

/* The core's probes */

static void note_instruction(void *context, u32 address, u32 word) {
    const tw_cpu *cpu = context;
    EACH_CALL(call, &cpu->comparer->traced)
        if (!call->absence.is_away && cpu->calls.count <= call->guest_call_count)
            follow_instruction(call, address, word);
}

static void note_native_use(tw_cpu *cpu, unsigned reg, size_t size, bool is_write) {
    bool is_cop2 = is_cop2_register(reg);
    EACH_CALL(call, is_cop2 ? &cpu->comparer->on_cop2 : &cpu->comparer->traced)
        if (is_cop2 || (!call->absence.is_away && cpu->calls.count <= call->guest_call_count))
            follow_native_use(call, reg, size, is_write);
}

static void note_device(void *context, const struct device_access *access) {
    EACH_CALL(call, &((tw_cpu *)context)->comparer->recording)
        if (is_calls_own(call)) record_device(&call->recorder, access);
}

static bool note_device_write(void *context, struct device_access *access) {
    if (access->is_write) note_device(context, access);
    return false;
}

/* A GTE command that is interrupted has run all the same, and the handler steps over it. */
static tw_address resume_after_interrupt(tw_cpu *cpu) {
    enum { GTE_COMMAND_PREFIX = 0x25 };
    tw_address pc = cpu_get(cpu, REG_PC);
    return !is_ee(cpu) && bits(cpu_peek32(cpu, pc), 25, 7) == GTE_COMMAND_PREFIX ? pc + 4 : pc;
}

/* `kernel_call` is NULL for an interrupt or a fault. */
static void begin_absences(struct comparer *comparer, const struct kernel_call *kernel_call) {
    tw_cpu *cpu = comparer->cpu;
    struct absence absence =
        absence_until(cpu, kernel_call ? kernel_call->resume : resume_after_interrupt(cpu));
    bool has_begun = false;
    EACH_CALL(call, &comparer->recording) {
        if (call->recorder.absence.is_away || !is_calls_own(call)) continue;
        if (kernel_call) record_kernel_call(&call->recorder, kernel_call);
        else call->recorder.absence = absence;
        if (kernel_call && kernel_call->behaviour == KERNEL_NEVER_RETURNS) call_skip(call, TW_SKIP_NO_RETURN);
        has_begun = true;
    }
    EACH_CALL(call, &comparer->traced) {
        if (call->absence.is_away || cpu->calls.count > call->guest_call_count) continue;
        if (kernel_call) follow_kernel_call(call, kernel_call);
        call->absence = absence;
        has_begun = true;
    }
    if (!has_begun) return;
    probes_refresh(comparer);
    if (kernel_call) probes_stop_at(comparer, absence.pc);
    else if (!stops_at(comparer, absence.pc)) cpu_drop_code(cpu, absence.pc, 4);
}

static bool note_exception(void *context, enum mips_exception exception) {
    tw_cpu *cpu = context;
    struct kernel_call call = exception == EXCEPTION_SYSCALL ? kernel_syscall(cpu) : (struct kernel_call){0};
    begin_absences(cpu->comparer, exception == EXCEPTION_SYSCALL ? &call : NULL);
    return false;
}

static bool note_hypercall(void *context, u32 number) {
    tw_cpu *cpu = context;
    struct kernel_call kernel_call = kernel_hypercall(cpu, number);
    if (kernel_call.behaviour != KERNEL_COMPUTES) {
        begin_absences(cpu->comparer, &kernel_call);
        return false;
    }
    cpu->comparer->computing_at = cpu->core->instructions;
    EACH_CALL(call, &cpu->comparer->traced) follow_kernel_routine(call, &kernel_call);
    return false;
}

/* The one whose instruction or replacement is running. */
static tw_cpu *acting_cpu(struct workbench *bench) {
    EACH_CPU(cpu, bench)
        if (cpu->native || cpu->core->isolated) return cpu;
    return workbench_cpu_of(bench, bench->console->control.active);
}

static bool note_wire(void *context, enum wire_id wire, bool is_write, quadword *value) {
    const tw_cpu *cpu = acting_cpu(context);
    if (!cpu->comparer) return false;
    EACH_CALL(call, &cpu->comparer->recording)
        if (is_calls_own(call)) record_wire(&call->recorder, wire, is_write, *value);
    return false;
}

void compare_note_access(tw_cpu *cpu, const struct ram_access *access) {
    struct comparer *comparer = cpu->comparer;
    if (!access->ram->observe_all || !flat_is_own(flat_of(&comparer->memory, access->ram, 0))) return;
    bool is_from_hook = access->actor == ACTOR_NATIVE && !cpu->native;
    if (comparer->followed_bytes && !is_from_hook) follow_access(comparer, access);
    if (comparer->traced.count && !is_from_hook) follow_frame_access(comparer, access);
    if (!comparer->recording.count) return;
    bool is_own = access->actor == ACTOR_KERNEL
                      ? comparer->computing_at == cpu->core->instructions
                      : access->actor != ACTOR_DMA && !is_from_hook && acting_cpu(cpu->bench) == cpu;
    if (is_from_hook && !access->is_write) return;
    ARRAY_EACH(call, &comparer->recording)
        record_access(&(*call)->recorder, access, is_own && is_calls_own(*call));
}

void probes_refresh(struct comparer *comparer) {
    struct workbench *bench = comparer->cpu->bench;
    struct core_probe *probe = &comparer->cpu->core->probe;
    bool records = comparer->recording.count, traces = false, has_copies = false, any_records = false;
    EACH_CALL(call, &comparer->traced) {
        traces |= !call->absence.is_away;
        has_copies |= call->copy_count != 0;
    }
    EACH_CPU(cpu, bench) any_records |= cpu->comparer && cpu->comparer->recording.count;
    comparer->cpu->native_used_register = traces || comparer->on_cop2.count ? note_native_use : NULL;
    probe->executed = traces ? note_instruction : NULL;
    probe->intercept_device = records ? note_device_write : NULL;
    probe->read_device = records ? note_device : NULL;
    probe->intercept_exception = records || traces ? note_exception : NULL;
    probe->intercept_hypercall = records || traces ? note_hypercall : NULL;
    bench->host->wires = (struct wire_probe){bench, any_records ? note_wire : NULL};
    flat_observe(&comparer->memory, records || has_copies || comparer->followed_bytes, false);
}
