/* What two sides that have both run left differently. Some of it settles the verdict and some is plainly
 * dead. The rest are suspects. */
#include <stdio.h>

#include "cpu/float/float.h"
#include "cpu/gte/gte.h"
#include "hooks/compare/comparer.h"
#include "hooks/core/abi.h"
#include "hooks/symbols/table.h"

/* The one place where floats that differ may agree. */
static bool floats_agree(const tw_function *function, u32 original, u32 replacement) {
    s64 distance = (s64)float_rank(original) - float_rank(replacement);
    return original == replacement ||
           (function->status.tolerance && llabs(distance) <= function->status.tolerance);
}

/* Memory */

static bool stores_a_float(tw_cpu *cpu, tw_address instruction) {
    struct instruction_facts facts =
        mips_classify(cpu->core->kind, instruction, cpu_peek32(cpu, instruction));
    return is_ee(cpu) && facts.is_store && facts.data_register >= REG_F0;
}

static u64 mask_in_ranges(const range_array *ranges, flat_address line) {
    u64 mask = 0;
    ARRAY_EACH(range, ranges)
        if (range->start < line + LINE_SIZE && (u64)range->start + range->size > line)
            mask |= line_mask(
                line, (struct flat_range){range->start, MIN(range->size, line + LINE_SIZE - range->start)});
    return mask;
}

/* `above` more bytes over the top of each stack count as part of it. */
static u64 mask_in_frames(const struct side *side, flat_address line, u32 above) {
    struct flat_range frames[STACK_LIMIT];
    for (unsigned i = 0; i < side->stack_count; i++)
        frames[i] =
            (struct flat_range){side->stacks[i].low, side->stacks[i].top - side->stacks[i].low + above};
    return mask_in_ranges(&(range_array){frames, side->stack_count}, line);
}

u64 mask_of_own_bytes(const struct comparison *comparison, enum side_id side, flat_address line) {
    return mask_in_frames(&comparison->sides[side], line, abi_home_size(comparison->cpu)) |
           mask_in_ranges(&comparison->scratch, line);
}

/* The replacement's frames may go deeper than the original's, but not out of the stack and into a variable.
 */
static u64 mask_in_other_variables(const struct comparison *comparison, flat_address line, u64 among) {
    tw_cpu *cpu = comparison->cpu;
    const struct symbol *stack = symbol_at(cpu, comparison->entry.sp - 1);
    tw_address address = flat_to_address(comparison->memory, line);
    u64 mask = 0;
    for (unsigned word = 0; word < LINE_SIZE; word += 4) {
        const struct symbol *symbol = bits(among, word, 4) ? symbol_at(cpu, address + word) : NULL;
        if (symbol && symbol->shown.size && symbol != stack) mask |= 15ull << word;
    }
    return mask & among;
}

/* For pointers to locals that have gone, see dangling.c. */
static u64 mask_of_agreeing_words(const struct comparison *comparison, const struct journal_line *line,
                                  u64 among) {
    u64 mask = 0;
    for (unsigned word = 0; word < LINE_SIZE; word += 4) {
        if (!bits(among, word, 4)) continue;
        u32 original = load_u32(line->after[SIDE_ORIGINAL] + word),
            replacement = load_u32(line->after[SIDE_REPLACEMENT] + word);
        bool is_close = comparison->function->status.tolerance && bit(line->written[SIDE_ORIGINAL], word) &&
                        stores_a_float(comparison->cpu, line->writers[word]) &&
                        floats_agree(comparison->function, original, replacement);
        if (is_close || are_frame_pointers(comparison, original, replacement)) mask |= 15ull << word;
    }
    return mask;
}

static u64 mask_of_differences(const struct compared_call *call, const struct journal_line *line) {
    u64 mask = 0;
    if (memcmp(line->after[SIDE_ORIGINAL], line->after[SIDE_REPLACEMENT], LINE_SIZE) != 0)
        for (unsigned byte = 0; byte < LINE_SIZE; byte++)
            mask |= (u64)(line->after[SIDE_ORIGINAL][byte] != line->after[SIDE_REPLACEMENT][byte]) << byte;
    /* A store that is left out hides behind an earlier call that stored the same, and that left it out too.
     */
    u64 left_out = line->written[SIDE_ORIGINAL] & ~line->changed[SIDE_REPLACEMENT];
    const struct followed_line *history =
        left_out && !call->is_alone ? map_get(&comparer_of(call)->lines, line->start) : NULL;
    return history ? mask | (left_out & history->has_differed) : mask;
}

