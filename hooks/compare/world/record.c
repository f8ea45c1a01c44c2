/* Records what a call gets from outside while it runs for real. */
#include "hooks/compare/world/record.h"

#include "hooks/compare/world/transfers.h"

void record_begin(struct call_recorder *recorder, const struct flat_memory *memory,
                  struct call_recording *recording) {
    call_recording_clear(recording);
    recorder->memory = memory;
    recorder->recording = recording;
    recorder->absence.is_away = recorder->is_in_kernel = recorder->is_over_limit = false;
    recorder->access_count = recorder->bytes_read = recorder->polls_start = 0;
    recorder->lines.count = recorder->changed_lines.count = recorder->read_lines.count = 0;
    recorder->sent_lines.count = recorder->last_sent.size = 0;
    recorder->step_time = memory->cpu->core->clock->now;
    recorder->last_line = NULL;
    map_clear(&recorder->positions);
}

void record_free(struct call_recorder *recorder) {
    array_free(&recorder->lines);
    array_free(&recorder->changed_lines);
    array_free(&recorder->read_lines);
    array_free(&recorder->sent_lines);
    map_free(&recorder->positions);
}

/* Running out of memory is one more limit. */
static bool need(struct call_recorder *recorder, bool is_met) {
    recorder->is_over_limit |= !is_met;
    return is_met;
}

static struct recorded_line *line_at(struct call_recorder *recorder, flat_address start) {
    if (recorder->last_line && recorder->last_line->start == start) return recorder->last_line;
    uintptr_t position = (uintptr_t)map_get(&recorder->positions, start);
    if (!position) {
        recorder->last_line = NULL;
        position = recorder->lines.count + 1;
        if (!need(recorder, array_push(&recorder->lines, (struct recorded_line){start}) &&
                                map_put(&recorder->positions, start, (void *)position)))
            return NULL;
    }
    return recorder->last_line = &recorder->lines.items[position - 1];
}

void record_swap_memory(struct call_recorder *recorder) {
    ARRAY_EACH(line, &recorder->lines) {
        if (!line->is_saved) continue;
        u8 now[LINE_SIZE];
        memcpy(now, flat_bytes(recorder->memory, line->start), LINE_SIZE);
        flat_put(recorder->memory, line->start, line->other_bytes, LINE_SIZE);
        memcpy(line->other_bytes, now, LINE_SIZE);
    }
}

/* Steps */

static void take_reads(struct call_recorder *recorder) {
    range_array *reads = &recorder->recording->reads;
    size_t first = reads->count;
    ARRAY_EACH(index, &recorder->read_lines) {
        struct recorded_line *line = &recorder->lines.items[*index];
        need(recorder, ranges_add(reads, first, line->start, line->read));
        recorder->bytes_read += (u64)__builtin_popcountll(line->read);
        line->read = 0;
    }
    recorder->read_lines.count = 0;
}

static void take_sent_bytes(struct call_recorder *recorder, bool are_late) {
    range_array *sent = &recorder->recording->sent;
    size_t first = sent->count;
    ARRAY_EACH(index, &recorder->sent_lines) {
        struct recorded_line *line = &recorder->lines.items[*index];
        u64 *mask = are_late ? &line->sent_late : &line->sent_early;
        need(recorder, ranges_add(sent, first, line->start, *mask));
        recorder->bytes_read += (u64)__builtin_popcountll(*mask);
        *mask = 0;
    }
}

/* The early bytes go to the last step, and the late ones, if they are taken, to the next. */
static void take_sent(struct call_recorder *recorder, bool takes_late) {
    struct call_recording *recording = recorder->recording;
    take_sent_bytes(recorder, false);
    if (recording->steps.count)
        recording->steps.items[recording->steps.count - 1].sent_end = (u32)recording->sent.count;
    recorder->last_sent.size = 0;
    if (takes_late) take_sent_bytes(recorder, true);
    size_t kept = 0;
    ARRAY_EACH(index, &recorder->sent_lines)
        if (recorder->lines.items[*index].sent_late) recorder->sent_lines.items[kept++] = *index;
    recorder->sent_lines.count = kept;
}

static void take_changes(struct call_recorder *recorder) {
    struct call_recording *recording = recorder->recording;
    size_t first = recording->writes.count;
    ARRAY_EACH(index, &recorder->changed_lines) {
        struct recorded_line *line = &recorder->lines.items[*index];
        need(recorder, ranges_add(&recording->writes, first, line->start, line->changed));
        line->changed = 0;
    }
    recorder->changed_lines.count = 0;
    for (size_t i = first; i < recording->writes.count; i++) {
        struct flat_range range = recording->writes.items[i];
        need(recorder,
             bytes_append(&recording->bytes, flat_bytes(recorder->memory, range.start), range.size));
    }
}

/* What others read is checked only where the two sides are sure to have got equally far. */
static bool is_meeting_point(const struct step *step) {
    return !step_is_change(step) || step_is_wait(step);
}

