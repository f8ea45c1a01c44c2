/* What a side does that leaves the CPU: device writes, transfers, kernel calls, and calls to stubs and named
 * callees. The original's are listed, and each of the replacement's is compared as it is made. */
#include <stdio.h>
#include <xxhash.h>

#include "hooks/compare/sides/comparison.h"
#include "hooks/compare/world/transfers.h"
#include "hooks/core/abi.h"
#include "hooks/symbols/table.h"

enum { EFFECT_LIMIT = 200 * 1000, LONGEST_STRING = 255, LONGEST_LOCAL = 256, FLOATS_START = 8 };

/* Samples */

struct sample sample_take(struct comparison *comparison, struct flat_range range) {
    struct side *side = running_side(comparison);
    struct sample sample = {(u32)side->sampled.count, range.size};
    byte_array *defined = &side->is_sampled_byte_defined;
    if (!range.size) return sample;
    if (sample.start > 2 * RECORDING_BYTE_LIMIT || !array_reserve(defined, range.size) ||
        !bytes_append(&side->sampled, flat_bytes(comparison->memory, range.start), range.size)) {
        cut_short(comparison, TW_SKIP_NO_RETURN, "it sent more than %d MiB", 2 * RECORDING_BYTE_LIMIT / MIB);
        return (struct sample){sample.start, 0};
    }
    memset(defined->items + sample.start, true, range.size);
    defined->count += range.size;
    for (unsigned i = 0; comparison->running == SIDE_ORIGINAL && i < side->stack_count; i++) {
        flat_address end = MIN(range.start + range.size, side->stacks[i].top);
        for (flat_address flat = MAX(range.start, side->stacks[i].low); flat < end; flat++) {
            const struct journal_line *line = journal_find(&comparison->journal, flat);
            defined->items[sample.start + flat - range.start] = line && bit(line->defined, flat % LINE_SIZE);
        }
    }
    if (comparison->has_reads) journal_add_range(&comparison->journal, range);
    return sample;
}

static bool pair_if_local(struct comparison *comparison, u32 original, u32 replacement) {
    if (!are_frame_pointers(comparison, original, replacement)) return false;
    pairs_add(comparison, (struct pointer_pair){flat_of_address(comparison->memory, original), replacement});
    return true;
}

u32 sample_compare(struct comparison *comparison, struct sample sample, const u8 *bytes) {
    const struct side *side = &comparison->sides[SIDE_ORIGINAL];
    for (u32 offset = 0; offset < sample.size; offset += 4) {
        const u8 *original = side->sampled.items + sample.start + offset;
        const u8 *defined = side->is_sampled_byte_defined.items + sample.start + offset;
        u32 size = MIN(sample.size - offset, 4u);
        if (size == 4) {
            u32 ours = load_u32(original), theirs = load_u32(bytes + offset);
            bool may_be_local = bits(ours - comparison->entry.sp + MIB, 0, 24) < MIB;
            if (((ours != theirs || may_be_local) && pair_if_local(comparison, ours, theirs)) ||
                ours == theirs)
                continue;
        }
        for (u32 i = 0; i < size; i++)
            if (defined[i] && original[i] != bytes[offset + i]) return offset + i;
    }
    return sample.size;
}

static struct sample samples_since(struct comparison *comparison, size_t start) {
    return (struct sample){(u32)start, (u32)(running_side(comparison)->sampled.count - start)};
}

/* Takes what has been sent since the side's lists had these lengths. */
static void take_sent(struct comparison *comparison, size_t sampled, size_t pieces, struct effect *effect) {
    effect->data = samples_since(comparison, sampled);
    effect->pieces = (struct sample){(u32)pieces, (u32)(running_side(comparison)->pieces.count - pieces)};
}

/* Comparing */

static struct effect new_effect(struct comparison *comparison, struct step step, tw_address from) {
    struct effect effect = {step, .has_kinds = true, .from = from, .sp = cpu_get(comparison->cpu, REG_SP)};
    if (comparison->running == SIDE_REPLACEMENT) stack_follow_replacement(comparison);
    effect.highest_sp = MAX(comparison->trace.highest_sp, effect.sp);
    comparison->trace.highest_sp = 0;
    return effect;
}

