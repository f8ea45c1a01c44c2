/* What a DMA would send if it ran from start to end now. */
#pragma once

#include "hooks/compare/world/flat.h"

/* The words of a quadword of a channel's registers. */
enum transfer_register {
    TRANSFER_ADDRESS,
    TRANSFER_COUNT,
    TRANSFER_TAG,
    TRANSFER_INTERLEAVE = TRANSFER_TAG, /* D_SQWC, for an interleaved transfer, which has no tags */
    TRANSFER_SCRATCHPAD,
    TRANSFER_CONTROL,
    TRANSFER_NONE
};

struct channel_register {
    u32 channel; /* the address of its first register */
    enum transfer_register which;
};

struct transfer {
    u32 channel, control;
    quadword registers;
};

/* Is given the bytes that are sent, and the links of a list. A tag is a link, and then its parts that are
 * not addresses are sent. */
struct transfer_sink {
    void *context;
    void (*take)(void *context, struct flat_range range, bool is_link);
};

struct channel_register channel_register_at(tw_cpu *cpu, u32 physical_address);
bool access_starts_transfer(tw_cpu *cpu, const struct device_access *access);
/* The channel that a write is about to start, without any side effect. */
struct transfer transfer_peek(tw_cpu *cpu, const struct device_access *start);
/* Takes account of a write to one of the channel's registers. */
void transfer_set(tw_cpu *cpu, struct transfer *transfer, const struct device_access *write);
bool transfer_reads_memory(tw_cpu *cpu, const struct transfer *transfer);
/* What an address in a channel's register or a tag leads to. */
flat_address transfer_flat(const struct flat_memory *memory, u32 address);

void transfer_walk(const struct flat_memory *memory, const struct transfer *transfer,
                   struct transfer_sink sink);
/* The same for each transfer that has started, but that the controller holds back until this write. */
void held_transfers_walk(const struct flat_memory *memory, const struct device_access *write,
                         struct transfer_sink sink);
/* The same for the list that SifSetDma is given. */
void sif_list_walk(const struct flat_memory *memory, tw_address list, u32 count, struct transfer_sink sink);
