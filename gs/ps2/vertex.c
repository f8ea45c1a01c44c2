/* The vertex queue, which assembles primitives and starts their drawing. */
#include <stdlib.h>

#include "gs/ps2/chip.h"

/* A vertex starts with two of these. It is always moved in the same pieces, since a load that spans several
 * recent stores makes the host wait. */
typedef u32 vertex_part __attribute__((vector_size(16), aligned(4), may_alias));
_Static_assert(offsetof(struct vertex, channels[FOG]) == 2 * sizeof(vertex_part),
               "fog follows the two parts");

__attribute__((noinline)) static void decode_draw_state(struct gs *gs) {
    struct draw_state *state = &gs->draw_state;
    draw_state_decode(state, gs->registers);
    gs->draw_state_is_checked = false;
    const struct gs_buffer *format = &state->texture.image.levels[0];
    if (state->textured && gs_is_indexed(format)) {
        u64 tex0 = gs->registers[GS_TEX0 + bits(draw_attributes(gs->registers), PRIM_CTXT)];
        clut_expand(&gs->clut, tex0, gs->registers[GS_TEXA], 1u << format->depth, gs->palette);
        state->texture.palette = gs->palette;
    }
    if (draw_state_uses_depth(state)) gs->last_depth = (struct depth_area){state->depth, state->scissor};
    gs->texture_epoch++;
    renderer_set_state(gs->renderer, state);
    gs->draw_state_is_current = true;
}

/* The first vertices take the attributes that only the last one supplies. */
ALWAYS_INLINE void share_attributes(struct shape *shape, enum shape_kind kind,
                                    const struct draw_state *state) {
    const struct vertex *last = &shape->vertices[shape_vertex_count(kind) - 1];
    if (state->gouraud && kind != SHAPE_SPRITE) return;
    for (struct vertex *vertex = shape->vertices; vertex < last; vertex++) {
        memcpy(vertex->channels, last->channels, FOG);
        if (kind != SHAPE_SPRITE) continue;
        vertex->channels[FOG] = last->channels[FOG];
        vertex->z = last->z;
        vertex->stq[COORDINATE_Q] = last->stq[COORDINATE_Q];
    }
}

ALWAYS_INLINE struct gs_rect pixel_bounds(const struct shape *shape, enum shape_kind kind,
                                          const struct draw_state *state) {
    const struct vertex *first = shape->vertices;
    struct gs_rect box = {first->x, first->y, first->x, first->y};
#pragma GCC unroll 2
    for (const struct vertex *vertex = first + 1; vertex < first + shape_vertex_count(kind); vertex++)
        box = (struct gs_rect){MIN(box.left, vertex->x), MIN(box.top, vertex->y), MAX(box.right, vertex->x),
                               MAX(box.bottom, vertex->y)};
    /* Points, lines and antialiased edges round to the nearest pixel and may light its neighbour. */
    s32 margin = kind < SHAPE_TRIANGLE || state->antialiased ? 2 : 0;
    box = (struct gs_rect){ceil_pixel(box.left) - margin, ceil_pixel(box.top) - margin,
                           ceil_pixel(box.right) + margin, ceil_pixel(box.bottom) + margin};
    return gs_rect_intersect(box, state->scissor);
}

ALWAYS_INLINE u32 covered_pixels(const struct shape *shape, enum shape_kind kind) {
    const struct vertex *vertices = shape->vertices;
    if (gs_rect_is_empty(shape->bounds)) return 0;
    s32 width = shape->bounds.right - shape->bounds.left, height = shape->bounds.bottom - shape->bounds.top;
    if (kind == SHAPE_SPRITE) return (u32)(width * height);
    s64 area = llabs(cross_product(&vertices[0], &vertices[1], &vertices[2])) / (2 * SUBPIXELS * SUBPIXELS);
    return (u32)MIN(area, width * height);
}

/* How long the GS takes over a shape, in its own cycles. The published rates at 147 MHz: 16 pixels a cycle,
 * or 8 with texture, fog or antialiasing; 75 million small polygons a second, or half that when textured. The
 * other cases are estimates. */
ALWAYS_INLINE u32 shape_cycles(const struct shape *shape, enum shape_kind kind,
                               const struct draw_state *state) {
    if (kind == SHAPE_POINT) return 1;
    u32 setup = 2 + (state->textured ? 2 : 0) + (state->fogged || state->antialiased ? 2 : 0);
    if (kind == SHAPE_LINE) {
        struct gs_rect box = shape->bounds;
        u32 length = gs_rect_is_empty(box) ? 0 : (u32)MAX(box.right - box.left, box.bottom - box.top);
        return MAX(setup, length / 2);
    }
    unsigned rate_log2 = state->textured || state->fogged || state->antialiased ? 3 : 4;
    if (state->texture.mip_mode == MIP_LINEAR) rate_log2--;
    u32 filling = (covered_pixels(shape, kind) + (1u << rate_log2) - 1) >> rate_log2;
    return MAX(setup, filling);
}