/* The original's effect that the replacement's next must equal. NULL if there is none, or the original is
 * running. */
static const struct effect *counterpart(struct comparison *comparison) {
    const struct side *original = &comparison->sides[SIDE_ORIGINAL];
    size_t index = running_side(comparison)->effects.count;
    return comparison->running == SIDE_REPLACEMENT && index < original->effects.count
               ? &original->effects.items[index]
               : NULL;
}

static bool differ(struct comparison *comparison, const struct effect *original,
                   const struct effect *replacement) {
    end_at_difference(comparison, TW_DIFFERS_IN_CALLS);
    comparison->mismatch.writer = original ? original->from : 0;
    comparison->mismatch.replacement_pc = trace_blame(comparison, replacement ? replacement->from : 0);
    say_effect_number(comparison, running_side(comparison)->effects.count);
    say_effect(comparison, SIDE_ORIGINAL, original);
    say_effect(comparison, SIDE_REPLACEMENT, replacement);
    return false;
}

/* A string may be a constant on one side and a copy on the other. What the kernel reads there is compared. */
static bool pair_for_one_call(struct comparison *comparison, size_t step, u32 original, u32 replacement) {
    flat_address flat = flat_of_address(comparison->memory, original);
    bool is_local = is_in_frames(comparison, SIDE_ORIGINAL, flat);
    if (flat == NOWHERE || !(is_local || is_private_to_replacement(comparison, replacement)) ||
        !step_reaches(comparison->recording, step, flat))
        return false;
    pairs_add(comparison, (struct pointer_pair){flat, replacement, !is_local});
    return true;
}

/* Where a DMA takes its data from does not matter, once it is seen to send the same. */
static bool pair_for_transfer(struct comparison *comparison, const struct effect *effect, u32 original,
                              u32 replacement) {
    enum transfer_register which = channel_register_at(comparison->cpu, effect->step.target).which;
    if (which != TRANSFER_ADDRESS && which != TRANSFER_TAG) return false;
    flat_address ours = transfer_flat(comparison->memory, original),
                 theirs = transfer_flat(comparison->memory, replacement);
    bool is_ours_local = is_in_frames(comparison, SIDE_ORIGINAL, ours),
         is_theirs_local = is_in_frames(comparison, SIDE_REPLACEMENT, theirs);
    if (is_ours_local && is_theirs_local)
        pairs_add(comparison, (struct pointer_pair){ours, flat_to_address(comparison->memory, theirs)});
    else if (original != replacement) comparison->unsent_address = running_side(comparison)->effects.count;
    return is_ours_local || is_theirs_local;
}

static bool values_agree(struct comparison *comparison, const struct effect *original,
                         const struct effect *effect, unsigned index, size_t step) {
    u64 ours = original->values[index], theirs = effect->values[index];
    char kind = effect->kinds[index];
    if (effect->step.kind == STEP_DEVICE_WRITE && index == 0 &&
        pair_for_transfer(comparison, effect, (u32)ours, (u32)theirs))
        return true;
    if ((kind == 'i' || kind == 'l') && ours >> 32 == theirs >> 32 &&
        pair_if_local(comparison, (u32)ours, (u32)theirs))
        return true;
    return ours == theirs || (effect->step.kind == STEP_KERNEL_CALL &&
                              pair_for_one_call(comparison, step, (u32)ours, (u32)theirs));
}

static bool compare_values(struct comparison *comparison, const struct effect *original,
                           struct effect *effect, size_t step) {
    effect->counted |= original->counted;
    for (unsigned i = 0; effect->kinds[i]; i++) {
        if (!bit(effect->counted, i) || values_agree(comparison, original, effect, i, step)) continue;
        differ(comparison, original, effect);
        comparison->mismatch.original = original->values[i];
        comparison->mismatch.native = effect->values[i];
        if (effect->step.kind == STEP_KERNEL_CALL) {
            SAY(comparison, "  its argument %u\n", i);
            say_values(comparison, original->values[i], effect->values[i], 4, false);
        }
        if (!effect->has_kinds)
            SAY(comparison, "  if that is no argument, list the function that was called among the callees, "
                            "with the kinds of its arguments\n");
        return false;
    }
    return true;
}

