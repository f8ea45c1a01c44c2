/* Pointers that a call leaves into its own frames, which have gone. Their values do not count, but a game may
 * read through one all the same, and then it must find the same bytes behind either side's. */
#include "hooks/compare/comparer.h"

enum { LONGEST_LOCAL = 256 };

static bool note_pointer(struct compared_call *call, u32 original, u32 replacement) {
    struct comparison *comparison = &call->comparison;
    flat_address flat = flat_of_address(comparison->memory, original);
    if (!is_in_frames(comparison, SIDE_ORIGINAL, flat) ||
        (original != replacement && !are_frame_pointers(comparison, original, replacement)))
        return false;
    pairs_add(comparison, (struct pointer_pair){flat, replacement});
    return true;
}

/* Temporaries often point there, so a register counts only where the code can read it. */
static bool is_for_caller(struct compared_call *call, unsigned reg) {
    const struct comparison *comparison = &call->comparison;
    struct held_value value = {(u8)reg, LANES_LOW_WORD};
    if (!set_lanes(&comparison->trace.written, reg) || set_lanes(&comparison->scratch_registers, reg))
        return false;
    if (reg == REG_V0 && comparison->sides[SIDE_REPLACEMENT].returned != TW_RETURNS_NOTHING) return true;
    if (call->known && !call->is_for_any_caller) return set_lanes(&call->known->read, reg);
    struct reading reading =
        comparison->return_address == MIPS_HOST_RETURN
            ? reading_by_callers(comparison->readers, comparison->function->status.address, value)
            : reading_after(comparison->readers, comparison->return_address, value);
    return may_be_meant_for_caller(comparison, reg) && (reading.reader || (reading.escapes && reg == REG_V0));
}

static void find_in_registers(struct compared_call *call) {
    const struct comparison *comparison = &call->comparison;
    for (unsigned reg = REG_AT; reg < REG_SP; reg++) {
        u32 original = comparison->sides[SIDE_ORIGINAL].registers[reg].u32[0];
        if (set_lanes(&comparison->trace.written, reg) &&
            is_in_frames(comparison, SIDE_ORIGINAL, flat_of_address(comparison->memory, original)) &&
            is_for_caller(call, reg))
            call->has_dangling_pointer |=
                note_pointer(call, original, comparison->sides[SIDE_REPLACEMENT].registers[reg].u32[0]);
    }
}

static void find_in_line(struct compared_call *call, struct journal_line *line) {
    const struct comparison *comparison = &call->comparison;
    u64 written = line->written[SIDE_ORIGINAL] & ~mask_of_own_bytes(comparison, SIDE_ORIGINAL, line->start);
    for (unsigned word = 0; word < LINE_SIZE && written >> word; word += 4) {
        u32 original = load_u32(line->after[SIDE_ORIGINAL] + word);
        if (bits(written, word, 4) == 15 && !bits(line->suspect, word, 4) &&
            note_pointer(call, original, load_u32(line->after[SIDE_REPLACEMENT] + word)))
            line->dangling |= 15ull << word;
    }
}

/* Where the replacement has a byte of the original's frames, by the nearest pointer that is not above it. One
 * below all the pointers goes with the lowest. */
static flat_address counterpart(const struct comparison *comparison, flat_address flat) {
    const struct pointer_pair *lowest = comparison->pairs.items, *nearest = NULL;
    ARRAY_EACH(pair, &comparison->pairs) {
        if (pair->original < lowest->original) lowest = pair;
        if (pair->original <= flat && (!nearest || pair->original > nearest->original)) nearest = pair;
    }
    if (!nearest) nearest = lowest;
    return flat_of_address(comparison->memory, nearest->replacement + (flat - nearest->original));
}

static bool is_near_a_pointer(const struct comparison *comparison, flat_address flat) {
    ARRAY_EACH(pair, &comparison->pairs)
        if (flat - pair->original < LONGEST_LOCAL) return true;
    return false;
}

/* What would be in that byte's place now, were the replacement on. False if it wrote nothing there. */
static bool byte_of_replacement(struct compared_call *call, flat_address original, u8 *value) {
    struct comparison *comparison = &call->comparison;
    flat_address flat = counterpart(comparison, original);
    const struct journal_line *line = flat == NOWHERE ? NULL : journal_find(&comparison->journal, flat);
    unsigned byte = flat % LINE_SIZE;
    if (!line || !bit(line->changed[SIDE_REPLACEMENT], byte)) return false;
    *value = bit(line->found_dead | line->reused, byte) ? *flat_bytes(comparison->memory, flat)
                                                        : line->after[SIDE_REPLACEMENT][byte];
    return true;
}