static void add_step(struct call_recorder *recorder, struct step step) {
    struct call_recording *recording = recorder->recording;
    u64 now = recorder->memory->cpu->core->clock->now;
    step.cycles = (u32)MIN(now - MIN(now, recorder->step_time), (u64)UINT32_MAX);
    recorder->step_time = now;
    if (is_meeting_point(&step)) take_reads(recorder);
    take_sent(recorder, is_meeting_point(&step));
    take_changes(recorder);
    step.reads_end = (u32)recording->reads.count;
    step.sent_end = (u32)recording->sent.count;
    step.writes_end = (u32)recording->writes.count;
    step.bytes_end = (u32)recording->bytes.count;
    need(recorder, recording->steps.count < STEP_LIMIT &&
                       recording->bytes.count + recorder->bytes_read < RECORDING_BYTE_LIMIT &&
                       array_push(&recording->steps, step));
    if (!step.is_poll && !step_is_change(&step)) recorder->polls_start = recording->steps.count;
}

static u64 touched_since_step(const struct call_recorder *recorder, const struct recorded_line *line) {
    return line->step_count == recorder->recording->steps.count ? line->touched : 0;
}

/* `otherwise` is the step for changes that cannot be moved to just after the last one. */
static void add_changes(struct call_recorder *recorder, struct step otherwise) {
    bool can_be_early = true;
    ARRAY_EACH(index, &recorder->changed_lines) {
        const struct recorded_line *line = &recorder->lines.items[*index];
        can_be_early &= !(touched_since_step(recorder, line) & line->changed);
    }
    if (recorder->changed_lines.count)
        add_step(recorder, can_be_early ? (struct step){STEP_EARLY_CHANGE} : otherwise);
}

static bool is_more_of_the_same(const struct call_recorder *recorder, const struct step *poll) {
    enum { LOOK_BACK = 8 * POLLS_KEPT };
    const struct call_recording *recording = recorder->recording;
    unsigned same = 0;
    size_t end = recording->steps.count;
    for (size_t i = end; i-- > recorder->polls_start && end - i <= LOOK_BACK && same < POLLS_KEPT;) {
        const struct step *earlier = &recording->steps.items[i];
        if (!steps_ask_the_same(earlier, poll)) continue;
        if (!steps_answer_the_same(earlier, poll)) return false;
        same++;
    }
    return same == POLLS_KEPT;
}

static void add_own_step(struct call_recorder *recorder, struct step step) {
    if (recorder->absence.is_away || (step.is_poll && is_more_of_the_same(recorder, &step))) return;
    add_changes(recorder, (struct step){STEP_LATE_CHANGE});
    add_step(recorder, step);
}

void record_end(struct call_recorder *recorder) {
    add_changes(recorder, (struct step){STEP_LATE_CHANGE});
    /* What others read last is checked at the return. */
    take_reads(recorder);
    take_sent(recorder, true);
}

static void note_other_access(struct call_recorder *recorder, struct recorded_line *line, u64 mask,
                              bool is_write) {
    u32 index = (u32)(line - recorder->lines.items);
    if (is_write) {
        if (line->changed || need(recorder, array_push(&recorder->changed_lines, index)))
            line->changed |= mask;
    } else if (mask & ~line->changed) {
        if (line->read || need(recorder, array_push(&recorder->read_lines, index)))
            line->read |= mask & ~line->changed;
    }
}

static void note_sent(struct call_recorder *recorder, struct flat_range range, bool can_be_early) {
    LINES_OF(start, range) {
        struct recorded_line *line = line_at(recorder, start);
        u64 mask = line ? line_mask(start, range) & ~line->changed : 0;
        if (!mask) continue;
        if (!line->sent_early && !line->sent_late)
            need(recorder, array_push(&recorder->sent_lines, (u32)(line - recorder->lines.items)));
        u64 early = can_be_early ? mask & ~touched_since_step(recorder, line) : 0;
        line->sent_early |= early;
        line->sent_late |= mask & ~early;
    }
}

static void note_dma_read(struct call_recorder *recorder, struct flat_range range) {
    const struct call_recording *recording = recorder->recording;
    struct flat_range last = recorder->last_sent;
    if ((is_ee(recorder->memory->cpu) && range.start < kernel_size(recorder->memory->cpu)) ||
        (range_holds(last, range.start) && range_holds(last, range.start + range.size - 1)))
        return;
    recorder->last_sent = range;
    note_sent(recorder, range,
              !recorder->is_in_kernel && recording->steps.count &&
                  is_meeting_point(&recording->steps.items[recording->steps.count - 1]));
}

/* A DMA that its controller lets go may read memory at once. */
static void note_sent_range(void *context, struct flat_range range, bool is_link) {
    if (!is_link) note_sent(context, range, false);
}

void record_device(struct call_recorder *recorder, const struct device_access *access) {
    tw_cpu *cpu = recorder->memory->cpu;
    struct step step = device_step(cpu, access);
    if (is_vu0_memory(cpu, access->address)) return;
    if (!access->is_write) memcpy(&step.value, &access->value, access->size);
    else held_transfers_walk(recorder->memory, access, (struct transfer_sink){recorder, note_sent_range});
    if (!recorder->absence.is_away && access_starts_transfer(cpu, access)) {
        struct transfer transfer = transfer_peek(cpu, access);
        step.detail = transfer.control;
        step.value = transfer.registers;
    }
    add_own_step(recorder, step);
}