static bool compare_data(struct comparison *comparison, const struct effect *original,
                         const struct effect *effect) {
    const struct side *side = running_side(comparison);
    struct sample shared = {original->data.start, MIN(original->data.size, effect->data.size)};
    u32 same = shared.size ? sample_compare(comparison, shared, side->sampled.items + effect->data.start) : 0;
    if (same == original->data.size && same == effect->data.size) {
        sent_pair_pieces(comparison, original->pieces, effect->pieces);
        return true;
    }
    differ(comparison, original, effect);
    if (same == shared.size) {
        SAY(comparison, "  the number of bytes that this sends\n");
        say_values(comparison, original->data.size, effect->data.size, 4, false);
    } else {
        SAY(comparison, "  byte %u of what this sends, as memory is at that moment\n", same);
        say_values(comparison, comparison->sides[SIDE_ORIGINAL].sampled.items[shared.start + same],
                   side->sampled.items[effect->data.start + same], 1, false);
    }
    return false;
}

/* Nothing says how large a stub's argument is, so it is taken to end where either side stopped writing. */
static bool compare_locals(struct comparison *comparison, const struct effect *original,
                           const struct effect *effect) {
    u32 start = original->data.start;
    for (unsigned i = 0; start < original->data.start + original->data.size; i++, start += LONGEST_LOCAL) {
        const u8 *defined = comparison->sides[SIDE_ORIGINAL].is_sampled_byte_defined.items + start;
        flat_address flat = flat_of_address(comparison->memory, (u32)effect->values[i]);
        u32 size = 0;
        while (size < LONGEST_LOCAL && defined[size] && bit(effect->counted, i) &&
               is_in_frames(comparison, SIDE_REPLACEMENT, flat + size)) {
            const struct journal_line *line = journal_find(&comparison->journal, flat + size);
            if (size && (!line || !bit(line->changed[SIDE_REPLACEMENT], (flat + size) % LINE_SIZE))) break;
            size++;
        }
        u32 same = size ? sample_compare(comparison, (struct sample){start, size},
                                         flat_bytes(comparison->memory, flat))
                        : 0;
        if (same == size) continue;
        differ(comparison, original, effect);
        SAY(comparison, "  byte %u of what argument %u points to\n", same, i);
        say_values(comparison, comparison->sides[SIDE_ORIGINAL].sampled.items[start + same],
                   flat_bytes(comparison->memory, flat)[same], 1, false);
        return false;
    }
    return true;
}

static bool compare_effect(struct comparison *comparison, struct effect *effect, size_t step) {
    const struct effect *original = counterpart(comparison);
    if (!original || original->callee != effect->callee ||
        !steps_ask_the_same(&original->step, &effect->step))
        return differ(comparison, original, effect);
    pairs_forget(comparison, original->highest_sp);
    if (effect->step.kind == STEP_KERNEL_CALL && abi_home_size(comparison->cpu)) {
        flat_address arguments =
            flat_of_address(comparison->memory, original->sp + abi_home_size(comparison->cpu));
        pairs_add(comparison, (struct pointer_pair){arguments, effect->sp + abi_home_size(comparison->cpu),
                                                    !is_in_frames(comparison, SIDE_ORIGINAL, arguments)});
    }
    return compare_values(comparison, original, effect, step) &&
           (effect->callee ? compare_locals : compare_data)(comparison, original, effect);
}

/* `step` is the recording's, if it has one for this. */
static bool add_effect(struct comparison *comparison, struct effect *effect, size_t step) {
    struct side *side = running_side(comparison);
    if (side->ending != ENDING_NONE ||
        (comparison->running == SIDE_REPLACEMENT && !compare_effect(comparison, effect, step)))
        return false;
    if (side->effects.count < EFFECT_LIMIT && array_push(&side->effects, *effect)) return true;
    cut_short(comparison, TW_SKIP_NO_RETURN, "it made more than %d calls and device writes", EFFECT_LIMIT);
    return false;
}

