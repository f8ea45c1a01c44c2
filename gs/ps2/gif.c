/* GIF packets: a tag, then data for a list of registers or for a transfer. */
#include "gs/ps2/chip.h"

/* Other descriptors are the addresses of their registers. */
enum { DESCRIPTOR_ADDRESS_AND_DATA = 0xe, DESCRIPTOR_NOP = 0xf };
enum { PACKED_ADC_BIT = 47, USUAL_VERTEX_SIZE = 3 };

static enum gif_format packet_format(const struct gif_packet *packet) {
    return MIN(bits(packet->tag.u64[0], GIF_TAG_FLG), GIF_IMAGE);
}

static u32 next_descriptor(struct gif_packet *packet) {
    u32 descriptor = bits(packet->tag.u64[1], 4 * packet->slot, 4);
    if (++packet->slot >= gif_tag_registers(packet->tag.u64[0])) {
        packet->slot = 0;
        packet->loops--;
    }
    return descriptor;
}

static u64 pack_pair(u64 data) {
    return bits(data, 0, 16) | bits(data, 32, 16) << 16;
}

/* The low bytes of four words. */
static u32 pack_bytes(u64 low, u64 high) {
    const u64 low_bytes = 0xff000000ff;
    u64 pairs = (low & low_bytes) | (high & low_bytes) << 16;
    return (u32)(pairs | pairs >> 24);
}

ALWAYS_INLINE void write_packed(struct gs *gs, u32 descriptor, const u8 *data) {
    u64 low = load_u64(data), high = load_u64(data + 8);
    u64 *registers = gs->registers;
    switch (descriptor) {
    case GS_RGBAQ: registers[GS_RGBAQ] = pack_bytes(low, high) | (u64)gs->packed_q << 32; break;
    case GS_ST:
        registers[GS_ST] = low;
        gs->packed_q = (u32)high;
        break;
    case GS_UV: registers[GS_UV] = pack_pair(low); break;
    case GS_XYZF2:
        registers[GS_FOG] = (u64)bits(high, 36, 8) << 56;
        gs_kick_vertex(gs, pack_pair(low) | (u64)bits(high, 4, 24) << 32, !bit(high, PACKED_ADC_BIT));
        break;
    case GS_XYZ2: gs_kick_vertex(gs, pack_pair(low) | high << 32, !bit(high, PACKED_ADC_BIT)); break;
    case GS_FOG: registers[GS_FOG] = (u64)bits(high, 36, 8) << 56; break;
    case DESCRIPTOR_ADDRESS_AND_DATA: gs_write_register(gs, bits(high, 0, 7), low); break;
    case DESCRIPTOR_NOP: break;
    default: gs_write_register(gs, descriptor, low);
    }
}

static void read_tag(struct gs *gs, struct gif_packet *packet, const u8 *data) {
    memcpy(&packet->tag, data, sizeof packet->tag);
    u64 tag = packet->tag.u64[0];
    packet->loops = bits(tag, GIF_TAG_NLOOP);
    packet->slot = 0;
    packet->open = true;
    if (packet->loops == 0) return;
    gs->packed_q = GS_INITIAL_Q;
    if (packet_format(packet) == GIF_PACKED && bits(tag, GIF_TAG_PRE))
        gs_write_register(gs, GS_PRIM, bits(tag, GIF_TAG_PRIM));
}

/* Nearly every model is sent as ST, RGBAQ and then a position. */
static bool is_at_usual_vertex(const struct gif_packet *packet) {
    u32 list = bits(packet->tag.u64[1], 0, 12), attributes = GS_ST | GS_RGBAQ << 4;
    return packet->slot == 0 && gif_tag_registers(packet->tag.u64[0]) == USUAL_VERTEX_SIZE &&
           (list == (attributes | GS_XYZ2 << 8) || list == (attributes | GS_XYZF2 << 8));
}

static size_t read_usual_vertices(struct gs *gs, struct gif_packet *packet, const u8 *data, size_t count) {
    u32 vertices = (u32)MIN(count / USUAL_VERTEX_SIZE, packet->loops);
    bool has_fog = bits(packet->tag.u64[1], 8, 4) == GS_XYZF2;
    for (u32 i = 0; i < vertices; i++, data += USUAL_VERTEX_SIZE * sizeof(quadword)) {
        write_packed(gs, GS_ST, data);
        write_packed(gs, GS_RGBAQ, data + sizeof(quadword));
        if (has_fog) write_packed(gs, GS_XYZF2, data + 2 * sizeof(quadword));
        else write_packed(gs, GS_XYZ2, data + 2 * sizeof(quadword));
    }
    packet->loops -= vertices;
    return vertices * USUAL_VERTEX_SIZE;
}

