/* A VIF's FIFO and registers, and the event that keeps it and VU1 going. */
#include "cpu/vu/inspect.h"
#include "src/ps2/vif/internal.h"

enum vif_register {
    VIF_STAT = 0x00,
    VIF_ERR = 0x20,
    VIF_MARK = 0x30,
    VIF_CYCLE = 0x40,
    VIF_MODE = 0x50,
    VIF_NUM = 0x60,
    VIF_MASK = 0x70,
    VIF_CODE = 0x80,
    VIF_ITOPS = 0x90,
    VIF_BASE = 0xa0,
    VIF_OFST = 0xb0,
    VIF_TOPS = 0xc0,
    VIF_ITOP = 0xd0,
    VIF_TOP = 0xe0,
    VIF_ROW = 0x100,
    VIF_COLUMN = 0x140,
    VIF_END = 0x180,
};

enum { FBRST_FORCE_BREAK = 2, FBRST_STOP = 4, FBRST_CANCEL_STALL = 8, STAT_COUNT_SHIFT = 24 };

static u32 fifo_size(const struct vif *vif) {
    return vif->index ? VIF1_FIFO_SIZE : VIF0_FIFO_SIZE;
}

static bool fifo_has_room(const struct vif *vif) {
    return vif->progress.fifo_count < fifo_size(vif) + VIF_PIPELINE_SIZE;
}

/* Works through the first entry and the whole ones after it in one piece, since each piece first catches VU1
 * up. False if it has to wait. */
static bool drain_front(struct vif *vif) {
    struct vif_progress *progress = &vif->progress;
    u32 words[COUNT_OF(progress->fifo)][4], entries = 0, first = progress->fifo[0].first;
    do memcpy(words[entries], progress->fifo[entries].words, sizeof words[0]);
    while (++entries < progress->fifo_count && progress->fifo[entries].first == 0);

    u32 reached = first + (u32)vif_process(vif, (const u32 *)words + first, 4 * entries - first);
    u32 done = reached / 4;
    progress->fifo_count -= done;
    memmove(progress->fifo, progress->fifo + done, progress->fifo_count * sizeof progress->fifo[0]);
    if (done < entries) progress->fifo[0].first = reached % 4;
    return done == entries;
}

static void drain_fifo(struct vif *vif) {
    struct vif_progress *progress = &vif->progress;
    if (!progress->fifo_count) vif_process(vif, progress->fifo[0].words, 0);
    while (progress->fifo_count && drain_front(vif)) {
    }
}

static u32 words_in_fifo(const struct vif_progress *progress) {
    u32 words = 0;
    for (u32 i = 0; i < progress->fifo_count; i++) words += 4 - progress->fifo[i].first;
    return words;
}

/* Vertices are read once a frame, so they are seldom in the host's caches. */
static void prefetch_words(const u32 *words, size_t count) {
    enum { PREFETCHED_WORDS = 512, WORDS_PER_HOST_LINE = 16 };
    for (size_t i = 0; i < MIN(count, PREFETCHED_WORDS); i += WORDS_PER_HOST_LINE)
        __builtin_prefetch(words + i);
}

size_t vif_feed(struct vif *vif, const u32 *words, size_t count) {
    struct vif_progress *progress = &vif->progress;
    struct origins *origins = vif_origins(vif);
    if (origins) origins_offer(origins, STREAM_VIF1, words_in_fifo(progress), words, count);
    size_t taken = progress->fifo_count ? 0 : vif_process(vif, words, count);
    while (taken < count && fifo_has_room(vif)) {
        u32 first = (u32)(taken - count) % 4;
        struct vif_fifo_entry *entry = &progress->fifo[progress->fifo_count++];
        *entry = (struct vif_fifo_entry){.first = first};
        memcpy(entry->words + first, words + taken, (4 - first) * sizeof *words);
        taken += 4 - first;
    }
    vif->refused |= taken < count;
    prefetch_words(words + taken, count - taken);
    return taken;
}

static void resume(void *context, u64 due) {
    struct vif *vif = context;
    drain_fifo(vif);
    if (vif->refused && fifo_has_room(vif)) {
        vif->refused = false;
        vif->ports.ready(vif->ports.context);
    }
    if (vif->index == 1) vif_drive_vu1(vif);
}

void vif_wake(struct vif *vif) {
    vif_wake_at(vif, vif->clock->now);
}

static void vu_disturbed(void *context) {
    struct vif *vif = context;
    struct origins *origins = vif_origins(vif);
    if (origins && vu_activity(vif->vu) == VU_RUNNING)
        origins_cpu_starts_program(origins, (u16)vu_pc(vif->vu));
    vif_wake(vif);
}

static void vu_interrupts(void *context) {
    struct vif *vif = context;
    vif->ports.vu_interrupt(vif->ports.context);
}

struct vif *vif_create(struct host *host, struct scheduler *clock, unsigned index, struct vu *vu,
                       struct vif_ports ports, tw_error *error) {
    struct vif *vif = malloc(sizeof *vif);
    if (!vif) {
        fail_memory(error);
        return NULL;
    }
    *vif = (struct vif){.host = host, .clock = clock, .index = index, .vu = vu, .ports = ports};
    vif->event = scheduler_declare(clock, index ? "VIF1" : "VIF0", resume, vif);
    vu_listen(vu, (struct vu_listener){vif, vu_disturbed, vu_interrupts});
    return vif;
}

