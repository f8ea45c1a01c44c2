/* Compares what DMA read during a call, as each side had it then. A controller or a device may hold a
 * transfer back, so that can differ from what was there at its start. */
#include "hooks/compare/sides/comparison.h"

void sent_take_piece(void *context, struct flat_range range, bool is_link) {
    struct comparison *comparison = context;
    comparison->journal.is_incomplete |=
        !array_push(&running_side(comparison)->pieces, (struct piece_sent){range, is_link});
    if (!is_link) sample_take(comparison, range);
    else if (comparison->has_reads) journal_add_range(&comparison->journal, range);
}

static void add_move(struct comparison *comparison, struct flat_range original, flat_address replacement) {
    comparison->journal.is_incomplete |=
        !array_push(&comparison->moves, (struct moved_data){original, replacement});
}

static bool are_same_pieces(const struct piece_sent *a, const struct piece_sent *b, u32 count) {
    for (u32 i = 0; i < count; i++)
        if (a[i].range.start != b[i].range.start || a[i].range.size != b[i].range.size) return false;
    return true;
}

void sent_pair_pieces(struct comparison *comparison, struct sample original, struct sample replacement) {
    if (!original.size || !replacement.size) return;
    const struct piece_sent *ours = comparison->sides[SIDE_ORIGINAL].pieces.items + original.start,
                            *theirs = comparison->sides[SIDE_REPLACEMENT].pieces.items + replacement.start,
                            *their_end = theirs + replacement.size;
    if (!comparison->moves.count && original.size == replacement.size &&
        are_same_pieces(ours, theirs, original.size))
        return;
    u32 used = 0; /* of `theirs` */
    for (u32 i = 0; i < original.size; i++) {
        struct flat_range left = ours[i].range;
        if (ours[i].is_link) add_move(comparison, left, NOWHERE);
        while (!ours[i].is_link && left.size && theirs < their_end) {
            u32 size = theirs->is_link ? 0 : MIN(left.size, theirs->range.size - used);
            if (!size) {
                theirs++;
                used = 0;
                continue;
            }
            add_move(comparison, (struct flat_range){left.start, size}, theirs->range.start + used);
            left = (struct flat_range){left.start + size, left.size - size};
            used += size;
        }
    }
}

/* Where the replacement has the start of a range, which is shortened to the part that lies with it. */
static flat_address translate(const struct comparison *comparison, struct flat_range *range) {
    for (size_t i = comparison->moves.count; i-- > 0;) {
        struct moved_data move = comparison->moves.items[i];
        u32 offset = range->start - move.original.start;
        if (range_holds(*range, move.original.start) && offset) range->size = -offset;
        if (offset >= move.original.size) continue;
        range->size = MIN(range->size, move.original.size - offset);
        return move.replacement == NOWHERE ? NOWHERE : move.replacement + offset;
    }
    tw_address address;
    return pairs_translate(comparison, range, &address) ? flat_of_address(comparison->memory, address)
                                                        : NOWHERE;
}

static void compare_range(struct comparison *comparison, flat_address start, struct sample seen) {
    for (u32 done = 0; done < seen.size;) {
        struct flat_range part = {start + done, seen.size - done};
        flat_address theirs = translate(comparison, &part);
        struct sample original = {seen.start + done, part.size};
        done += part.size;
        if (!flat_is_valid(comparison->memory, (struct flat_range){theirs, part.size})) continue;
        const u8 *bytes = flat_bytes(comparison->memory, theirs);
        u32 same = sample_compare(comparison, original, bytes);
        if (same == part.size) continue;
        end_at_difference(comparison, TW_DIFFERS_IN_CALLS);
        say_place_read(comparison, part.start + same);
        SAY(comparison, "which a DMA read during the call\n");
        say_values(comparison, comparison->sides[SIDE_ORIGINAL].sampled.items[original.start + same],
                   bytes[same], 1, false);
        return;
    }
}

void sent_check(struct comparison *comparison, size_t index) {
    const struct call_recording *recording = comparison->recording;
    size_t end =
        index < recording->steps.count ? recording->steps.items[index].sent_end : recording->sent.count;
    for (size_t i = step_before(recording, index).sent_end;
         i < end && running_side(comparison)->ending == ENDING_NONE; i++) {
        struct sample *seen = &comparison->seen.items[recording->reads.count + i];
        if (comparison->running == SIDE_ORIGINAL) *seen = sample_take(comparison, recording->sent.items[i]);
        else compare_range(comparison, recording->sent.items[i].start, *seen);
    }
}
