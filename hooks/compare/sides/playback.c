/* Plays a recording to a side, which must ask the same things in the same order. It may poll more often or
 * less, so long as it sees each answer that the real call saw. */
#include "hooks/compare/sides/comparison.h"

enum { REPEAT_LIMIT = 100 * 1000 }; /* of an answer that will never change */

static size_t step_count(const struct comparison *comparison) {
    return comparison->recording ? comparison->recording->steps.count : 0;
}

static const struct step *step_at(const struct comparison *comparison, size_t index) {
    return index < step_count(comparison) ? &comparison->recording->steps.items[index] : NULL;
}

static const struct step **last_answer(struct playback *playback, const struct step *asked) {
    ARRAY_EACH(answer, &playback->answers)
        if (steps_ask_the_same(*answer, asked)) return answer;
    return NULL;
}

static bool is_old_news(struct playback *playback, const struct step *step) {
    const struct step **answer = step->is_poll ? last_answer(playback, step) : NULL;
    return answer && steps_answer_the_same(*answer, step);
}

/* Memory */

bool step_reaches(const struct call_recording *recording, size_t index, flat_address flat) {
    struct step step = recording->steps.items[index], before = step_before(recording, index);
    for (u32 i = before.reads_end; i < step.reads_end; i++)
        if (range_holds(recording->reads.items[i], flat)) return true;
    for (u32 i = before.writes_end; i < step.writes_end; i++)
        if (range_holds(recording->writes.items[i], flat)) return true;
    return false;
}

static void say_read(struct comparison *comparison, size_t index, flat_address flat, u8 original,
                     u8 replacement) {
    const struct step *step = step_at(comparison, index);
    say_place_read(comparison, flat);
    if (step && step->kind == STEP_KERNEL_CALL)
        SAY(comparison, "as it was read during %s\n", kernel_call_name(comparison->cpu, step->target).text);
    else SAY(comparison, "which an interrupt handler or another thread read during the call\n");
    say_values(comparison, original, replacement, 1, false);
}

/* Gives false at a difference, which it describes unless it is only looking for pointers. */
static bool compare_read(struct comparison *comparison, size_t index, u32 read, bool describes) {
    struct flat_range whole = comparison->recording->reads.items[read];
    struct sample seen = comparison->seen.items[read];
    for (u32 done = 0; done < seen.size;) {
        struct flat_range part = {whole.start + done, MIN(seen.size - done, (u32)RAM_PAGE_SIZE)};
        struct sample original = {seen.start + done};
        u8 bytes[RAM_PAGE_SIZE] = {0};
        tw_address address;
        bool has_counterpart = pairs_translate(comparison, &part, &address);
        original.size = part.size;
        done += part.size;
        if (!has_counterpart) continue;
        cpu_peek(comparison->cpu, address, bytes, part.size);
        u32 same = sample_compare(comparison, original, bytes);
        if (same == part.size || !describes) continue;
        end_at_difference(comparison, TW_DIFFERS_IN_CALLS);
        say_read(comparison, index, part.start + same,
                 comparison->sides[SIDE_ORIGINAL].sampled.items[original.start + same], bytes[same]);
        return false;
    }
    return true;
}

/* The step past the last stands for the return. */
static void check_reads(struct comparison *comparison, size_t index, bool describes) {
    const struct call_recording *recording = comparison->recording;
    const struct step *step = step_at(comparison, index);
    for (u32 i = step_before(recording, index).reads_end;
         i < (step ? step->reads_end : recording->reads.count); i++) {
        if (comparison->running == SIDE_ORIGINAL)
            comparison->seen.items[i] = sample_take(comparison, recording->reads.items[i]);
        else if (!compare_read(comparison, index, i, describes)) return;
    }
    if (describes) sent_check(comparison, index);
}

static void write_range(struct comparison *comparison, struct flat_range whole, const u8 *bytes) {
    if (comparison->running == SIDE_ORIGINAL)
        return journal_change(&comparison->journal, SIDE_ORIGINAL, whole, bytes);
    for (u32 done = 0; done < whole.size;) {
        struct flat_range part = {whole.start + done, whole.size - done};
        tw_address address;
        bool has_counterpart = pairs_translate(comparison, &part, &address);
        if (address != flat_to_address(comparison->memory, part.start))
            part.start = flat_of_address(comparison->memory, address);
        if (has_counterpart && flat_is_valid(comparison->memory, part))
            journal_change(&comparison->journal, SIDE_REPLACEMENT, part, bytes + done);
        done += part.size;
    }
}

static void play_step(struct comparison *comparison, size_t index) {
    const struct call_recording *recording = comparison->recording;
    struct step before = step_before(recording, index);
    check_reads(comparison, index, true);
    for (u32 i = before.writes_end, offset = before.bytes_end; i < recording->steps.items[index].writes_end;
         i++) {
        write_range(comparison, recording->writes.items[i], recording->bytes.items + offset);
        offset += recording->writes.items[i].size;
    }
}

/* Steps */