ALWAYS_INLINE void draw_as(struct gs *gs, enum shape_kind kind) {
    const struct draw_state *state = &gs->draw_state;
    if (UNLIKELY(!gs->draw_state_is_current)) decode_draw_state(gs);
    struct shape shape;
    shape.kind = kind;
#pragma GCC unroll 3
    for (unsigned i = 0; i < COUNT_OF(shape.vertices); i++) {
        shape.vertices[i] = gs->queue.vertices[i];
        *(vertex_part *)&shape.vertices[i] -= (vertex_part){(u32)state->offset_x, (u32)state->offset_y};
    }
    share_attributes(&shape, kind, state);
    shape.bounds = pixel_bounds(&shape, kind, state);
    gs_spend(gs, shape_cycles(&shape, kind, state));
    if (UNLIKELY(!gs->draw_state_is_checked) && !gs_rect_is_empty(shape.bounds)) {
        gs->draw_state_is_checked = true;
        gs_check_draw(gs, state);
    }

    bool logged = gs->log.drawn != NULL;
    renderer_draw(gs->renderer, &shape, logged && gs->log.watch.size ? &gs->log.watch : NULL);
    if (UNLIKELY(logged)) gs_log_shape(gs, &shape);
}

/* Triangles are common enough to be compiled apart. */
__attribute__((noinline)) static void draw_triangle(struct gs *gs) {
    draw_as(gs, SHAPE_TRIANGLE);
}

__attribute__((noinline)) static void draw_other(struct gs *gs, enum shape_kind kind) {
    draw_as(gs, kind);
}

/* Strips keep their last vertices for the next primitive; a fan keeps its first and last. */
ALWAYS_INLINE void advance_queue(struct vertex_queue *queue, enum gs_primitive type) {
    struct vertex *vertices = queue->vertices;
    if (type == GS_LINE_STRIP || type == GS_TRIANGLE_STRIP) vertices[0] = vertices[1];
    if (type == GS_TRIANGLE_STRIP || type == GS_TRIANGLE_FAN) {
        vertices[1] = vertices[2];
        queue->count = 2;
    } else {
        queue->count = type == GS_LINE_STRIP;
    }
}

void gs_kick_vertex(struct gs *gs, u64 xyz, bool draws) {
    static const u8 shape_kinds[GS_NO_PRIMITIVE] = {
        [GS_POINT] = SHAPE_POINT,
        [GS_LINE] = SHAPE_LINE,
        [GS_LINE_STRIP] = SHAPE_LINE,
        [GS_TRIANGLE] = SHAPE_TRIANGLE,
        [GS_TRIANGLE_STRIP] = SHAPE_TRIANGLE,
        [GS_TRIANGLE_FAN] = SHAPE_TRIANGLE,
        [GS_SPRITE] = SHAPE_SPRITE,
    };
    const u64 *registers = gs->registers;
    enum gs_primitive type = bits(registers[GS_PRIM], PRIM_TYPE);
    if (type == GS_NO_PRIMITIVE) return;
    struct vertex *vertex = &gs->queue.vertices[gs->queue.count++];
    u64 st = registers[GS_ST], rgbaq = registers[GS_RGBAQ], uv = registers[GS_UV];
    vertex_part *parts = (vertex_part *)vertex;
    parts[0] = (vertex_part){bits(xyz, XYZ_X), bits(xyz, XYZ_Y), bits(xyz, XYZ_Z), bits(st, ST_S)};
    parts[1] = (vertex_part){bits(st, ST_T), bits(rgbaq, RGBAQ_Q), bits(uv, UV_U) | bits(uv, UV_V) << 16,
                             bits(rgbaq, RGBAQ_RGBA)};
    store_u32(parts + 2, bits(registers[GS_FOG], FOG_F));

    enum shape_kind kind = shape_kinds[type];
    if (gs->queue.count < shape_vertex_count(kind)) return;
    if (draws && kind == SHAPE_TRIANGLE) draw_triangle(gs);
    else if (draws) draw_other(gs, kind);
    advance_queue(&gs->queue, type);
}

void vertex_queue_state(struct vertex_queue *queue, struct state *state) {
    STATE_LIST(state, "vertices", i, queue->count, COUNT_OF(queue->vertices) - 1) {
        struct vertex *vertex = &queue->vertices[i];
        STATE_INDEX(state, "x", vertex->x, 1 << 16);
        STATE_INDEX(state, "y", vertex->y, 1 << 16);
        STATE_FIELD(state, "z", vertex->z);
        STATE_FIELD(state, "stq", vertex->stq);
        STATE_INDEX(state, "u", vertex->uv[0], 1 << 14);
        STATE_INDEX(state, "v", vertex->uv[1], 1 << 14);
        STATE_FIELD(state, "channels", vertex->channels);
    }
}
