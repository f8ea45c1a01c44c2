/* What the two sides of a comparison did to memory, kept so that it can be undone and compared. */
#pragma once

#include "src/base/array.h"
#include "src/base/map.h"
#include "src/base/ram.h"

enum side { SIDE_ORIGINAL, SIDE_NATIVE, SIDE_COUNT };

enum { LINE_SIZE = 64 };

struct journal_line {
    struct ram *ram;
    u32 offset;
    u8 before[LINE_SIZE];
    u64 written[SIDE_COUNT]; /* a bit for each byte */
    u8 after[SIDE_COUNT][LINE_SIZE];
    u32 writers[LINE_SIZE]; /* the original's last instruction to write each byte */
};

struct journal {
    ARRAY(struct journal_line) lines; /* in the order that they were first touched */
    struct map positions;             /* from a line's host address to its index plus one */
    bool is_incomplete;               /* memory ran out */
};

void journal_clear(struct journal *journal);
void journal_free(struct journal *journal);

/* Before the access is made. A read only makes sure that its lines are there. */
void journal_note(struct journal *journal, enum side side, const struct ram_access *access, u32 pc);
/* Keeps what a side wrote, and puts memory back as it was. */
void journal_undo(struct journal *journal, enum side side);
/* Whether a side has written any byte of a range that lies inside one line. */
bool journal_has_written(const struct journal *journal, enum side side, const struct ram_access *access);