static size_t read_packed(struct gs *gs, struct gif_packet *packet, const u8 *data, size_t count) {
    size_t taken = 0;
    for (; taken < count && packet->loops && !gs->stalled; taken++) {
        if (count - taken >= USUAL_VERTEX_SIZE && is_at_usual_vertex(packet))
            return taken + read_usual_vertices(gs, packet, data + taken * sizeof(quadword), count - taken);
        write_packed(gs, next_descriptor(packet), data + taken * sizeof(quadword));
    }
    return taken;
}

/* An odd last register leaves half a quadword unused. */
static size_t read_register_list(struct gs *gs, struct gif_packet *packet, const u8 *data, size_t count) {
    size_t halves = 0;
    for (; halves < 2 * count && packet->loops; halves++) {
        u32 descriptor = next_descriptor(packet);
        if (descriptor < DESCRIPTOR_ADDRESS_AND_DATA)
            gs_write_register(gs, descriptor, load_u64(data + 8 * halves));
    }
    return (halves + 1) / 2;
}

static size_t read_image(struct gs *gs, struct gif_packet *packet, const u8 *data, size_t count) {
    count = MIN(count, packet->loops);
    packet->loops -= (u32)count;
    transfer_upload(gs, data, count * sizeof(quadword));
    return count;
}

static size_t read_some(struct gs *gs, struct gif_packet *packet, const u8 *data, size_t count) {
    if (packet->loops == 0) {
        read_tag(gs, packet, data);
        return 1;
    }
    switch (packet_format(packet)) {
    case GIF_PACKED: return read_packed(gs, packet, data, count);
    case GIF_REGLIST: return read_register_list(gs, packet, data, count);
    default: return read_image(gs, packet, data, count);
    }
}

/* While origins are followed it takes one quadword at a time, so that each draw has the origin of the vertex
 * that completed it. */
static size_t read_with_origin(struct gs *gs, struct gif_packet *packet, const u8 *data, size_t count) {
    struct origins *origins = origins_of(gs->host);
    if (origins) gs->log.origin = origins_next(origins, gs->path);
    size_t taken = read_some(gs, packet, data, origins && packet_format(packet) != GIF_IMAGE ? 1 : count);
    if (origins) origins_advance(origins, gs->path, taken);
    return taken;
}

size_t gs_feed(struct gs *gs, enum gif_path path, const void *quadwords, size_t count) {
    struct gif_packet *packet = &gs->packets[path];
    size_t taken = 0;
    gs->path = path;
    while (taken < count && !gs->stalled) {
        taken +=
            read_with_origin(gs, packet, (const u8 *)quadwords + taken * sizeof(quadword), count - taken);
        if (packet->loops == 0 && bits(packet->tag.u64[0], GIF_TAG_EOP)) {
            packet->open = false;
            break;
        }
    }
    if (gs_is_tapped(gs) && taken) gs->tap.fed(gs->tap.context, path, quadwords, taken);
    return taken;
}

bool gs_packet_open(const struct gs *gs, enum gif_path path) {
    return gs->packets[path].open;
}

u32 gs_image_remaining(const struct gs *gs, enum gif_path path) {
    return packet_format(&gs->packets[path]) == GIF_IMAGE ? gs->packets[path].loops : 0;
}

quadword gs_current_tag(const struct gs *gs, enum gif_path path) {
    quadword tag = gs->packets[path].tag;
    tag.u64[0] += (u64)gs->packets[path].loops - bits(tag.u64[0], GIF_TAG_NLOOP);
    return tag;
}

void gs_reset_paths(struct gs *gs) {
    bool interrupts_packet = false;
    for (unsigned path = 0; path < GIF_PATH_COUNT; path++) interrupts_packet |= gs->packets[path].loops != 0;
    if (gs_is_tapped(gs) && interrupts_packet) gs->tap.paths_reset(gs->tap.context);
    memset(gs->packets, 0, sizeof gs->packets);
    gs->packed_q = GS_INITIAL_Q;
}

void gif_state(struct gs *gs, struct state *state) {
    STATE_ARRAY(state, "paths", path, GIF_PATH_COUNT) {
        struct gif_packet *packet = &gs->packets[path];
        STATE_FIELD(state, "tag", packet->tag);
        STATE_INDEX(state, "loops", packet->loops, 1 << 15);
        STATE_INDEX(state, "slot", packet->slot, 16);
        STATE_FIELD(state, "open", packet->open);
    }
    STATE_FIELD(state, "packed_q", gs->packed_q);
}