void effects_return(struct comparison *comparison) {
    size_t end;
    if (counterpart(comparison)) differ(comparison, counterpart(comparison), NULL);
    else if (playback_find(comparison, NULL, &end)) playback_take(comparison, end);
    struct side *side = running_side(comparison);
    if (side->ending != ENDING_NONE || comparison->unsent_address == SIZE_MAX) return;
    size_t index = side->effects.count = comparison->unsent_address;
    differ(comparison, &comparison->sides[SIDE_ORIGINAL].effects.items[index], &side->effects.items[index]);
}

/* Devices and wires */

static const struct step *answer(struct comparison *comparison, const struct step *asked) {
    size_t index;
    if (running_side(comparison)->ending != ENDING_NONE || !playback_find(comparison, asked, &index))
        return NULL;
    playback_take(comparison, index);
    return &comparison->recording->steps.items[index];
}

/* The channel as the recording found it, with whatever the side has written to it since it last started. */
static struct transfer starting_transfer(struct comparison *comparison, const struct step *step,
                                         const struct device_access *start) {
    tw_cpu *cpu = comparison->cpu;
    const struct side *side = running_side(comparison);
    struct transfer transfer = {channel_register_at(cpu, start->address).channel, step->detail, step->value};
    size_t first = side->effects.count;
    while (first && (side->effects.items[first - 1].step.target & ~3u) != (start->address & ~3u)) first--;
    for (size_t i = first; i < side->effects.count; i++) {
        const struct effect *effect = &side->effects.items[i];
        if (effect->step.kind == STEP_DEVICE_WRITE &&
            channel_register_at(cpu, effect->step.target).channel == transfer.channel)
            transfer_set(cpu, &transfer,
                         &(struct device_access){
                             effect->step.target, effect->step.size, true, {.u64 = {effect->values[0]}}});
    }
    transfer_set(cpu, &transfer, start);
    return transfer;
}

static void sample_transfer(struct comparison *comparison, const struct transfer *transfer,
                            struct effect *effect) {
    const struct side *side = running_side(comparison);
    size_t start = side->sampled.count, pieces = side->pieces.count, unsent = comparison->unsent_address;
    transfer_walk(comparison->memory, transfer, (struct transfer_sink){comparison, sent_take_piece});
    take_sent(comparison, start, pieces, effect);
    if (unsent != SIZE_MAX && transfer_reads_memory(comparison->cpu, transfer) &&
        channel_register_at(comparison->cpu, side->effects.items[unsent].step.target).channel ==
            transfer->channel)
        comparison->unsent_address = SIZE_MAX;
}

/* `start` is NULL unless this starts a DMA. */
static void send_value(struct comparison *comparison, struct step step, const quadword *value,
                       const struct device_access *start) {
    struct effect effect = new_effect(comparison, step, cpu_get(comparison->cpu, REG_PC));
    strcpy(effect.kinds, "rr");
    effect.counted = 3;
    memcpy(effect.values, value, step.size);
    size_t index = 0;
    if (running_side(comparison)->ending != ENDING_NONE ||
        ((comparison->recording || start) && !playback_find(comparison, &step, &index)))
        return;
    if (start) {
        struct transfer transfer =
            starting_transfer(comparison, &comparison->recording->steps.items[index], start);
        if (index > comparison->playback.next) playback_take(comparison, index - 1);
        sample_transfer(comparison, &transfer, &effect);
    }
    if (add_effect(comparison, &effect, index)) playback_take(comparison, index);
}

void effects_device(struct comparison *comparison, struct device_access *access) {
    struct step step = device_step(comparison->cpu, access);
    if (access->is_write)
        return send_value(comparison, step, &access->value,
                          access_starts_transfer(comparison->cpu, access) ? access : NULL);
    const struct step *answered = answer(comparison, &step);
    if (answered) access->value = answered->value;
}

void effects_wire(struct comparison *comparison, enum wire_id wire, bool is_write, quadword *value) {
    struct step step = wire_step(wire, is_write);
    if (is_write) return send_value(comparison, step, value, NULL);
    const struct step *answered = answer(comparison, &step);
    if (answered) *value = answered->value;
}

/* Calls */

static u32 peek_argument(tw_cpu *cpu, unsigned index) {
    if (index < abi_register_arguments(cpu)) return cpu_get(cpu, REG_A0 + index);
    return cpu_peek32(cpu, abi_stack_argument(cpu, cpu_get(cpu, REG_SP), index));
}

