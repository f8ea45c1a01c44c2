/* The GIF unit: it decides which of three paths may send to the GS, a whole packet at a time, and holds
 * them back while the GS draws. What a packet means is the GS's business. */
#pragma once

#include "src/ps2/dmac.h"

struct gs;

enum gif_path_id { GIF_PATH1, GIF_PATH2, GIF_PATH3, GIF_PATH_COUNT };

enum { GIF_FIFO_SIZE = 16, GIF_KICK_CAPACITY = 8192 };

struct gif_path {
    quadword tag;
    u32 data_left;  /* quadwords before the next tag */
    bool in_packet; /* it has sent a tag, and not yet the end of one with EOP */
    bool queued;    /* it was refused, and has not sent since */
};

struct gif {
    struct host *host;
    struct scheduler *clock;
    struct dmac *dmac;
    struct gs *gs;
    /* VIF1's. Called from an event once a path that was refused, or was found busy, should try again. */
    void (*released)(void *context);
    void *released_context;
    event_id event;

    struct gif_path paths[GIF_PATH_COUNT];
    u32 mode;
    bool paused, masked_by_vif, vif_waits;
    u64 busy_until; /* when the GS will have drawn all that it was sent */
    quadword fifo[GIF_FIFO_SIZE];
    u32 fifo_count;
    quadword kicked[GIF_KICK_CAPACITY]; /* PATH1 packets that wait for another path's to end */
    u32 kicked_count;
};

/* The caller has filled in the host, clock, DMAC and GS. */
void gif_init(struct gif *gif);

/* XGKICK: sends the packet at quadword `address` of VU1's 1,024, wrapping at the end. It is never refused:
 * while another path is inside a packet it is copied and sent later. Returns the EE cycles that the packet
 * occupies the GS, for which a following XGKICK stalls. */
u32 gif_kick(struct gif *gif, const quadword *vu_memory, u32 address);
/* DIRECT and DIRECTHL. Returns how many quadwords it took; if not all, `released` follows. */
u32 gif_direct(struct gif *gif, const quadword *data, u32 count, bool is_directhl);
/* For FLUSH and MSCALF (paths 1 and 2) and FLUSHA (all three). If true, `released` follows. */
bool gif_must_wait(struct gif *gif, bool for_path3);
/* MSKPATH3 */
void gif_mask_path3(struct gif *gif, bool masked);
/* A local-to-host transfer, which leaves through VIF1's FIFO. Returns how many quadwords it gave. */
u32 gif_download(struct gif *gif, quadword *data, u32 count);

bool gif_read(struct gif *gif, u32 address, u32 *value);
bool gif_write(struct gif *gif, u32 address, u32 value);
void gif_write_fifo(struct gif *gif, const quadword *value);
void gif_state(struct gif *gif, struct state *state);
