/* Draws out the waits of a recording. It keeps only a few polls of each, for which a few reads with no loop
 * would do. So the awaited answer is withheld until the side has shown that it would not have given up. */
#include <xxhash.h>

#include "hooks/compare/sides/comparison.h"
#include "hooks/core/native_call.h"

enum {
    FEWEST_POLLS = 1000, /* more than any code makes that is not waiting */
    MOST_POLLS = 1 << 21,
    MOST_INSTRUCTIONS = DRY_RUN_BUDGET / 5, /* in all of a side's waits */
    /* A replacement that is on may get to the wait sooner than the original did. */
    PERCENT_OF_REAL_TIME = 125,
    /* The polls at which a side's state is compared, to see whether it goes round in a circle. */
    FIRST_LOOK = 4,
    SECOND_LOOK = FIRST_LOOK + 12,
    LOOK_BACK = 8 * POLLS_KEPT,
};

/* Whether a poll has at last got another answer. Other polls may come in between. */
static bool ends_polling(const struct step *steps, size_t index) {
    const struct step *step = &steps[index], *earlier = NULL;
    unsigned polls = 0;
    for (size_t i = index; step->is_poll && polls < POLLS_OF_A_WAIT && i-- > 0 && index - i <= LOOK_BACK;) {
        if (!steps[i].is_poll && !step_is_change(&steps[i])) break;
        if (!steps_ask_the_same(&steps[i], step)) continue;
        if (!earlier) earlier = &steps[i];
        if (!steps_answer_the_same(&steps[i], earlier)) break;
        polls++;
    }
    return polls == POLLS_OF_A_WAIT && !steps_answer_the_same(earlier, step);
}

/* A counter that is polled makes a wait of each tick. The first few are kept, and the last few, the first of
 * which takes on the time of those that are left out. */
static void add_wait(struct waits *waits, struct wait wait) {
    if (waits->count == WAIT_LIMIT) {
        struct wait *dropped = &waits->items[WAIT_LIMIT / 2];
        dropped[1].cycles += dropped->cycles;
        memmove(dropped, dropped + 1, (--waits->count - WAIT_LIMIT / 2) * sizeof wait);
    }
    waits->items[waits->count++] = wait;
}

void waits_find(struct waits *waits, const struct call_recording *recording) {
    u64 cycles = 0;
    waits->count = 0;
    for (size_t i = 0; recording && i < recording->steps.count; i++) {
        const struct step *step = &recording->steps.items[i];
        bool is_wait = step_is_wait(step) || ends_polling(recording->steps.items, i);
        cycles += step->cycles;
        if (is_wait) add_wait(waits, (struct wait){i, cycles, MOST_POLLS});
        if (is_wait || (!step->is_poll && !step_is_change(step))) cycles = 0;
    }
}

static void drop_wait(struct waits *waits, struct wait *wait) {
    memmove(wait, wait + 1, (size_t)(waits->items + --waits->count - wait) * sizeof *wait);
}

/* An original that leaves a wait has a time-out, or only happened to see a change. One that fails elsewhere
 * has used up its reads on such a change, so the short waits go first. */
bool waits_shorten(struct waits *waits) {
    unsigned count = waits->count;
    if (waits->current && waits->polls > POLLS_KEPT) {
        waits->current->poll_limit = waits->polls / 8 * 7;
    } else if (waits->current) {
        drop_wait(waits, waits->current);
    } else {
        for (unsigned i = count; i-- > 0;)
            if (waits->items[i].poll_limit < FEWEST_POLLS) drop_wait(waits, &waits->items[i]);
        if (waits->count == count) waits->count = 0;
    }
    return count;
}

static u64 hash_of_side(struct comparison *comparison) {
    struct core *core = comparison->cpu->core;
    u64 hash = cpu_get(comparison->cpu, REG_PC);
    SET_EACH(reg, &comparison->readers->registers) {
        quadword value = core->ops->get(core, reg);
        hash = XXH3_64bits_withSeed(&value, sizeof value, hash);
    }
    ARRAY_EACH(line, &comparison->journal.lines)
        if (line->changed[comparison->running])
            hash = XXH3_64bits_withSeed(flat_bytes(comparison->memory, line->start), LINE_SIZE, hash);
    return hash;
}

/* Guest code that comes back to the same state will never give up. Native code keeps its state out of sight,
 * so none may have run in between. */
static bool repeats_itself(struct comparison *comparison) {
    struct waits *waits = &comparison->waits;
    if (waits->polls == FIRST_LOOK) waits->has_run_native_code = false;
    waits->has_run_native_code |= comparison->cpu->native != NULL;
    if (waits->has_run_native_code) return false;
    if (waits->polls == FIRST_LOOK) waits->hash = hash_of_side(comparison);
    return waits->polls == SECOND_LOOK && waits->hash == hash_of_side(comparison);
}

/* The time that the polls so far would have taken, with the replacement on. The original, whose polls the
 * replacement may have to match in number, keeps the replacement's pace. */
static u64 cycles_waited(const struct comparison *comparison) {
    const struct waits *waits = &comparison->waits;
    bool is_native = comparison->running == SIDE_ORIGINAL ? !comparison->function->is_guest_code
                                                          : comparison->cpu->native != NULL;
    return is_native ? (u64)(waits->polls - FEWEST_POLLS) * CYCLES_OF_A_NATIVE_POLL
                     : comparison->cpu->core->clock->now - waits->start;
}

/* An original that is not seen to repeat itself may be counting, so both sides then poll equally often. */
static bool has_waited_enough(struct comparison *comparison, struct wait *wait) {
    u32 polls = comparison->waits.polls;
    bool is_original = comparison->running == SIDE_ORIGINAL;
    if (!is_original && !wait->is_endless) return polls >= wait->polls;
    bool is_endless = repeats_itself(comparison);
    bool is_at_limit = polls >= MOST_POLLS || comparison->waits.instructions >= MOST_INSTRUCTIONS;
    u64 waited = polls > FEWEST_POLLS ? cycles_waited(comparison) : 0;
    wait->is_cut_short = is_at_limit && !is_endless && waited < wait->cycles;
    if (is_original) {
        wait->is_endless = is_endless;
        wait->polls = polls;
    }
    return is_endless || is_at_limit || polls >= wait->poll_limit ||
           (waited && waited >= wait->cycles * PERCENT_OF_REAL_TIME / 100);
}

bool waits_leave_doubt(const struct waits *waits) {
    for (unsigned i = 0; i < waits->count; i++)
        if (waits->items[i].is_cut_short) return true;
    return false;
}

bool waits_withhold(struct comparison *comparison, size_t step) {
    struct waits *waits = &comparison->waits;
    struct wait *wait = waits->items;
    while (wait < waits->items + waits->count && wait->step != step) wait++;
    if (wait == waits->items + waits->count) return false;
    u64 instructions = comparison->cpu->core->instructions;
    if (wait == waits->current) {
        waits->instructions += instructions - waits->last_instruction;
    } else {
        waits->current = wait;
        waits->polls = 0;
        waits->start = comparison->cpu->core->clock->now;
    }
    waits->last_instruction = instructions;
    waits->polls++;
    /* However often it has polled, it is not yet polling in vain. */
    comparison->playback.repeats = comparison->polls = 0;
    if (has_waited_enough(comparison, wait)) waits->current = NULL;
    return waits->current;
}