static u32 hash_string(tw_cpu *cpu, tw_address address, struct effect *effect) {
    char string[LONGEST_STRING + 1] = "";
    for (u32 i = 0; i < LONGEST_STRING && tw_read(cpu, address + i, &string[i], 1, NULL) && string[i];) i++;
    if (!*effect->first_string) snprintf(effect->first_string, sizeof effect->first_string, "%s", string);
    return (u32)XXH3_64bits(string, strlen(string));
}

static void take_declared_arguments(tw_cpu *cpu, const char *kinds, struct effect *effect) {
    snprintf(effect->kinds, sizeof effect->kinds, "%s", kinds);
    for (unsigned i = 0, integers = 0, floats = 0; kinds[i]; i++) {
        bool is_wide = kinds[i] == 'i' && is_ee(cpu) && integers < abi_register_arguments(cpu);
        u64 value = kinds[i] == 'f' && is_ee(cpu) ? tw_float_argument(cpu, floats++).bits
                    : is_wide                     ? cpu->core->ops->get(cpu->core, REG_A0 + integers++).u64[0]
                                                  : peek_argument(cpu, integers++);
        effect->values[i] = kinds[i] == 's' ? hash_string(cpu, (u32)value, effect) : value;
        if (kinds[i] != '-') effect->counted |= (u16)(1u << i);
    }
}

/* With nothing declared, a register is an argument if the original set it and has not used it, if the
 * callee's own code reads it, or if the replacement passes it. For the kernel, one that is not known to be
 * stale counts. */
static void guess_arguments(struct comparison *comparison, tw_address callee, struct effect *effect) {
    tw_cpu *cpu = comparison->cpu;
    const struct trace *trace = &comparison->trace;
    effect->has_kinds = false;
    strcpy(effect->kinds, !is_ee(cpu) ? "iiii" : callee ? "llllllllffffffff" : "iiiii");
    for (unsigned i = 0; effect->kinds[i]; i++) {
        unsigned reg = i < FLOATS_START ? REG_A0 + i : REG_F0 + 12 + i - FLOATS_START;
        quadword value = cpu->core->ops->get(cpu->core, reg);
        effect->values[i] = effect->kinds[i] == 'l' ? value.u64[0] : value.u32[0];
        bool counts = bit(comparison->passed, i);
        if (comparison->running == SIDE_ORIGINAL && !(set_lanes(&trace->stale, reg) & LANES_LOW_WORD))
            counts |=
                !callee || set_lanes(&trace->unread, reg) & LANES_LOW_WORD ||
                is_read_nearby(comparison->readers, callee, (struct held_value){(u8)reg, LANES_LOW_WORD});
        effect->counted |= (u16)(counts << i);
    }
}

static void end_call(struct comparison *comparison) {
    comparison->passed = 0;
    if (comparison->running == SIDE_ORIGINAL)
        memset(&comparison->trace.stale, UINT8_MAX, sizeof comparison->trace.stale);
}

static void take_kernel_arguments(struct comparison *comparison, const struct kernel_call *call,
                                  struct effect *effect) {
    tw_cpu *cpu = comparison->cpu;
    const struct effect *before =
        running_side(comparison)->effects.count
            ? &running_side(comparison)->effects.items[running_side(comparison)->effects.count - 1]
            : NULL;
    /* A named callee that leads straight here has had its arguments compared as they were declared. */
    bool is_declared = before && before->callee && before->has_kinds && before->from == effect->from;
    if (call->argument_count == UNKNOWN_ARGUMENTS && !is_declared) guess_arguments(comparison, 0, effect);
    int count = call->argument_count == UNKNOWN_ARGUMENTS && is_declared
                    ? MIN((int)strlen(before->kinds), KERNEL_ARGUMENT_LIMIT - !is_ee(cpu))
                    : call->argument_count;
    for (int i = 0; i < count; i++) {
        effect->kinds[i] = 'i';
        effect->values[i] = cpu_get(cpu, REG_A0 + (unsigned)i);
        if (!is_declared || before->kinds[i] != '-') effect->counted |= (u16)(1u << i);
    }
    if (call->behaviour != KERNEL_SENDS) return;
    size_t start = running_side(comparison)->sampled.count, pieces = running_side(comparison)->pieces.count;
    sif_list_walk(comparison->memory, (u32)effect->values[0], (u32)effect->values[1],
                  (struct transfer_sink){comparison, sent_take_piece});
    take_sent(comparison, start, pieces, effect);
}

