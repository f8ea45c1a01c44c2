/* MPEG's variable-length codes, as tables indexed by the next 16 bits of a stream. */
#pragma once

#include "src/base/types.h"

/* The four picture types are in the order of their numbers. */
enum vlc_table_id {
    VLC_ADDRESS_INCREMENTS,
    VLC_I_TYPES,
    VLC_P_TYPES,
    VLC_B_TYPES,
    VLC_D_TYPES,
    VLC_PATTERNS,
    VLC_MOTION_CODES,
    VLC_DUAL_PRIME_VECTORS,
    VLC_LUMINANCE_SIZES,
    VLC_CHROMINANCE_SIZES,
    VLC_COEFFICIENTS,
    VLC_INTRA_COEFFICIENTS,
    VLC_TABLE_COUNT,
};

/* These two are the values that VDEC returns. */
enum macroblock_type { MB_INTRA = 1, MB_CODED = 2, MB_BACKWARD = 4, MB_FORWARD = 8, MB_QUANTISED = 16 };
enum { VLC_STUFFING = 0x22, VLC_ADDRESS_ESCAPE = 0x23 };

/* A coefficient is a run of zeros above a level, or one of these. */
enum { VLC_RUN_SHIFT = 8, VLC_END_OF_BLOCK = -1, VLC_ESCAPE = -2 };

/* Every code has at most 11 bits, or starts with 6 zeros and has at most 10 more. */
enum { VLC_LONGEST = 16, VLC_SHORT_BITS = 11, VLC_LONG_ENTRIES = 1 << 10 };

struct vlc_code {
    u16 bits, length;
    s16 value;
};

struct vlc_entry {
    s16 value;
    u16 length; /* 0 where no code matches */
};

struct vlc_table {
    struct vlc_entry entries[VLC_LONG_ENTRIES + (1 << VLC_SHORT_BITS)];
};

/* `tables` must be zeroed. */
void vlc_build(struct vlc_table tables[VLC_TABLE_COUNT]);

static inline u32 vlc_index(u32 next) {
    return next < VLC_LONG_ENTRIES ? next : VLC_LONG_ENTRIES + (next >> (VLC_LONGEST - VLC_SHORT_BITS));
}

/* `next` is the stream's next 32 bits. */
static inline struct vlc_entry vlc_find(const struct vlc_table *table, u32 next) {
    return table->entries[vlc_index(next >> (32 - VLC_LONGEST))];
}
