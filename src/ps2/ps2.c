/* Building the PS2 from its chips, and the wires between them. */
#include "src/ps2/ps2.h"

#include "cpu/mips/analysis/polling.h"
#include "cpu/translate/translate.h"
#include "src/ps2/ipu/ipu.h"

static void drive_intc_line(void *context, bool level) {
    r5900_set_interrupt(context, R5900_INTERRUPT_INTC, level);
}

static void drive_vertical_blank(void *context, bool level) {
    struct ps2 *ps2 = context;
    ee_timers_set_vertical_blank(&ps2->timers, level);
    iop_board_set_line_time(ps2->iop, video_line_nanoseconds(&ps2->video));
    iop_board_vertical_blank(ps2->iop, level);
    ps2->frame_began |= level;
    if (ps2->vertical_blank.set) ps2->vertical_blank.set(ps2->vertical_blank.context, level);
}

/* A game has finished its frame when it is found in the same polling loop twice, with nothing being drawn. */
static bool game_is_busy(void *context) {
    struct ps2 *ps2 = context;
    u32 previous_loop = ps2->polled_loop;
    ps2->polled_loop = ps2->core->waiting ? UINT32_MAX : polling_loop_at(ps2->core);
    bool is_drawing = ps2->dmac.requests || vu_activity(ps2->vectors[1].vu) != VU_IDLE ||
                      gs_busy_until(ps2->gs) > ps2->clock.now;
    return !ps2->polled_loop || ps2->polled_loop != previous_loop || is_drawing;
}

static void gs_interrupts(void *context) {
    struct ps2 *ps2 = context;
    intc_raise(&ps2->intc, INTC_GS);
}

static void gs_resumes(void *context) {
    struct ps2 *ps2 = context;
    gif_resume(&ps2->gif);
}

static void ipu_interrupts(void *context) {
    struct ps2 *ps2 = context;
    intc_raise(&ps2->intc, INTC_IPU);
}

static void ipu_is_ready(void *context) {
    struct ps2 *ps2 = context;
    dmac_request(&ps2->dmac, DMA_FROM_IPU);
    dmac_request(&ps2->dmac, DMA_TO_IPU);
}

static u32 feed_ipu(void *context, const quadword *data, u32 count) {
    return (u32)ipu_feed(context, data, count);
}

static u32 drain_ipu(void *context, quadword *data, u32 count) {
    return (u32)ipu_drain(context, data, count);
}

static bool create_ipu(struct ps2 *ps2, tw_error *error) {
    ps2->ipu =
        ipu_create(ps2->host, &ps2->clock, (struct ipu_ports){ps2, ipu_interrupts, ipu_is_ready}, error);
    dmac_attach(&ps2->dmac, DMA_TO_IPU, (struct dma_device){.context = ps2->ipu, .accept = feed_ipu});
    dmac_attach(&ps2->dmac, DMA_FROM_IPU, (struct dma_device){.context = ps2->ipu, .supply = drain_ipu});
    return ps2->ipu != NULL;
}

void ps2_reset_ipu(struct ps2 *ps2) {
    ipu_reset(ps2->ipu);
}

/* The run loop lets the IOP catch up whenever the EE stops for an event, so this one need do nothing. */
static void give_iop_its_turn(void *context, u64 due) {}

static bool create_chips(struct ps2 *ps2, tw_error *error) {
    struct host *host = ps2->host;
    for (unsigned i = 0; i < COUNT_OF(ps2->vectors); i++) {
        ps2->vectors[i] = (struct vector_path){.ps2 = ps2, .index = i, .vu = vu_create(host, i, error)};
        if (!ps2->vectors[i].vu) return false;
        translate_vu(ps2->vectors[i].vu);
    }
    vu_pair(ps2->vectors[0].vu, ps2->vectors[1].vu);
    struct r5900_setup setup = {host, &ps2->clock, &ps2->ram, &ps2->scratchpad, ps2->vectors[0].vu};
    ps2->cpu = r5900_create(&setup, error);
    if (!ps2->cpu) return false;
    ps2->core = r5900_core(ps2->cpu);
    translate_r5900(ps2->core);
    ps2->core->bus = (struct core_bus){.context = ps2, .read = ps2_bus_read, .write = ps2_bus_write};
    if (!r5900_map_rom(ps2->cpu, PS2_ROM_BASE, &ps2->rom, error)) return false;
    ps2_bus_mark_pollable(ps2);
    ps2->gs = gs_create(host, &ps2->clock, &(struct gs_listener){ps2, gs_interrupts, gs_resumes}, error);
    return ps2->gs != NULL;
}