void effects_kernel_call(struct comparison *comparison, const struct kernel_call *call) {
    tw_cpu *cpu = comparison->cpu;
    size_t index;
    if (call->behaviour == KERNEL_NEVER_RETURNS)
        cut_short(comparison, TW_SKIP_NO_RETURN, "it made %s, which never returns",
                  kernel_call_name(cpu, call->step.target).text);
    if (running_side(comparison)->ending != ENDING_NONE || !playback_find(comparison, &call->step, &index))
        return;
    const struct step *step = &comparison->recording->steps.items[index];
    if (!step->is_poll) {
        if (index > comparison->playback.next) playback_take(comparison, index - 1);
        struct effect effect = new_effect(comparison, call->step, cpu_get(cpu, REG_RA) - 8);
        take_kernel_arguments(comparison, call, &effect);
        if (!add_effect(comparison, &effect, index)) return;
    }
    playback_take(comparison, index);
    cpu->core->ops->set(cpu->core, REG_V0, (quadword){.u64 = {step->value.u64[0]}});
    if (!is_ee(cpu) && !(call->step.target & KERNEL_SYSCALL))
        cpu_set(cpu, REG_V1, step->value.u32[RESULT_V1]);
    cpu_set(cpu, REG_STATUS, cpu_get(cpu, REG_STATUS) ^ step->value.u32[RESULT_STATUS_CHANGE]);
    cpu_set(cpu, REG_PC, call->resume);
    end_call(comparison);
}

/* Takes LONGEST_LOCAL bytes for each argument, of which only those that belong to a local are defined. */
static void sample_locals(struct comparison *comparison, struct effect *effect) {
    struct side *side = running_side(comparison);
    size_t start = side->sampled.count;
    for (unsigned i = 0; effect->kinds[i]; i++) {
        flat_address flat = flat_of_address(comparison->memory, (u32)effect->values[i]);
        bool is_local = (effect->kinds[i] == 'i' || effect->kinds[i] == 'l') &&
                        is_in_frames(comparison, SIDE_ORIGINAL, flat);
        u32 size = 0;
        while (is_local && size < LONGEST_LOCAL && is_in_frames(comparison, SIDE_ORIGINAL, flat + size))
            size++;
        for (unsigned j = 0; effect->kinds[j]; j++)
            if (bit(effect->counted, j) && effect->values[j] > effect->values[i])
                size = (u32)MIN(size, effect->values[j] - effect->values[i]);
        size = sample_take(comparison, (struct flat_range){flat, size}).size;
        static const u8 zeros[LONGEST_LOCAL];
        if (!bytes_append(&side->sampled, zeros, LONGEST_LOCAL - size) ||
            !bytes_append(&side->is_sampled_byte_defined, zeros, LONGEST_LOCAL - size))
            return cut_short(comparison, TW_SKIP_NO_RETURN, "the host ran out of memory");
    }
    effect->data = samples_since(comparison, start);
}

void effects_call(struct comparison *comparison, const tw_function *stub, const struct callee *callee) {
    tw_cpu *cpu = comparison->cpu;
    struct effect effect = new_effect(comparison, (struct step){STEP_KIND_COUNT}, cpu_get(cpu, REG_RA) - 8);
    effect.callee = address_key(cpu_get(cpu, REG_PC));
    if (callee && (callee->has_kinds || !stub)) take_declared_arguments(cpu, callee->kinds, &effect);
    else guess_arguments(comparison, cpu_get(cpu, REG_PC), &effect);
    effect.has_kinds = callee && callee->has_kinds;
    /* What a callee that really runs makes of its arguments shows in memory. */
    if (stub && comparison->running == SIDE_ORIGINAL) sample_locals(comparison, &effect);
    add_effect(comparison, &effect, 0);
    if (stub) end_call(comparison);
}
