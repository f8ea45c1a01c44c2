/* What the two sides of a comparison did to memory, kept so that it can be undone and compared. */
#pragma once

#include "hooks/compare/world/flat.h"

enum side_id { SIDE_ORIGINAL, SIDE_REPLACEMENT, SIDE_COUNT };

/* Each mask has a bit for each byte. */
struct journal_line {
    flat_address start;
    u8 before[LINE_SIZE];
    u8 after[SIDE_COUNT][LINE_SIZE];
    u64 written[SIDE_COUNT]; /* by the side itself, last */
    u64 changed[SIDE_COUNT]; /* by the side, or by the recording for it */
    u64 inputs;              /* that the original read before they changed, while reads are noted */
    u64 defined;             /* on the original's stack: written since the frame that holds it was made */
    u64 saved;               /* where the original saved a register for its caller */
    u64 suspect;             /* the sides left these differently, and they may not be dead */
    u64 presumed_dead;       /* of those: they count only if something is seen to read them */
    u64 found_dead;          /* of those: they have since been overwritten */
    u64 dangling;            /* of those: a pointer into the original's frames */
    u64 behind_pointer;      /* of those: both sides' frames, if there is such a pointer */
    u64 reused;              /* of those: a later frame has overwritten them */
    u32 writers[LINE_SIZE];  /* the original's last instruction to write each byte */
    u32 replacement_writers[LINE_SIZE / 4]; /* and the replacement's, for each word */
};

struct journal {
    const struct flat_memory *memory;
    ARRAY(struct journal_line) lines; /* in the order that they were first touched */
    struct map positions;             /* from a line's start to its index plus one */
    struct journal_line *last_line;   /* or NULL */
    bool is_incomplete;               /* memory ran out */
};

void journal_clear(struct journal *journal, const struct flat_memory *memory);
void journal_free(struct journal *journal);

/* The line that holds a byte, or NULL. The answer lasts until a line is added. */
struct journal_line *journal_find(struct journal *journal, flat_address flat);
/* Adds it if need be, as memory holds it now. NULL when the host's memory runs out. */
struct journal_line *journal_add(struct journal *journal, flat_address flat);
void journal_add_range(struct journal *journal, struct flat_range range);

/* Before a side writes. */
void journal_note_write(struct journal *journal, enum side_id side, struct flat_range range, tw_address pc);
/* Writes for the rest of the machine. */
void journal_change(struct journal *journal, enum side_id side, struct flat_range range, const u8 *bytes);
void journal_undefine(struct journal *journal, struct flat_range range);
/* Keeps what a side changed, and puts memory back as it was. */
void journal_undo(struct journal *journal, enum side_id side);