static void find_suspect_bytes(struct compared_call *call, struct journal_line *line) {
    const struct comparison *comparison = &call->comparison;
    const struct side *original = &comparison->sides[SIDE_ORIGINAL];
    u32 home = abi_home_size(comparison->cpu), own_home = MIN(home, comparison->trace.argument_bytes);
    /* The caller may keep data in argument slots that the original reaches only through a pointer. */
    struct flat_range unclaimed = {original->stacks[0].top + own_home, home - own_home};
    u64 pointed_to = mask_in_ranges(&(range_array){&unclaimed, unclaimed.size != 0}, line->start) &
                     line->written[SIDE_ORIGINAL];
    u64 mask = (line->changed[SIDE_ORIGINAL] | line->changed[SIDE_REPLACEMENT]) &
               ~(mask_in_frames(original, line->start, home) & ~pointed_to);
    if (!mask ||
        !(mask &= mask_of_differences(call, line) & ~mask_in_ranges(&comparison->scratch, line->start)))
        return;
    if (call->known) mask &= ~mask_in_ranges(&call->known->dead_bytes, line->start);
    u64 deeper = mask & mask_in_frames(&comparison->sides[SIDE_REPLACEMENT], line->start, 0) &
                 ~line->changed[SIDE_ORIGINAL];
    if (deeper) deeper &= ~mask_in_other_variables(comparison, line->start, deeper);
    /* In the scratchpad, data and a stack often lie side by side with no names. */
    bool is_crowded = line->start >> FLAT_OFFSET_BITS == FLAT_SCRATCHPAD;
    if (!is_crowded) mask &= ~deeper;
    struct flat_range arguments = {original->stacks[0].top, comparison->trace.argument_bytes};
    line->suspect = mask & ~mask_of_agreeing_words(comparison, line, mask);
    line->presumed_dead =
        line->suspect & (deeper | mask_in_ranges(&(range_array){&arguments, 1}, line->start));
    call->suspect_bytes += (u32)__builtin_popcountll(line->suspect);
}

void say_memory(struct compared_call *call, const struct journal_line *line, unsigned byte) {
    struct comparison *comparison = &call->comparison;
    tw_cpu *cpu = comparison->cpu;
    tw_mismatch *mismatch = &comparison->mismatch;
    if (bit(line->behind_pointer, byte)) return say_behind_pointer(call, line, byte);
    bool by_original = bit(line->written[SIDE_ORIGINAL], byte),
         by_replacement = bit(line->written[SIDE_REPLACEMENT], byte), is_float;
    bool is_word = bits(line->changed[SIDE_ORIGINAL] | line->changed[SIDE_REPLACEMENT], byte & ~3u, 4) == 15;
    unsigned start = is_word ? byte & ~3u : byte;
    mismatch->kind = TW_DIFFERS_IN_MEMORY;
    mismatch->writer = by_original ? line->writers[byte] : 0;
    mismatch->replacement_pc = by_replacement ? line->replacement_writers[byte / 4] : 0;
    mismatch->address = flat_to_address(comparison->memory, line->start + start);
    SAY(comparison, "  %s at 0x%08x\n", name_memory(comparison, mismatch->address, &is_float).text,
        mismatch->address);
    const u8 *original = line->after[SIDE_ORIGINAL] + start,
             *replacement = line->after[SIDE_REPLACEMENT] + start;
    say_values(comparison, is_word ? load_u32(original) : *original,
               is_word ? load_u32(replacement) : *replacement, is_word ? 4 : 1,
               is_word && (is_float || (by_original && stores_a_float(cpu, mismatch->writer))));
    if (by_original)
        SAY(comparison, "  the original wrote it at %s: %s\n", tw_describe(cpu, mismatch->writer).text,
            tw_disassemble(cpu, mismatch->writer).text);
    if (by_original != by_replacement)
        SAY(comparison, "  the %s did not write it\n", by_replacement ? "original" : "replacement");
    if (mismatch->original == mismatch->native)
        SAY(comparison, "  so it would still be as an earlier call that differed left it\n");
    if (mismatch->differing_bytes > 4)
        SAY(comparison, "  %u bytes differ in all\n", mismatch->differing_bytes);
}