void record_wire(struct call_recorder *recorder, enum wire_id wire, bool is_write, quadword value) {
    struct step step = wire_step(wire, is_write);
    if (!is_write) step.value = value;
    add_own_step(recorder, step);
}

void record_kernel_call(struct call_recorder *recorder, const struct kernel_call *call) {
    tw_cpu *cpu = recorder->memory->cpu;
    if (call->behaviour != KERNEL_POLLS && call->behaviour != KERNEL_TRIES)
        add_changes(recorder, (struct step){STEP_LATE_CHANGE});
    recorder->absence = absence_until(cpu, call->resume);
    recorder->is_in_kernel = true;
    recorder->kernel_call = *call;
    recorder->status_before = cpu_get(cpu, REG_STATUS);
}

void record_resume(struct call_recorder *recorder) {
    enum { R3000_PAST_MODES = 0x3c }; /* of the status register, which every exception changes */
    tw_cpu *cpu = recorder->memory->cpu;
    recorder->absence.is_away = false;
    if (!recorder->is_in_kernel) return;
    recorder->is_in_kernel = false;
    struct step step = recorder->kernel_call.step;
    step.value.u64[0] = cpu->core->ops->get(cpu->core, REG_V0).u64[0];
    /* Only the R3000s' kernels give a result in v1. The EE's has the call's number there. */
    step.value.u32[RESULT_V1] = is_ee(cpu) ? 0 : cpu_get(cpu, REG_V1);
    step.value.u32[RESULT_STATUS_CHANGE] = (cpu_get(cpu, REG_STATUS) ^ recorder->status_before) &
                                           (is_ee(cpu) ? UINT32_MAX : ~(u32)R3000_PAST_MODES);
    step.is_poll = kernel_call_was_poll(cpu, &recorder->kernel_call, step.value.u32[RESULT_V0]);
    if (step.is_poll) add_own_step(recorder, step);
    else add_step(recorder, step);
}

/* Memory */

static void note_own_access(struct call_recorder *recorder, struct recorded_line *line, u64 mask) {
    unsigned first = (unsigned)__builtin_ctzll(mask & line->changed ? mask & line->changed : mask);
    if (mask & line->changed) {
        u8 before = touched_since_step(recorder, line) ? line->accesses[first / 4] : 0;
        add_changes(recorder, (struct step){STEP_SEEN_CHANGE, before, .target = line->start + first});
    }
    if (!touched_since_step(recorder, line)) {
        line->step_count = (u32)recorder->recording->steps.count;
        line->touched = 0;
        memset(line->accesses, 0, sizeof line->accesses);
    }
    line->touched |= mask;
    for (unsigned word = first / 4; word < LINE_SIZE / 4 && mask >> word * 4; word++)
        line->accesses[word] += line->accesses[word] < POLLS_KEPT;
}

/* The kernel, and on the R3000s a handler, may use the stack below the call's own frames. */
static bool is_below_own_frames(const struct call_recorder *recorder, flat_address flat) {
    enum { PUSHED_AHEAD = 256, DEEPEST = 16 * KIB };
    tw_cpu *cpu = recorder->memory->cpu;
    u32 depth = recorder->absence.sp - cpu_get(cpu, REG_SP);
    return recorder->absence.is_away && depth < DEEPEST && cpu_thread(cpu) == recorder->absence.thread &&
           flat_of_address(recorder->memory, recorder->absence.sp - 1) - flat < depth + PUSHED_AHEAD;
}

static bool matters(const struct call_recorder *recorder, const struct ram_access *access,
                    flat_address flat) {
    tw_cpu *cpu = recorder->memory->cpu;
    /* An R3000's kernel starts DMA from where its arguments point, which is as if it read them itself. */
    if (access->actor == ACTOR_DMA) return access->is_write || (recorder->is_in_kernel && !is_ee(cpu));
    bool is_kernels_own = flat < kernel_size(cpu) && (is_ee(cpu) || !access->is_write);
    return !is_kernels_own && !is_below_own_frames(recorder, flat);
}

void record_access(struct call_recorder *recorder, const struct ram_access *access, bool is_own) {
    struct flat_range range = {flat_of(recorder->memory, access->ram, access->offset), access->size};
    is_own &= !recorder->absence.is_away;
    bool is_noted = is_own || matters(recorder, access, range.start);
    if (!is_noted && !access->is_write) {
        if (access->actor == ACTOR_DMA) note_dma_read(recorder, range);
        return;
    }
    need(recorder, ++recorder->access_count < RECORDED_ACCESS_LIMIT);
    LINES_OF(start, range) {
        struct recorded_line *line = line_at(recorder, start);
        if (!line) return;
        if (access->is_write && !line->is_saved) {
            memcpy(line->other_bytes, flat_bytes(recorder->memory, start), LINE_SIZE);
            line->is_saved = true;
        }
        if (is_own) note_own_access(recorder, line, line_mask(start, range));
        else if (is_noted) note_other_access(recorder, line, line_mask(start, range), access->is_write);
    }
}