/* Plays what is due at once, and looks for a change that the side may be waiting for. */
static void settle(struct comparison *comparison) {
    struct playback *playback = &comparison->playback;
    const struct step *step;
    while ((step = step_at(comparison, playback->next)) && step->kind == STEP_EARLY_CHANGE)
        play_step(comparison, playback->next++);
    size_t index = playback->next;
    while ((step = step_at(comparison, index)) &&
           (is_old_news(playback, step) || step->kind == STEP_EARLY_CHANGE))
        index++;
    playback->awaited = step && step->kind == STEP_SEEN_CHANGE ? index : SIZE_MAX;
    playback->accesses = playback->repeats = 0;
}

void playback_begin(struct comparison *comparison) {
    struct playback *playback = &comparison->playback;
    playback->next = playback->answers.count = 0;
    comparison->waits.current = NULL;
    comparison->waits.instructions = 0;
    if (comparison->recording && comparison->running == SIDE_ORIGINAL) {
        comparison->seen.count = 0;
        while (comparison->seen.count <
               comparison->recording->reads.count + comparison->recording->sent.count)
            if (!array_push(&comparison->seen, (struct sample){0}))
                return cut_short(comparison, TW_SKIP_NO_RETURN, "the host ran out of memory");
    }
    settle(comparison);
}

static void refuse(struct comparison *comparison, const struct step *expected, const struct step *asked) {
    struct side *side = running_side(comparison);
    if (comparison->running == SIDE_ORIGINAL) {
        side->needs_recording = !comparison->recording;
        return cut_short(comparison, TW_SKIP_READ_DEVICE, "its recording does not hold what it asked for");
    }
    const struct side *original = &comparison->sides[SIDE_ORIGINAL];
    size_t index = side->effects.count;
    bool is_effect =
        index < original->effects.count && (!expected || (!expected->is_poll && !step_is_change(expected)));
    end_at_difference(comparison, TW_DIFFERS_IN_CALLS);
    say_effect_number(comparison, index);
    if (is_effect) say_effect(comparison, SIDE_ORIGINAL, &original->effects.items[index]);
    else say_step(comparison, SIDE_ORIGINAL, expected);
    say_step(comparison, SIDE_REPLACEMENT, asked);
    if (comparison->playback.repeats > REPEAT_LIMIT)
        SAY(comparison, "  the replacement went on polling after the original had stopped\n");
}

bool playback_find(struct comparison *comparison, const struct step *asked, size_t *index) {
    struct playback *playback = &comparison->playback;
    const struct step *step;
    for (*index = playback->next; (step = step_at(comparison, *index)); ++*index) {
        if (asked && steps_ask_the_same(step, asked) && !waits_withhold(comparison, *index)) return true;
        if (!is_old_news(playback, step) && (!step_is_change(step) || step_is_wait(step))) break;
    }
    if (!asked && !step) return true;
    const struct step **answer = asked ? last_answer(playback, asked) : NULL;
    if (answer && ++playback->repeats <= REPEAT_LIMIT) {
        *index = (size_t)(*answer - comparison->recording->steps.items);
        return true;
    }
    refuse(comparison, step, asked);
    return false;
}

void playback_take(struct comparison *comparison, size_t index) {
    struct playback *playback = &comparison->playback;
    if (!comparison->recording || index < playback->next) return;
    for (; playback->next < index; playback->next++)
        if (step_is_change(step_at(comparison, playback->next))) play_step(comparison, playback->next);
    const struct step *step = step_at(comparison, index);
    if (!step) return check_reads(comparison, index, true);
    play_step(comparison, playback->next++);
    const struct step **answer = last_answer(playback, step);
    if (step->is_poll && answer) *answer = step;
    else if (step->is_poll) comparison->journal.is_incomplete |= !array_push(&playback->answers, step);
    else if (!step_is_change(step)) playback->answers.count = 0;
    settle(comparison);
}

/* A replacement that waits on its own stack has let others know where, in memory that they went on to read.
 */
static flat_address awaited_address(struct comparison *comparison, const struct step *step, bool is_polling) {
    struct flat_range word = {step->target, 1};
    tw_address address;
    if (comparison->running == SIDE_ORIGINAL || !is_in_frames(comparison, SIDE_ORIGINAL, step->target))
        return step->target;
    if (is_polling) check_reads(comparison, comparison->playback.awaited, false);
    return pairs_translate(comparison, &word, &address) ? flat_of_address(comparison->memory, address)
                                                        : NOWHERE;
}

void playback_access(struct comparison *comparison, struct flat_range range) {
    struct playback *playback = &comparison->playback;
    const struct step *step = step_at(comparison, playback->awaited);
    if (!step) return;
    flat_address awaited = awaited_address(comparison, step, range.start == playback->last_access);
    playback->last_access = range.start;
    if (range_holds(range, awaited) && playback->accesses++ >= step->size &&
        !waits_withhold(comparison, playback->awaited))
        playback_take(comparison, playback->awaited);
}