static u8 byte_of_original(const struct compared_call *call, const struct journal_line *line, unsigned byte) {
    return bit(line->reused, byte) ? *flat_bytes(call->comparison.memory, line->start + byte)
                                   : line->after[SIDE_ORIGINAL][byte];
}

static bool byte_differs(struct compared_call *call, const struct journal_line *line, unsigned byte) {
    u8 value;
    return !byte_of_replacement(call, line->start + byte, &value) ||
           value != byte_of_original(call, line, byte);
}

static bool was_dead(const struct compared_call *call, flat_address flat) {
    if (call->known)
        ARRAY_EACH(range, &call->known->dead_bytes)
            if (range_holds(*range, flat)) return true;
    return false;
}

/* With no caller, nothing shows how much is read. A local is taken to end where either side stopped writing.
 */
static void count_local(struct compared_call *call, flat_address start) {
    for (flat_address flat = start; flat < start + LONGEST_LOCAL; flat++) {
        struct journal_line *line = journal_find(&call->comparison.journal, flat);
        unsigned byte = flat % LINE_SIZE;
        u8 value;
        if (!line || !bit(line->behind_pointer & line->changed[SIDE_ORIGINAL] & ~line->saved, byte) ||
            (flat != start && !byte_of_replacement(call, flat, &value)))
            return;
        if (byte_differs(call, line, byte) && !was_dead(call, flat)) line->presumed_dead &= ~(1ull << byte);
    }
}

void dangling_find(struct compared_call *call) {
    struct comparison *comparison = &call->comparison;
    comparison->pairs.count = 0;
    call->has_dangling_pointer = false;
    if (!has_frames(&comparison->sides[SIDE_ORIGINAL])) return;
    find_in_registers(call);
    ARRAY_EACH(line, &comparison->journal.lines) find_in_line(call, line);
    if (!comparison->pairs.count) return;
    ARRAY_EACH(line, &comparison->journal.lines) {
        for (enum side_id side = 0; side < SIDE_COUNT; side++)
            BYTES_OF(byte, line->changed[side] & ~line->suspect)
                line->behind_pointer |= (u64)is_in_frames(comparison, side, line->start + (u32)byte) << byte;
        u64 added = line->dangling | line->behind_pointer;
        line->suspect |= added;
        line->presumed_dead |= added;
        call->suspect_bytes += (u32)__builtin_popcountll(added);
    }
    /* In a check, the play shows whether a pointer in memory is used. */
    ARRAY_EACH(pair, &comparison->pairs)
        if (call->is_alone && (call->has_dangling_pointer || !call->is_for_any_caller))
            count_local(call, pair->original);
}

/* Where the two sides' pointers differ, a later frame overwrites only one side's local. */
u64 dangling_overwrite(const struct compared_call *call, struct journal_line *line, u64 mask) {
    u64 reused = 0;
    BYTES_OF(byte, mask & line->behind_pointer & line->changed[SIDE_ORIGINAL]) {
        flat_address flat = line->start + (u32)byte;
        reused |=
            (u64)(counterpart(&call->comparison, flat) != flat && is_near_a_pointer(&call->comparison, flat))
            << byte;
    }
    line->reused |= reused;
    return reused;
}

u64 dangling_read(struct compared_call *call, const struct journal_line *line, u64 mask, bool is_by_sp) {
    call->has_dangling_pointer |= (mask & line->dangling) != 0;
    u64 counted = mask & ~line->dangling & ~line->behind_pointer;
    /* What is read by way of sp is a local of a later function. */
    if (call->has_dangling_pointer && !is_by_sp)
        BYTES_OF(byte, mask & line->behind_pointer & line->changed[SIDE_ORIGINAL])
            counted |= (u64)byte_differs(call, line, (unsigned)byte) << byte;
    return counted;
}

void say_behind_pointer(struct compared_call *call, const struct journal_line *line, unsigned byte) {
    struct comparison *comparison = &call->comparison;
    u8 value;
    comparison->mismatch.kind = TW_DIFFERS_IN_MEMORY;
    comparison->mismatch.writer = line->writers[byte];
    comparison->mismatch.address = flat_to_address(comparison->memory, line->start + byte);
    SAY(comparison, "  a local at 0x%08x, to which the original left a pointer\n",
        comparison->mismatch.address);
    if (byte_of_replacement(call, line->start + byte, &value))
        say_values(comparison, byte_of_original(call, line, byte), value, 1, false);
    else SAY(comparison, "  the replacement wrote nothing behind its pointer\n");
}