bool say_first_suspect_byte(struct compared_call *call) {
    ARRAY_EACH(line, &call->comparison.journal.lines) {
        u64 counted = line->suspect & ~line->presumed_dead & ~line->found_dead;
        if (!counted) continue;
        say_memory(call, line, (unsigned)__builtin_ctzll(counted));
        return true;
    }
    return false;
}

static bool find_in_vu0_memory(struct comparison *comparison) {
    const u8 *original = comparison->sides[SIDE_ORIGINAL].vu0_memory,
             *replacement = comparison->sides[SIDE_REPLACEMENT].vu0_memory;
    bool is_used = comparison->sides[SIDE_ORIGINAL].may_have_used_coprocessors ||
                   comparison->sides[SIDE_REPLACEMENT].may_have_used_coprocessors;
    if (!is_ee(comparison->cpu) || !is_used || memcmp(original, replacement, 2 * VU0_MEMORY_BYTES) == 0)
        return false;
    for (u32 offset = 0; offset < 2 * VU0_MEMORY_BYTES; offset += 4) {
        tw_address address = vu0_window(offset);
        if (load_u32(original + offset) == load_u32(replacement + offset) ||
            bit(mask_in_ranges(&comparison->scratch, address - address % LINE_SIZE), address % LINE_SIZE))
            continue;
        comparison->mismatch.kind = TW_DIFFERS_IN_MEMORY;
        comparison->mismatch.address = address;
        SAY(comparison, "  VU0's memory at 0x%08x\n", address);
        say_values(comparison, load_u32(original + offset), load_u32(replacement + offset), 4, false);
        SAY(comparison, "  if the game never reads it, say so with tw_scratch\n");
        return true;
    }
    return false;
}

/* Registers */

static bool holds_floats(const tw_cpu *cpu, unsigned reg) {
    return is_ee(cpu) &&
           ((reg >= REG_F0 && reg < REG_COP0) || (reg >= REG_COP2_DATA && reg < REG_COP2_CONTROL) ||
            reg == REG_FPU_ACC || reg == REG_VU_ACC);
}

static unsigned differing_lanes(const quadword *a, const quadword *b) {
    unsigned lanes = 0;
    for (unsigned lane = 0; lane < LANES_PER_REGISTER; lane++)
        lanes |= (unsigned)(a->u32[lane] != b->u32[lane]) << lane;
    return lanes;
}

bool original_changed(const struct comparison *comparison, unsigned reg) {
    return set_lanes(&comparison->poisoned, reg) ||
           differing_lanes(&comparison->entry_registers[reg],
                           &comparison->sides[SIDE_ORIGINAL].registers[reg]) &
               set_lanes(&comparison->readers->registers, reg);
}

static void find_suspect_registers(struct compared_call *call) {
    const struct comparison *comparison = &call->comparison;
    for (unsigned reg = 0; reg < comparison->register_count; reg++) {
        const quadword *original = &comparison->sides[SIDE_ORIGINAL].registers[reg],
                       *replacement = &comparison->sides[SIDE_REPLACEMENT].registers[reg];
        if (memcmp(original, replacement, sizeof *original) == 0) continue;
        unsigned lanes = differing_lanes(original, replacement);
        if (reg == REG_RA || set_lanes(&comparison->scratch_registers, reg)) continue;
        if (reg < REG_SP && lanes & LANES_LOW_WORD &&
            are_frame_pointers(comparison, original->u32[0], replacement->u32[0]))
            lanes &= LANES_HIGH_HALF;
        for (unsigned lane = 0; lane < LANES_PER_REGISTER && holds_floats(comparison->cpu, reg); lane++)
            lanes &=
                ~((unsigned)floats_agree(comparison->function, original->u32[lane], replacement->u32[lane])
                  << lane);
        set_add(&call->suspects, reg, lanes & set_lanes(&comparison->readers->registers, reg));
    }
}

