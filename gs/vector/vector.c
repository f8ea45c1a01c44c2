#include "gs/vector/vector.h"

#ifdef __x86_64__

#include "gs/vector/sample.h"
#include "gs/vector/stages.h"

bool vector_is_available(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}

/* What stays the same over a surface. Attributes are held as each pixel's offset from its group's corner. */
struct pipeline {
    const struct draw_state *state;
    const struct surface *surface;
    u32 *memory;
    u64 frame_blocks, depth_blocks;
    bool uses_depth;
    struct sampler sampler;
    struct blender blender;
    struct words depth_whole, depth_fraction;
    struct words coordinates[COORDINATE_COUNT];
    u16x16 channels[CHANNEL_COUNT];
    /* One lane for each channel. */
    u32x8 colour_start, colour_row_slope, colour_group_step;
};

/* Two rows of a surface, and the attributes at the corner of the group that is being drawn. */
struct row_pair {
    s32 x, y;
    s16x16 left, right;         /* of each pixel's row, less the pixel's place in the group */
    u32 frame_word, depth_word; /* of the rows' first columns */
    u32x8 channels;
};

/* A byte for each group across a page: its block's number, in the page's first row of blocks. */
ALWAYS_INLINE u64 blocks_across_layout(enum gs_layout layout) {
    u64 blocks = 0;
    UNROLLED_FOR(group, 8) blocks |= (u64)gs_block_in_page(layout, group * GROUP_WIDTH, 0) << 8 * group;
    return blocks;
}

static u64 blocks_across(const struct gs_buffer *buffer) {
    if (buffer->layout == LAYOUT_32) return blocks_across_layout(LAYOUT_32);
    return buffer->layout == LAYOUT_16 ? blocks_across_layout(LAYOUT_16) : blocks_across_layout(LAYOUT_16S);
}

/* Buffers that are drawn to start on a page, so a block's x and y parts never carry into each other. */
VECTOR_INLINE struct column column_at(u32 *memory, const struct gs_buffer *buffer, u64 blocks, u32 row_word,
                                      u32 x) {
    u32 word = (row_word ^ (u32)(u8)(blocks >> x % 64) * GS_BLOCK_WORDS) + x / 64 * GS_PAGE_WORDS;
    return (struct column){(u32x8 *)(void *)(memory + word % (GS_MEMORY_SIZE / 4)),
                           buffer->depth == 16 ? (x & GROUP_WIDTH) * 2 : 0};
}

VECTOR_INLINE struct words plane_offsets(u32 dx, u32 dy) {
    u32x8 first = WORD_X(0) * dx + (-WORD_Y & dy);
    return (struct words){{first, first + 4 * dx}};
}

VECTOR_INLINE u32x8 load_channels(const s32 *values) {
    return (u32x8)_mm256_maskload_epi32(values, (__m256i)((s32x8){0, 1, 2, 3, 4, 5, 6, 7} < CHANNEL_COUNT));
}

VECTOR_INLINE void set_up_colour_lanes(struct pipeline *pipeline, const struct colour_walk *walk) {
    if (!walk->varies) {
        UNROLLED_FOR(i, CHANNEL_COUNT)
        pipeline->channels[i] = (u16x16)all_16(colour_of_row(walk, i, 0) >> COLOUR_FRACTION_BITS);
        return;
    }
    s16x16 distance = LANE_X - (s16)walk->block_x;
    u16x16 blocks = (u16x16)(distance >> walk->block_log2),
           pixels = (u16x16)(distance & all_16((1 << walk->block_log2) - 1));
    u16x16 rows = (u16x16)(LANE_Y - all_16(walk->upward));
    UNROLLED_FOR(i, CHANNEL_COUNT)
    pipeline->channels[i] = blocks * (u16)walk->block_step[i] + pixels * (u16)walk->pixel_step[i] +
                            rows * (u16)walk->row_step[i] + (u16)COLOUR_UNDERSHOOT;
    pipeline->colour_start = load_channels(walk->start);
    pipeline->colour_row_slope = load_channels(walk->row_slope);
    pipeline->colour_group_step = load_channels(walk->block_step) * (GROUP_WIDTH >> walk->block_log2);
}

