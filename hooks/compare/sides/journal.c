/* Notes the bytes that each side changes, and undoes them. */
#include "hooks/compare/sides/journal.h"

void journal_clear(struct journal *journal, const struct flat_memory *memory) {
    journal->memory = memory;
    journal->lines.count = 0;
    journal->last_line = NULL;
    journal->is_incomplete = false;
    map_clear(&journal->positions);
}

void journal_free(struct journal *journal) {
    array_free(&journal->lines);
    map_free(&journal->positions);
}

struct journal_line *journal_find(struct journal *journal, flat_address flat) {
    flat_address start = flat - flat % LINE_SIZE;
    if (journal->last_line && journal->last_line->start == start) return journal->last_line;
    uintptr_t position = (uintptr_t)map_get(&journal->positions, start);
    return position ? journal->last_line = &journal->lines.items[position - 1] : NULL;
}

struct journal_line *journal_add(struct journal *journal, flat_address flat) {
    flat_address start = flat - flat % LINE_SIZE;
    struct journal_line *line = journal_find(journal, start);
    if (line) return line;
    journal->last_line = NULL;
    if (!array_reserve(&journal->lines, 1) ||
        !map_put(&journal->positions, start, (void *)(journal->lines.count + 1))) {
        journal->is_incomplete = true;
        return NULL;
    }
    line = &journal->lines.items[journal->lines.count++];
    line->start = start;
    line->inputs = line->defined = line->suspect = line->presumed_dead = line->found_dead = 0;
    line->saved = line->dangling = line->behind_pointer = line->reused = 0;
    memcpy(line->before, flat_bytes(journal->memory, start), LINE_SIZE);
    for (enum side_id side = 0; side < SIDE_COUNT; side++) {
        line->written[side] = line->changed[side] = 0;
        memcpy(line->after[side], line->before, LINE_SIZE);
    }
    return journal->last_line = line;
}

void journal_add_range(struct journal *journal, struct flat_range range) {
    LINES_OF(start, range) journal_add(journal, start);
}

void journal_note_write(struct journal *journal, enum side_id side, struct flat_range range, tw_address pc) {
    LINES_OF(start, range) {
        struct journal_line *line = journal_add(journal, start);
        if (!line) return;
        u64 mask = line_mask(start, range);
        line->written[side] |= mask;
        line->changed[side] |= mask;
        if (side == SIDE_ORIGINAL) {
            line->defined |= mask;
            line->saved &= ~mask;
        }
        BYTES_OF(byte, mask)
            *(side == SIDE_ORIGINAL ? &line->writers[byte] : &line->replacement_writers[byte / 4]) = pc;
    }
}

void journal_change(struct journal *journal, enum side_id side, struct flat_range range, const u8 *bytes) {
    LINES_OF(start, range) {
        struct journal_line *line = journal_add(journal, start);
        if (!line) return;
        u64 mask = line_mask(start, range);
        line->written[side] &= ~mask;
        line->changed[side] |= mask;
        if (side == SIDE_ORIGINAL) line->defined |= mask;
    }
    flat_put(journal->memory, range.start, bytes, range.size);
}

void journal_undefine(struct journal *journal, struct flat_range range) {
    LINES_OF(start, range) {
        struct journal_line *line = journal_find(journal, start);
        if (line) line->defined &= ~line_mask(start, range);
    }
}

void journal_undo(struct journal *journal, enum side_id side) {
    ARRAY_EACH(line, &journal->lines) {
        if (!line->changed[side]) continue;
        memcpy(line->after[side], flat_bytes(journal->memory, line->start), LINE_SIZE);
        flat_put(journal->memory, line->start, line->before, LINE_SIZE);
    }
}