struct held_value suspect_value(const struct compared_call *call, unsigned reg) {
    const struct side *sides = call->comparison.sides;
    u32 difference =
        sides[SIDE_ORIGINAL].registers[reg].u32[0] ^ sides[SIDE_REPLACEMENT].registers[reg].u32[0];
    return (struct held_value){(u8)reg, (u8)set_lanes(&call->suspects, reg),
                               difference ? (u8)(__builtin_ctz(difference) / 8) : 0};
}

static tw_name register_name(const tw_cpu *cpu, unsigned reg) {
    static const char *const singles[] = {[REG_HI] = "hi", "lo", "sa", "fcr31", "acc", "vacc"};
    tw_name name;
    unsigned number = reg % 32;
    if (reg < REG_PC) snprintf(name.text, sizeof name.text, "%s", mips_register_name(reg));
    else if (reg < COUNT_OF(singles)) snprintf(name.text, sizeof name.text, "%s", singles[reg]);
    else if (reg == REG_STATUS)
        snprintf(name.text, sizeof name.text, "status (with the bits that enable interrupts)");
    else if (reg < REG_COP2_DATA)
        snprintf(name.text, sizeof name.text, reg < REG_COP0 ? "f%u" : "cop0_%u", number);
    else if (is_ee(cpu))
        snprintf(name.text, sizeof name.text, reg < REG_COP2_CONTROL ? "vf%u" : "vi%u", number);
    else
        snprintf(name.text, sizeof name.text, "gte_%c%u (%s)", reg < REG_COP2_CONTROL ? 'd' : 'c', number,
                 gte_register_name(reg - REG_COP2_DATA));
    return name;
}

/* Shows `size` bytes from `offset`. Where the replacement did not set the register, it shows what was there.
 */
static void say_register_values(struct comparison *comparison, unsigned reg, unsigned offset, unsigned size) {
    const quadword *left = &comparison->sides[SIDE_REPLACEMENT].registers[reg],
                   *found = &comparison->entry_registers[reg];
    bool is_unset = left->u32[offset / 4] == (bit(set_lanes(&comparison->poisoned, reg), offset / 4)
                                                  ? ~found->u32[offset / 4]
                                                  : found->u32[offset / 4]);
    u64 values[SIDE_COUNT] = {0};
    memcpy(&values[SIDE_ORIGINAL], comparison->sides[SIDE_ORIGINAL].registers[reg].u8 + offset, size);
    memcpy(&values[SIDE_REPLACEMENT],
           (is_unset && set_lanes(&comparison->poisoned, reg) ? found : left)->u8 + offset, size);
    say_values(comparison, values[SIDE_ORIGINAL], values[SIDE_REPLACEMENT], size,
               holds_floats(comparison->cpu, reg));
    if (!is_unset ||
        (values[SIDE_ORIGINAL] != values[SIDE_REPLACEMENT] && !original_changed(comparison, reg)))
        return;
    if (reg != REG_V0 && reg != REG_F0) SAY(comparison, "  the replacement did not set it\n");
    else if (comparison->sides[SIDE_REPLACEMENT].returned == TW_RETURNS_NOTHING || offset == 0)
        SAY(comparison, "  the replacement returned no %s\n", reg == REG_F0 ? "float" : "integer");
    if (values[SIDE_ORIGINAL] == values[SIDE_REPLACEMENT])
        SAY(comparison, "  so the values agree only by chance\n");
}

static void say_result(struct comparison *comparison, unsigned reg, unsigned offset, unsigned size) {
    comparison->mismatch.kind = TW_DIFFERS_IN_RESULT;
    comparison->mismatch.replacement_pc =
        reg == REG_F0 ? comparison->trace.float_result_pc : comparison->trace.integer_result_pc;
    SAY(comparison, "  %s of the function at 0x%08x\n",
        offset || reg == REG_V1 ? "the upper half of the result" : "the result",
        comparison->mismatch.address);
    say_register_values(comparison, reg, offset, size);
}