VECTOR_INLINE void set_up_pipeline(struct pipeline *pipeline, const u32 *texels, enum sampler_kind kind) {
    const struct draw_state *state = pipeline->state;
    const struct surface *surface = pipeline->surface;
    const u32 fraction = (1 << DEPTH_FRACTION_BITS) - 1;
    pipeline->frame_blocks = blocks_across(&state->frame);
    pipeline->depth_blocks = blocks_across(&state->depth);
    pipeline->uses_depth = draw_state_uses_depth(state);
    pipeline->blender = blender_for(state);
    pipeline->depth_whole = plane_offsets((u32)(surface->depth.dx >> DEPTH_FRACTION_BITS),
                                          (u32)(surface->depth.dy >> DEPTH_FRACTION_BITS));
    pipeline->depth_fraction = plane_offsets(surface->depth.dx & fraction, surface->depth.dy & fraction);
    pipeline->colour_start = pipeline->colour_row_slope = pipeline->colour_group_step = (u32x8){0};
    set_up_colour_lanes(pipeline, &surface->colour);
    if (kind == SAMPLER_NONE) return;
    sampler_set_up(&pipeline->sampler, state, texels, surface->exponent, kind);
    UNROLLED_FOR(k, COORDINATE_COUNT)
    pipeline->coordinates[k] = plane_offsets(surface->coordinates[k].dx, surface->coordinates[k].dy);
}

/* `colour_of_row` for every channel. The product may overflow, but only its low bits and sign matter. */
VECTOR_INLINE u32x8 row_channels(const struct pipeline *pipeline, s32 y) {
    const struct colour_walk *walk = &pipeline->surface->colour;
    s32 distance = (y + walk->upward) * SUBPIXELS - walk->anchor_y;
    u32x8 toward_zero = (u32x8)(((s32x8)pipeline->colour_row_slope ^ distance) >> 31) & (SUBPIXELS - 1);
    return (pipeline->colour_start + ((pipeline->colour_row_slope * (u32)distance + toward_zero) >> 4)) >> 3;
}

VECTOR_INLINE s16x16 channel_lanes(const struct pipeline *pipeline, const struct row_pair *rows,
                                   enum channel channel) {
    if (!pipeline->surface->colour.varies) return (s16x16)pipeline->channels[channel];
    u16x16 raised = (pipeline->channels[channel] + (u16)rows->channels[channel]) >> COLOUR_FRACTION_BITS;
    return at_most_white(
        (s16x16)LANEWISE(subs_epu16, raised, all_16(COLOUR_UNDERSHOOT >> COLOUR_FRACTION_BITS)));
}

VECTOR_INLINE struct words depth_lanes(const struct pipeline *pipeline, const struct row_pair *rows) {
    const struct depth_plane *plane = &pipeline->surface->depth;
    u64 corner = depth_plane_at(plane, rows->x, rows->y);
    struct words z;
    UNROLLED_FOR(half, 2) {
        u32x8 carry = (pipeline->depth_fraction.half[half] + bits(corner, 0, DEPTH_FRACTION_BITS)) >>
                      DEPTH_FRACTION_BITS;
        u32x8 offset = pipeline->depth_whole.half[half] + (u32)(corner >> DEPTH_FRACTION_BITS) + carry;
        u32x8 value = (u32x8)clamp_32((s32x8)offset, plane->low, plane->high) + plane->middle;
        z.half[half] = LANEWISE(min_epu32, value, all_32((s32)gs_pixel_mask(&pipeline->state->depth)));
    }
    return z;
}

VECTOR_INLINE struct colours shade_group(const struct pipeline *pipeline, const struct row_pair *rows,
                                         s16x16 active, enum sampler_kind kind) {
    const struct draw_state *state = pipeline->state;
    struct colours texel, colours;
    if (kind != SAMPLER_NONE) {
        struct words coordinates[COORDINATE_COUNT];
        UNROLLED_FOR(k, COORDINATE_COUNT) {
            u32 corner = plane_at(&pipeline->surface->coordinates[k], rows->x, rows->y);
            coordinates[k] = (struct words){
                {pipeline->coordinates[k].half[0] + corner, pipeline->coordinates[k].half[1] + corner}};
        }
        texel = sample_group(&pipeline->sampler, coordinates, active, kind);
    }
    UNROLLED_FOR(i, 4) colours.of[i] = channel_lanes(pipeline, rows, i);
    if (kind != SAMPLER_NONE) colours = texture_function_lanes(&state->texture, texel, colours);
    if (state->fogged) colours = fog_lanes(state->fog_colour, colours, channel_lanes(pipeline, rows, FOG));
    if (state->antialiased && !state->blended) colours.of[ALPHA] = all_16(FULL_COVERAGE);
    return colours;
}

