/* The PS1's macroblock decoder: run-length coded DCT blocks in, pixels out. */
#pragma once

#include "src/base/host.h"
#include "src/base/scheduler.h"

struct mdec_ports {
    void *context;
    /* Either DMA channel may now move more than it last could. Called only from an event. */
    void (*ready)(void *context);
};

struct mdec;

struct mdec *mdec_create(struct host *host, struct scheduler *clock, struct mdec_ports ports,
                         tw_error *error);
void mdec_destroy(struct mdec *mdec);
void mdec_state(struct mdec *mdec, struct state *state);

/* `offset` is from 0x1f801820: 0 or 4. Reading data may advance the clock. */
u32 mdec_read(struct mdec *mdec, u32 offset);
void mdec_write(struct mdec *mdec, u32 offset, u32 value);

/* DMA channels 0 and 1. Both return how many words were moved, which may be none. Colour output is
 * already in rows of 16 pixels, as the DMA controller leaves it in RAM. */
size_t mdec_dma_write(struct mdec *mdec, const u32 *words, size_t count);
size_t mdec_dma_read(struct mdec *mdec, u32 *words, size_t count);