void say_register(struct compared_call *call, unsigned reg) {
    struct comparison *comparison = &call->comparison;
    const struct side *sides = comparison->sides;
    unsigned lanes =
        differing_lanes(&sides[SIDE_ORIGINAL].registers[reg], &sides[SIDE_REPLACEMENT].registers[reg]) &
        set_lanes(&call->suspects, reg);
    unsigned lane = lanes ? (unsigned)__builtin_ctz(lanes) : 0;
    bool is_wide = is_ee(comparison->cpu) && reg <= REG_LO && lanes & ~(unsigned)LANES_LOW_WORD &&
                   (lane || sides[SIDE_ORIGINAL].registers[reg].s64[0] !=
                                (s32)sides[SIDE_ORIGINAL].registers[reg].u32[0]);
    unsigned offset = is_wide ? lane / 2 * 8 : lane * 4, size = is_wide ? 8 : 4;
    set_add(&call->read_registers, reg, set_lanes(&call->suspects, reg));
    if (reg == REG_V0 || reg == REG_F0) return say_result(comparison, reg, offset, size);
    comparison->mismatch.kind = reg == REG_V1 ? TW_DIFFERS_IN_RESULT : TW_DIFFERS_IN_REGISTER;
    SAY(comparison, "  register %s", register_name(comparison->cpu, reg).text);
    if (offset && !mips_is_flag_register(comparison->cpu->core->kind, reg))
        SAY(comparison, " from byte %u", offset);
    bool must_preserve = abi_preserves(comparison->cpu, reg) && !original_changed(comparison, reg);
    SAY(comparison,
        must_preserve ? ", which the function at 0x%08x must preserve\n"
                      : ", as the function at 0x%08x leaves it\n",
        comparison->mismatch.address);
    say_register_values(comparison, reg, offset, size);
}

static bool result_differs(struct compared_call *call, tw_result_kind kind, bool says) {
    static const unsigned sizes[] = {
        [TW_RETURNS_BYTE] = 1,      [TW_RETURNS_HALF] = 2,  [TW_RETURNS_INTEGER] = 4,
        [TW_RETURNS_INTEGER64] = 8, [TW_RETURNS_QUAD] = 16, [TW_RETURNS_FLOAT] = 4};
    struct comparison *comparison = &call->comparison;
    bool is_narrow = !is_ee(comparison->cpu); /* v1 has the second word */
    unsigned size = kind < COUNT_OF(sizes) ? sizes[kind] : 0, piece = MIN(size, is_narrow ? 4u : 8u);
    for (unsigned start = 0; start < MIN(size, 2 * piece); start += piece) {
        unsigned reg = is_narrow                  ? REG_V0 + start / 4
                       : kind == TW_RETURNS_FLOAT ? REG_F0
                                                  : REG_V0,
                 offset = is_narrow ? 0 : start;
        if (!bits(set_lanes(&call->suspects, reg), offset / 4, (piece + 3) / 4) ||
            memcmp(comparison->sides[SIDE_ORIGINAL].registers[reg].u8 + offset,
                   comparison->sides[SIDE_REPLACEMENT].registers[reg].u8 + offset, piece) == 0)
            continue;
        if (says) say_result(comparison, reg, offset, piece);
        return true;
    }
    return false;
}

/* A result that is declared or given counts whoever reads it. So does one that an earlier call gave. */
static bool stated_result_differs(struct compared_call *call, bool says) {
    const tw_function *function = call->comparison.function;
    tw_result_kind given = call->comparison.sides[SIDE_REPLACEMENT].returned;
    if (function->replacement.returns != TW_RETURNS_AS_NATIVE)
        return result_differs(call, function->replacement.returns, says);
    if (result_differs(call, given == TW_RETURNS_NOTHING ? function->has_returned : given, says)) return true;
    /* The EE extends a word's sign, so anything else up there is part of a wider result. */
    return is_ee(call->comparison.cpu) && given == TW_RETURNS_INTEGER &&
           result_differs(call, TW_RETURNS_INTEGER64, says);
}

