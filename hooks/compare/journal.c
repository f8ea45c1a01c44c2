#include "hooks/compare/journal.h"

void journal_clear(struct journal *journal) {
    journal->lines.count = 0;
    journal->is_incomplete = false;
    map_clear(&journal->positions);
}

void journal_free(struct journal *journal) {
    array_free(&journal->lines);
    map_free(&journal->positions);
}

static u64 key_of(const struct ram *ram, u32 offset) {
    return (uintptr_t)(ram->bytes + offset) / LINE_SIZE;
}

static struct journal_line *find_line(const struct journal *journal, const struct ram *ram, u32 offset) {
    uintptr_t position = (uintptr_t)map_get(&journal->positions, key_of(ram, offset));
    return position ? &journal->lines.items[position - 1] : NULL;
}

static struct journal_line *add_line(struct journal *journal, struct ram *ram, u32 offset) {
    if (!array_reserve(&journal->lines, 1) ||
        !map_put(&journal->positions, key_of(ram, offset), (void *)(journal->lines.count + 1))) {
        journal->is_incomplete = true;
        return NULL;
    }
    struct journal_line *line = &journal->lines.items[journal->lines.count++];
    line->ram = ram;
    line->offset = offset - offset % LINE_SIZE;
    memcpy(line->before, ram->bytes + line->offset, LINE_SIZE);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        line->written[side] = 0;
        memcpy(line->after[side], line->before, LINE_SIZE);
    }
    return line;
}

static u64 byte_mask(u32 offset, u32 size) {
    return (size >= LINE_SIZE ? ~0ull : (1ull << size) - 1) << offset % LINE_SIZE;
}

void journal_note(struct journal *journal, enum side side, const struct ram_access *access, u32 pc) {
    u32 end = access->offset + access->size;
    for (u32 offset = access->offset, size; offset < end; offset += size) {
        size = MIN(end - offset, LINE_SIZE - offset % LINE_SIZE);
        struct journal_line *line = find_line(journal, access->ram, offset);
        if (!line) line = add_line(journal, access->ram, offset);
        if (!line || !access->is_write) continue;
        line->written[side] |= byte_mask(offset, size);
        for (u32 i = 0; side == SIDE_ORIGINAL && i < size; i++) line->writers[offset % LINE_SIZE + i] = pc;
    }
}

void journal_undo(struct journal *journal, enum side side) {
    ARRAY_EACH(line, &journal->lines) {
        u64 written = line->written[side];
        if (!written) continue;
        memcpy(line->after[side], line->ram->bytes + line->offset, LINE_SIZE);
        /* No more than was written, so that code beside it stays decoded. */
        u32 first = (u32)__builtin_ctzll(written), size = LINE_SIZE - (u32)__builtin_clzll(written) - first;
        memcpy(ram_write(line->ram, line->offset + first, size, ACTOR_TOOL), line->before + first, size);
    }
}

bool journal_has_written(const struct journal *journal, enum side side, const struct ram_access *access) {
    const struct journal_line *line = find_line(journal, access->ram, access->offset);
    return line && line->written[side] & byte_mask(access->offset, access->size);
}
