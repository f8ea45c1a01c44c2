/* The EE's DMA controller. It moves data in short bursts, each a scheduler event that holds the bus for
 * its length, so no chain can hang the host. A device is only ever called from that event. */
#pragma once

#include "src/base/host.h"
#include "src/base/scheduler.h"
#include "src/ps2/intc.h"

enum dma_channel_id {
    DMA_VIF0,
    DMA_VIF1,
    DMA_GIF,
    DMA_FROM_IPU,
    DMA_TO_IPU,
    DMA_SIF0,
    DMA_SIF1,
    DMA_SIF2,
    DMA_FROM_SCRATCHPAD,
    DMA_TO_SCRATCHPAD,
    DMA_CHANNEL_COUNT,
};

/* A device that moves less than it was offered stalls its channel, until it calls `dmac_request`. */
struct dma_device {
    void *context;
    /* From memory. Returns how many quadwords it took. */
    u32 (*accept)(void *context, const quadword *data, u32 count);
    /* A tag that CHCR.TTE sends, of which a VIF uses the upper half. NULL sends it through `accept`. */
    bool (*accept_tag)(void *context, const quadword *tag);
    /* To memory. Returns how many quadwords it gave. */
    u32 (*supply)(void *context, quadword *data, u32 count);
};

struct dma_channel {
    struct dma_device device;
    u32 chcr, madr, qwc, tadr, asr[2], sadr;
    bool last_packet;    /* the transfer ends when QWC reaches zero */
    u32 interleave_left; /* quadwords before the next skip */
};

struct dmac {
    struct host *host;
    struct scheduler *clock;
    struct ram *ram, *scratchpad;
    struct ram *vu_memories[4]; /* as they lie from 0x11000000: VU0 code and data, VU1 code and data */
    struct wire interrupt;      /* the CPU's INT1 */
    struct wire condition;      /* what BC0T tests */
    event_id event;

    struct dma_channel channels[DMA_CHANNEL_COUNT];
    u32 ctrl, stat, pcr, sqwc, rbsr, rbor, stadr, enable;
    u32 requests; /* a bit for each channel that may be able to move data */
    u32 next_channel;
    u64 bus_free_at;
};

/* The caller has filled in the host, clock, memories and wires. */
void dmac_init(struct dmac *dmac);
void dmac_attach(struct dmac *dmac, enum dma_channel_id id, struct dma_device device);
/* The device can move data again. Harmless at any time, also from inside its own callbacks. */
void dmac_request(struct dmac *dmac, enum dma_channel_id id);
/* CHCR.STR */
bool dmac_is_running(const struct dmac *dmac, enum dma_channel_id id);

/* False where there is no register. */
bool dmac_read(struct dmac *dmac, u32 address, u32 *value);
bool dmac_write(struct dmac *dmac, u32 address, u32 value);
void dmac_state(struct dmac *dmac, struct state *state);