static void wire_controllers(struct ps2 *ps2) {
    struct host *host = ps2->host;
    struct scheduler *clock = &ps2->clock;
    ps2->intc = (struct intc){.clock = clock, .output = {ps2->cpu, drive_intc_line}};
    intc_init(&ps2->intc);
    ps2->dmac = (struct dmac){
        .host = host,
        .clock = clock,
        .ram = &ps2->ram,
        .scratchpad = &ps2->scratchpad,
        .vus = {ps2->vectors[0].vu, ps2->vectors[1].vu},
        .cpu = ps2->cpu,
    };
    dmac_init(&ps2->dmac);
    ps2->gif =
        (struct gif){.host = host, .clock = clock, .dmac = &ps2->dmac, .gs = ps2->gs, .core = ps2->core};
    gif_init(&ps2->gif);
    ps2->sif = (struct sif){.clock = clock, .dmac = &ps2->dmac, .ee_ram = &ps2->ram};
    ps2->sif.iop_turn = scheduler_declare(clock, "IOP's turn", give_iop_its_turn, NULL);
    sif_init(&ps2->sif);
    ps2->video = (struct video){
        .clock = clock, .intc = &ps2->intc, .gs = ps2->gs, .blanking = {ps2, drive_vertical_blank}};
    if (host->settings.no_lag) ps2->video.game_is_busy = game_is_busy;
    video_init(&ps2->video);
    ps2->timers = (struct ee_timers){.clock = clock, .intc = &ps2->intc, .video = &ps2->video};
    ee_timers_init(&ps2->timers);
}

bool ps2_init(struct ps2 *ps2, struct host *host, tw_error *error) {
    ps2->host = host;
    scheduler_init(&ps2->clock);
    if (!host_add_ram(host, &ps2->ram, "EE RAM", PS2_RAM_SIZE, error) ||
        !host_add_ram(host, &ps2->scratchpad, "EE scratchpad", PS2_SCRATCHPAD_SIZE, error) ||
        !ram_init(&ps2->rom, "ROM", PS2_ROM_SIZE, error))
        return false;
    r5900_arrange_memories(&ps2->ram, &ps2->scratchpad);
    if (!create_chips(ps2, error)) return false;
    wire_controllers(ps2);
    if (!vector_path_connect(&ps2->vectors[0], error) || !vector_path_connect(&ps2->vectors[1], error) ||
        !create_ipu(ps2, error))
        return false;
    ps2->iop = iop_board_create(host, &ps2->sif, &ps2->rom, error);
    return ps2->iop != NULL;
}

void ps2_free(struct ps2 *ps2) {
    iop_board_destroy(ps2->iop);
    if (ps2->ipu) ipu_destroy(ps2->ipu);
    if (ps2->gs) gs_destroy(ps2->gs);
    if (ps2->cpu) r5900_destroy(ps2->cpu);
    for (unsigned i = 0; i < COUNT_OF(ps2->vectors); i++) vector_path_free(&ps2->vectors[i]);
    dmac_free(&ps2->dmac);
    gif_free(&ps2->gif);
    sif_free(&ps2->sif);
    ram_free(&ps2->rom);
    ram_free(&ps2->scratchpad);
    ram_free(&ps2->ram);
}

static const char *const turn_names[TURN_COUNT] = {
    [TURN_EE] = "ee",
    [TURN_IOP] = "iop",
};

void ps2_state(struct ps2 *ps2, struct state *state) {
    STATE_GROUP(state, "board") {
        STATE_ENUM(state, "turn", ps2->turn, turn_names);
        STATE_FIELD(state, "iop_target", ps2->iop_target);
        STATE_FIELD(state, "frame_began", ps2->frame_began);
        STATE_FIELD(state, "latches", ps2->latches);
        STATE_FIELD(state, "polled_loop", ps2->polled_loop);
    }
    STATE_GROUP(state, "clock") scheduler_state(&ps2->clock, state);
    STATE_GROUP(state, "cpu") ps2->core->ops->state(ps2->core, state);
    for (unsigned i = 0; i < COUNT_OF(ps2->vectors); i++) vector_path_state(&ps2->vectors[i], state);
    STATE_GROUP(state, "gs") gs_state(ps2->gs, state);
    STATE_GROUP(state, "ipu") ipu_state(ps2->ipu, state);
    STATE_GROUP(state, "intc") intc_state(&ps2->intc, state);
    STATE_GROUP(state, "dmac") dmac_state(&ps2->dmac, state);
    STATE_GROUP(state, "gif") gif_unit_state(&ps2->gif, state);
    STATE_GROUP(state, "sif") sif_state(&ps2->sif, state);
    STATE_GROUP(state, "video") video_state(&ps2->video, state);
    STATE_GROUP(state, "timers") ee_timers_state(&ps2->timers, state);
}