VECTOR_INLINE void draw_group(const struct pipeline *pipeline, const struct row_pair *rows,
                              enum sampler_kind kind) {
    const struct draw_state *state = pipeline->state;
    s16x16 active = (all_16(rows->x) >= rows->left) & (all_16(rows->x) < rows->right);
    struct column frame =
        column_at(pipeline->memory, &state->frame, pipeline->frame_blocks, rows->frame_word, (u32)rows->x);
    struct column depth =
        column_at(pipeline->memory, &state->depth, pipeline->depth_blocks, rows->depth_word, (u32)rows->x);
    struct words z = {0};
    if (pipeline->uses_depth) z = depth_lanes(pipeline, rows);
    if (state->depth_test != ZTST_ALWAYS)
        active &= depth_test_lanes(state->depth_test, z, load_column(depth, gs_pixel_mask(&state->depth)));
    if (UNLIKELY(state->tests_destination))
        active &= (load_destination(state, frame).of[ALPHA] > 0x7f) == all_16(-state->destination_bit);
    if (none(active)) return;

    struct colours colours = shade_group(pipeline, rows, active, kind);
    s16x16 passed = state->alpha_test == ATST_ALWAYS ? active : alpha_test_lanes(state, colours.of[ALPHA]);
    if (draw_state_writes_depth(state))
        store_column(depth, z,
                     write_mask_lanes(active, passed, state->on_pass.depth, state->on_alpha_fail.depth));
    if (!draw_state_writes_frame(state)) return;
    if (state->blended || state->antialiased)
        colours = blend_lanes(state, &pipeline->blender, colours, load_destination(state, frame));
    store_column(frame, frame_pixel_lanes(state, colours, rows->y),
                 write_mask_lanes(active, passed, state->on_pass.frame, state->on_alpha_fail.frame));
}

/* An empty span is turned inside out, so that it never widens a union. */
ALWAYS_INLINE struct span visible_span(const struct pipeline *pipeline, s32 y, s32 top, s32 bottom) {
    const struct span empty = {GS_COORDINATE_LIMIT, 0};
    if (y < top || y >= bottom || (y & 1) == pipeline->state->skipped_parity) return empty;
    struct span span = surface_span(pipeline->surface, y);
    return span.left < span.right ? span : empty;
}

VECTOR_INLINE void draw_row_pair(const struct pipeline *pipeline, s32 y, struct span even, struct span odd,
                                 enum sampler_kind kind) {
    s32 right = MAX(even.right, odd.right);
    struct row_pair rows = {
        .x = MIN(even.left, odd.left) & -GROUP_WIDTH,
        .y = y,
        .left = choose(LANE_Y > 0, all_16(odd.left), all_16(even.left)) - LANE_X,
        .right = choose(LANE_Y > 0, all_16(odd.right), all_16(even.right)) - LANE_X,
        .frame_word = gs_locate(&pipeline->state->frame, 0, (u32)y).word,
        .depth_word = gs_locate(&pipeline->state->depth, 0, (u32)y).word,
    };
    rows.channels = row_channels(pipeline, y) + pipeline->colour_group_step * ((u32)rows.x / GROUP_WIDTH);
    for (; rows.x < right; rows.x += GROUP_WIDTH, rows.channels += pipeline->colour_group_step)
        draw_group(pipeline, &rows, kind);
}

VECTOR_INLINE void draw_rows(struct pipeline *pipeline, const u32 *texels, s32 top, s32 bottom,
                             enum sampler_kind kind) {
    set_up_pipeline(pipeline, texels, kind);
    for (s32 y = top & ~1; y < bottom; y += 2)
        draw_row_pair(pipeline, y, visible_span(pipeline, y, top, bottom),
                      visible_span(pipeline, y + 1, top, bottom), kind);
}

VECTOR_TARGET void vector_draw(u32 *restrict memory, const struct draw_state *restrict state,
                               const u32 *texels, const struct surface *restrict surface, s32 top,
                               s32 bottom) {
    struct pipeline pipeline;
    pipeline.state = state;
    pipeline.surface = surface;
    pipeline.memory = memory;
    switch (sampler_kind(state)) {
    case SAMPLER_NONE: draw_rows(&pipeline, texels, top, bottom, SAMPLER_NONE); break;
    case SAMPLER_NEAREST: draw_rows(&pipeline, texels, top, bottom, SAMPLER_NEAREST); break;
    case SAMPLER_BILINEAR: draw_rows(&pipeline, texels, top, bottom, SAMPLER_BILINEAR); break;
    case SAMPLER_GENERAL: draw_rows(&pipeline, texels, top, bottom, SAMPLER_GENERAL); break;
    }
}

#else

bool vector_is_available(void) {
    return false;
}

void vector_draw(u32 *memory, const struct draw_state *state, const u32 *texels,
                 const struct surface *surface, s32 top, s32 bottom) {
    __builtin_unreachable();
}

#endif
