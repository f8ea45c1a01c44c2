/* The bytes of a memory card. They are one of the host's RAMs, so states and snapshots cover them.
 * What the bytes mean is the console's business. */
#pragma once

#include "src/base/host.h"

enum card_kind { CARD_PS2, CARD_PS1 };

enum {
    CARD_PS1_SIZE = 128 * KIB,
    CARD_PS2_PAGE_SIZE = 512 + 16, /* data, then its error codes, as PCSX2 stores it */
    CARD_PS2_SIZE = 16384 * CARD_PS2_PAGE_SIZE,
};

struct card {
    struct host *host;
    char *path; /* NULL for a card that is kept nowhere */
    enum card_kind kind;
    struct ram ram; /* a PS2 card may also be 2, 4 or 8 times CARD_PS2_SIZE */
    bool is_new;    /* there was no file: every byte is 0xff, for the console to format as it starts */
    bool unsaved;
};

/* A file that is absent or empty is created by the first flush. `slot` is below CARD_SLOTS. */
struct card *card_open(struct host *host, const char *path, enum card_kind kind, unsigned slot,
                       tw_error *error);
/* Does not flush. Harmless on NULL. */
void card_close(struct card *card);
/* From now on it is kept nowhere. */
void card_forget_file(struct card *card);

/* Where to make the access, or NULL if any of it is out of range. */
const u8 *card_read(struct card *card, u32 offset, u32 size);
u8 *card_write(struct card *card, u32 offset, u32 size);

/* Replaces the file, whole or not at all, if anything was written. Does nothing while rehearsing.
 * The machine calls this; a console need not. */
bool card_flush(struct card *card, tw_error *error);