void vif_destroy(struct vif *vif) {
    free(vif);
}

bool vif_is_reversed(const struct vif *vif) {
    return vif->progress.stat & STAT_REVERSED;
}

static u32 read_stat(const struct vif *vif) {
    const struct vif_progress *progress = &vif->progress;
    u32 count = vif_is_reversed(vif)
                    ? vif->ports.download_size(vif->ports.context)
                    : progress->fifo_count - MIN(progress->fifo_count, (u32)VIF_PIPELINE_SIZE);
    bool held = progress->fifo_count || progress->stat & (STAT_WAITS_FOR_VU | STAT_WAITS_FOR_GIF);
    u32 phase = held ? STAT_DECODING : progress->busy ? STAT_WAITS_FOR_DATA : 0;
    return progress->stat | phase | MIN(count, fifo_size(vif)) << STAT_COUNT_SHIFT;
}

/* One of ROW's four, or of COL's. */
static u32 *filling_register(struct vif *vif, u32 offset) {
    u32 *registers = offset < VIF_COLUMN ? vif->unpacking.row : vif->unpacking.column;
    return &registers[offset / sizeof(quadword) % COUNT_OF(vif->unpacking.row)];
}

u32 vif_read(struct vif *vif, u32 offset) {
    const struct vif_progress *progress = &vif->progress;
    if (offset % sizeof(quadword)) return 0;
    switch (offset) {
    case VIF_STAT: return read_stat(vif);
    case VIF_ERR: return progress->err;
    case VIF_MARK: return progress->mark;
    case VIF_CYCLE: return vif->unpacking.cycle;
    case VIF_MODE: return vif->unpacking.mode;
    case VIF_NUM: return vif_items_left(vif);
    case VIF_MASK: return vif->unpacking.mask;
    case VIF_CODE: return progress->code;
    case VIF_ITOPS: return progress->itops;
    case VIF_BASE: return progress->base;
    case VIF_OFST: return progress->offset;
    case VIF_TOPS: return progress->tops;
    case VIF_ITOP: return progress->itop;
    case VIF_TOP: return progress->top;
    case VIF_ROW ... VIF_END - 1: return *filling_register(vif, offset);
    default: return 0;
    }
}

static void write_fbrst(struct vif *vif, u32 value) {
    if (value & FBRST_FORCE_BREAK) vif->progress.stat |= STAT_FORCE_BROKEN;
    if (value & FBRST_STOP) vif->progress.stat |= STAT_STOPPED;
    if (value & FBRST_CANCEL_STALL) vif->progress.stat &= ~(u32)(STAT_STALLS | STAT_INTERRUPTED);
    /* Last, because games ask for a break and a reset together, and expect the VIF to run afterwards. */
    if (value & VIF_FBRST_RESET) {
        vif->progress = (struct vif_progress){0};
        /* CYCLE stays: programs that reset the VIF and never set it rely on the kernel's value. */
        vif->unpacking.mode = vif->unpacking.mask = 0;
        if (vif->index == 1) vif->ports.mask_path3(vif->ports.context, false);
    }
    vif_wake(vif);
}

void vif_write(struct vif *vif, u32 offset, u32 value) {
    struct vif_progress *progress = &vif->progress;
    if (offset % sizeof(quadword)) return;
    switch (offset) {
    case VIF_STAT:
        if (vif->index == 1)
            progress->stat = (progress->stat & ~(u32)STAT_REVERSED) | (value & STAT_REVERSED);
        break;
    case VIF_FBRST: write_fbrst(vif, value); break;
    case VIF_ERR: progress->err = value & ERR_ALL; break;
    case VIF_MARK:
        progress->mark = (u16)value;
        progress->stat &= ~(u32)STAT_MARKED;
        break;
    case VIF_ROW ... VIF_END - 1: *filling_register(vif, offset) = value; break; /* as in PCSX2 */
    default: break;                                                              /* the rest are read-only */
    }
}

void vif_state(struct vif *vif, struct state *state) {
    struct vif_progress *progress = &vif->progress;
    STATE_FIELD(state, "stat", progress->stat);
    STATE_FIELD(state, "err", progress->err);
    STATE_FIELD(state, "mark", progress->mark);
    STATE_FIELD(state, "code", progress->code);
    STATE_FIELD(state, "itops", progress->itops);
    STATE_FIELD(state, "itop", progress->itop);
    STATE_FIELD(state, "base", progress->base);
    STATE_FIELD(state, "offset", progress->offset);
    STATE_FIELD(state, "tops", progress->tops);
    STATE_FIELD(state, "top", progress->top);
    if (!state_check(state, vif->index == 1 || !vif_is_reversed(vif), "a reversed VIF0")) progress->stat = 0;

    STATE_FIELD(state, "busy", progress->busy);
    STATE_FIELD(state, "received", progress->received);
    STATE_GROUP(state, "unpack") unpack_state(&progress->unpack, &vif->unpacking, state);
    STATE_GROUP(state, "direct") partial_state(&progress->direct, state);
    STATE_LIST(state, "fifo", i, progress->fifo_count, fifo_size(vif) + VIF_PIPELINE_SIZE) {
        STATE_FIELD(state, "words", progress->fifo[i].words);
        STATE_INDEX(state, "first", progress->fifo[i].first, 4);
    }
    STATE_FIELD(state, "time", vif->time);
    STATE_FIELD(state, "refused", vif->refused);
}