/* One that is never dead: of COP0, or saved for the caller. REG_COUNT if there is none. A setting of COP0
 * that happens to be in force already has to be made all the same. */
static unsigned lasting_register(const struct compared_call *call) {
    const struct comparison *comparison = &call->comparison;
    SET_EACH(reg, &call->suspects) {
        bool is_saved = abi_preserves(comparison->cpu, reg) &&
                        set_lanes(&call->suspects, reg) & LANES_LOW_HALF &&
                        (reg < REG_F0 || !original_changed(comparison, reg));
        if (is_saved || (reg >= REG_COP0 && reg < REG_COP2_DATA)) return reg;
    }
    u32 unset = comparison->trace.cop0_set_once & ~comparison->cop0_set_by_replacement;
    return unset && !set_lanes(&comparison->scratch_registers, REG_COP0 + (unsigned)__builtin_ctz(unset))
               ? REG_COP0 + (unsigned)__builtin_ctz(unset)
               : REG_COUNT;
}

/* The verdict */

static bool replacement_has_acted(struct compared_call *call) {
    struct comparison *comparison = &call->comparison;
    const struct side *side = &comparison->sides[SIDE_REPLACEMENT];
    ARRAY_EACH(line, &comparison->journal.lines) {
        u64 own = mask_of_own_bytes(comparison, SIDE_REPLACEMENT, line->start);
        BYTES_OF(byte, line->written[SIDE_REPLACEMENT] & ~own)
            if (line->after[SIDE_REPLACEMENT][byte] != line->before[byte]) return true;
    }
    ARRAY_EACH(effect, &side->effects)
        if (!effect->callee) return true;
    return false;
}

static enum verdict judge_unfinished(struct compared_call *call) {
    struct comparison *comparison = &call->comparison;
    const struct side *side = &comparison->sides[SIDE_REPLACEMENT];
    bool is_deferred = side->cause == TW_SKIP_DEFERRED;
    call->skip = side->cause;
    if (is_deferred && !replacement_has_acted(call)) return VERDICT_SKIPPED;
    comparison->mismatch.kind = TW_NATIVE_FAULT;
    comparison->mismatch.replacement_pc = comparison->trace.replacement_pc;
    SAY(comparison, "  the original returned, but the replacement did not: %s\n",
        is_deferred ? "it changed memory, and then left the call to the original" : side->detail);
    return VERDICT_MISMATCH;
}

enum verdict find_differences(struct compared_call *call) {
    struct comparison *comparison = &call->comparison;
    call->skip = comparison->sides[SIDE_ORIGINAL].cause;
    if (comparison->sides[SIDE_ORIGINAL].ending != ENDING_RETURNED) return VERDICT_SKIPPED;
    if (comparison->function->observer) return VERDICT_MATCH;
    if (comparison->sides[SIDE_REPLACEMENT].ending == ENDING_DIFFERED) return VERDICT_MISMATCH;
    if (comparison->sides[SIDE_REPLACEMENT].ending != ENDING_RETURNED) return judge_unfinished(call);
    ARRAY_EACH(line, &comparison->journal.lines) find_suspect_bytes(call, line);
    comparison->mismatch.differing_bytes = call->suspect_bytes;
    find_suspect_registers(call);
    unsigned lasting = lasting_register(call);
    /* A wrong store is usually the cause of a wrong result, so it is told of first. */
    if (call->suspect_bytes > FOLLOWED_BYTE_LIMIT || lasting < REG_COUNT ||
        stated_result_differs(call, false)) {
        if (say_first_suspect_byte(call) || stated_result_differs(call, true)) return VERDICT_MISMATCH;
        if (lasting < REG_COUNT) say_register(call, lasting);
        if (lasting < REG_COUNT) return VERDICT_MISMATCH;
    }
    if (find_in_vu0_memory(comparison)) return VERDICT_MISMATCH;
    if (waits_leave_doubt(&comparison->waits)) {
        call->skip = TW_SKIP_NO_RETURN;
        return VERDICT_SKIPPED;
    }
    dangling_find(call);
    return call->suspect_bytes || !set_is_empty(&call->suspects) ? VERDICT_OPEN : VERDICT_MATCH;
}
