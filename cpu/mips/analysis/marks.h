/* Where some marked bits of an instruction's sources end up in its result. */
#pragma once

#include "cpu/mips/core.h"

struct used_bytes {
    u32 address, size; /* of the bytes that are used, which are fewer than those read for LWL and its kin */
    bool is_partial;
};

struct marks {
    quadword s, t;          /* of the sources, by the fields that name them */
    u64 unsure_s, unsure_t; /* further bits that may differ, and so cannot be relied on to mask any */
    quadword result;        /* those that the instruction gives its destination */
};

/* The core has just run the instruction. False unless it only computes a general register from others, and
 * would have gone the same way whatever the marked bits held. */
bool mips_pass_marks(struct core *core, u32 word, struct marks *marks);
/* Whether a MOVZ or MOVN that the core has just run has surely replaced its destination. */
bool mips_has_moved(struct core *core, u32 word);
/* Whether two conditional moves of one destination have opposite conditions, so that one of them moves. */
bool mips_moves_either_way(enum core_kind kind, u32 first, u32 second);
/* Whether it is LWL, LWR, LDL or LDR. */
bool mips_loads_part(enum core_kind kind, u32 word);
/* Whether `second` loads the rest of the register, and of the bytes, that such a `first` does not. */
bool mips_loads_other_part(enum core_kind kind, u32 first, u32 second);
/* Of a load or store whose base register is as it was before it. */
struct used_bytes mips_access_of(struct core *core, u32 word);
/* The same for LWL and its kin: the bits of the destination that they leave alone. It is 0 for any other. */
u64 mips_bits_kept_by_load(struct core *core, u32 word);
