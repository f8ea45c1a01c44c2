/* A row is painted in two passes: its texels are fetched one by one through the texture cache, and the
 * rest is done on aligned groups of eight pixels, which therefore never cross the edge of VRAM. */
#include "gs/ps1/brush.h"

typedef brush_lanes lanes;

enum { CHANNEL_MAX = 31, FRACTION_MASK = (1 << GPU_FRACTION_BITS) - 1 };

static const lanes lane_numbers = {0, 1, 2, 3, 4, 5, 6, 7};
static const lanes dither_rows[4] = {
    {-4, 0, -3, 1, -4, 0, -3, 1},
    {2, -2, 3, -1, 2, -2, 3, -1},
    {-3, 1, -4, 0, -3, 1, -4, 0},
    {3, -1, 2, -2, 3, -1, 2, -2},
};

#define EACH_CHANNEL(c) _Pragma("GCC unroll 3") for (int c = 0; c < 3; c++)

ALWAYS_INLINE lanes splat(s32 value) {
    return (lanes){0} + (s16)value;
}

ALWAYS_INLINE lanes load_group(const u16 *pixels) {
    lanes group;
    memcpy(&group, pixels, sizeof group);
    return group;
}

ALWAYS_INLINE lanes choose(lanes mask, lanes where_set, lanes elsewhere) {
    return (where_set & mask) | (elsewhere & ~mask);
}

ALWAYS_INLINE lanes saturate(lanes channel) {
    return ((channel > CHANNEL_MAX) | (channel & (channel > 0))) & CHANNEL_MAX;
}

ALWAYS_INLINE lanes channel_of(lanes pixels, int channel) {
    return (pixels >> (5 * channel)) & CHANNEL_MAX;
}

void gpu_flush_texture_cache(struct gpu *gpu) {
    memset(gpu->caches.tags, 0, sizeof gpu->caches.tags);
}

/* The cache covers 64 by 64 texels of 4 bits, 32 by 64 of 8 bits, or 32 by 32 of 15 bits. */
ALWAYS_INLINE u32 cache_line_of(enum gpu_depth depth, u32 x, u32 y) {
    u32 across = depth == GPU_15_BIT ? 8 : 4;
    return y % (GPU_CACHE_LINES / across) * across + x / GPU_CACHE_LINE_HALVES % across;
}

ALWAYS_INLINE void fetch_texels(struct brush *brush, enum gpu_depth depth, u16 *restrict texels, s32 count,
                                const u32 *at) {
    struct gpu_caches *caches = &brush->gpu->caches;
    const u16 *vram = gpu_row(brush->gpu, 0);
    const unsigned per_half_shift = GPU_15_BIT - depth, texel_bits = 4 << depth;
    const u32 u_step = brush->steps[GPU_U], v_step = brush->steps[GPU_V];
    const u32 u_kept = brush->u_kept, u_set = brush->u_set, v_kept = brush->v_kept;
    const u32 page_x = brush->page_x, first_y = brush->page_y | brush->v_set;
    u32 misses = 0, fine_u = at[GPU_U], fine_v = at[GPU_V];

    for (s32 i = 0; i < count; i++, fine_u += u_step, fine_v += v_step) {
        u32 u = (fine_u >> GPU_FRACTION_BITS & u_kept) | u_set;
        u32 x = (page_x + (u >> per_half_shift)) % GPU_VRAM_WIDTH;
        u32 y = (fine_v >> GPU_FRACTION_BITS & v_kept) | first_y;
        u32 address = y * GPU_VRAM_WIDTH + (x & -GPU_CACHE_LINE_HALVES), line = cache_line_of(depth, x, y);
        if (UNLIKELY(caches->tags[line] != address + 1)) {
            caches->tags[line] = address + 1;
            memcpy(caches->lines[line], vram + address, sizeof caches->lines[line]);
            misses++;
        }
        u32 half = caches->lines[line][x % GPU_CACHE_LINE_HALVES];
        texels[i] =
            depth == GPU_15_BIT ? (u16)half : caches->palette[bits(half, u * texel_bits % 16, texel_bits)];
    }
    brush->cost += misses * GPU_COST_CACHE_MISS;
}

ALWAYS_INLINE lanes blend_pixels(enum gpu_blend blend, lanes back, lanes front) {
    lanes blended = {0};
    EACH_CHANNEL(c) {
        lanes b = channel_of(back, c), f = channel_of(front, c);
        lanes sum = blend == GPU_AVERAGE    ? (b + f) >> 1
                    : blend == GPU_ADD      ? b + f
                    : blend == GPU_SUBTRACT ? b - f
                                            : b + (f >> 2);
        blended |= saturate(sum) << (5 * c);
    }
    return blended;
}

/* The 8-bit values of one channel in the group whose first lane has `first`. */
ALWAYS_INLINE lanes shade(const struct brush_ramp *ramp, u32 first) {
    lanes carry = (ramp->fraction + splat(first & FRACTION_MASK)) >> GPU_FRACTION_BITS;
    return (ramp->whole + splat((u8)(first >> GPU_FRACTION_BITS)) + carry) & UINT8_MAX;
}

ALWAYS_INLINE lanes colour_pixels(const lanes colour[3], bool textured, lanes texels, lanes dither) {
    lanes pixels = {0};
    EACH_CHANNEL(c) {
        lanes level = textured ? (channel_of(texels, c) * colour[c]) >> 4 : colour[c];
        pixels |= saturate((level + dither) >> 3) << (5 * c);
    }
    return pixels;
}

ALWAYS_INLINE void store_group(struct brush *brush, u16 *group, lanes front, lanes drawn, bool textured,
                               lanes texels) {
    lanes back = load_group(group);
    if (brush->blend != GPU_OPAQUE) {
        lanes blended = blend_pixels(brush->blend, back, front);
        front = textured ? choose(texels < 0, blended, front) : blended;
    }
    if (textured) front |= texels & INT16_MIN;
    drawn &= (back & brush->check_mask) == 0;
    lanes result = choose(drawn, front | brush->set_mask, back);
    memcpy(group, &result, sizeof result);

    size_t probed_lane = ((uintptr_t)brush->probe - (uintptr_t)group) / sizeof(u16);
    if (UNLIKELY(probed_lane < BRUSH_LANES) && drawn[probed_lane]) brush->gpu->wrote_probe = true;
}

ALWAYS_INLINE void paint_row(struct brush *brush, enum gpu_depth depth, bool shaded, s32 y, s32 left,
                             s32 right, const u32 *at) {
    const bool textured = depth != GPU_UNTEXTURED;
    const s32 lead = left % BRUSH_LANES, start = left - lead;
    u16 texel_row[GPU_VRAM_WIDTH + BRUSH_LANES];
    lanes colour[3];
    if (textured) {
        memset(texel_row, 0, sizeof(lanes));
        memset(texel_row + right - start, 0, sizeof(lanes));
        fetch_texels(brush, depth, texel_row + lead, right - left, at);
    }
    const lanes dither = brush->dithered ? dither_rows[y & 3] : splat(0);
    EACH_CHANNEL(c) colour[c] = splat((u8)(at[c] >> GPU_FRACTION_BITS));

    u16 *row = gpu_row(brush->gpu, y);
    for (s32 x = start; x < right; x += BRUSH_LANES) {
        /* Texel 0 is transparent, and pads the ends of a textured row. */
        lanes texels = textured ? load_group(texel_row + x - start) : splat(0);
        lanes drawn =
            textured ? texels != 0 : (lane_numbers >= splat(left - x)) & (lane_numbers < splat(right - x));
        if (shaded)
            EACH_CHANNEL(c) colour[c] = shade(&brush->ramps[c], at[c] + brush->steps[c] * (u32)(x - left));
        lanes front =
            !textured || brush->modulated ? colour_pixels(colour, textured, texels, dither) : texels;
        store_group(brush, row + x, front, drawn, textured, texels);
    }
    brush->cost += GPU_COST_SPAN + (u32)(right - left) * brush->pixel_cost;
}

#define DEFINE_PAINTERS(name, depth) \
    static void paint_flat_##name(struct brush *brush, s32 y, s32 left, s32 right, const u32 *at) { \
        paint_row(brush, depth, false, y, left, right, at); \
    } \
    static void paint_shaded_##name(struct brush *brush, s32 y, s32 left, s32 right, const u32 *at) { \
        paint_row(brush, depth, true, y, left, right, at); \
    }
DEFINE_PAINTERS(4_bit, GPU_4_BIT)
DEFINE_PAINTERS(8_bit, GPU_8_BIT)
DEFINE_PAINTERS(15_bit, GPU_15_BIT)
DEFINE_PAINTERS(colour, GPU_UNTEXTURED)

/* Measured: the palette is read again only when its place changes or more of it is needed. */
static u32 load_palette(struct gpu *gpu, enum gpu_depth depth, u16 place) {
    struct gpu_caches *caches = &gpu->caches;
    u16 count = depth == GPU_4_BIT ? 16 : GPU_PALETTE_SIZE;
    if (depth == GPU_15_BIT || (caches->palette_place == place && caches->palette_count >= count)) return 0;

    const u16 *row = gpu_row(gpu, place >> 6);
    u32 x = bits(place, 0, 6) * 16, before_wrap = MIN(count, GPU_VRAM_WIDTH - x);
    memcpy(caches->palette, row + x, before_wrap * sizeof(u16));
    memcpy(caches->palette + before_wrap, row, (count - before_wrap) * sizeof(u16));
    caches->palette_place = place;
    caches->palette_count = count;
    return count * GPU_COST_PALETTE_ENTRY;
}

static void set_texture(struct brush *brush, enum gpu_depth depth, u16 palette_place) {
    const struct gpu_environment *environment = &brush->gpu->environment;
    u32 u_replaced = bits(environment->window, 0, 5) * 8, v_replaced = bits(environment->window, 5, 5) * 8;
    brush->page_x = bits(environment->mode, 0, 4) * 64;
    brush->page_y = bits(environment->mode, 4, 1) * 256;
    brush->u_kept = (u8)~u_replaced;
    brush->v_kept = (u8)~v_replaced;
    brush->u_set = (u8)(bits(environment->window, 10, 5) * 8 & u_replaced);
    brush->v_set = (u8)(bits(environment->window, 15, 5) * 8 & v_replaced);
    brush->cost += load_palette(brush->gpu, depth, palette_place);
}

static struct brush_ramp ramp_of(u32 step) {
    lanes fractions = lane_numbers * splat(step & FRACTION_MASK);
    lanes wholes = lane_numbers * splat((u8)(step >> GPU_FRACTION_BITS));
    return (struct brush_ramp){wholes + (fractions >> GPU_FRACTION_BITS), fractions & FRACTION_MASK};
}

void brush_init(struct brush *brush, struct gpu *gpu, u8 command, u16 palette_place, bool may_dither,
                const u32 steps[GPU_ATTRIBUTE_COUNT]) {
    static void (*const painters[][2])(struct brush *, s32, s32, s32, const u32 *) = {
        [GPU_4_BIT] = {paint_flat_4_bit, paint_shaded_4_bit},
        [GPU_8_BIT] = {paint_flat_8_bit, paint_shaded_8_bit},
        [GPU_15_BIT] = {paint_flat_15_bit, paint_shaded_15_bit},
        [GPU_UNTEXTURED] = {paint_flat_colour, paint_shaded_colour},
    };
    const struct gpu_environment *environment = &gpu->environment;
    bool textured = command & GPU_TEXTURED, shaded = steps[GPU_RED] || steps[GPU_GREEN] || steps[GPU_BLUE];
    bool reads_back = command & GPU_BLENDED || environment->mask & GPU_CHECK_MASK;
    enum gpu_depth depth = textured ? gpu_texture_depth(gpu) : GPU_UNTEXTURED;

    brush->gpu = gpu;
    brush->paint = painters[depth][shaded];
    brush->cost = 0;
    brush->pixel_cost = reads_back && !textured ? GPU_COST_READ_BACK_PIXEL : GPU_COST_PLAIN_PIXEL;
    brush->blend = command & GPU_BLENDED ? bits(environment->mode, 5, 2) : GPU_OPAQUE;
    brush->dithered = may_dither && environment->mode & GPU_DITHER;
    brush->modulated = !(command & GPU_RAW_TEXTURE);
    brush->set_mask = environment->mask & GPU_SET_MASK ? INT16_MIN : 0;
    brush->check_mask = environment->mask & GPU_CHECK_MASK ? INT16_MIN : 0;
    brush->probe = gpu_probed_pixel(gpu);
    memcpy(brush->steps, steps, sizeof brush->steps);
    if (shaded)
        EACH_CHANNEL(c) brush->ramps[c] = ramp_of(steps[c]);
    if (textured) set_texture(brush, depth, palette_place);
}
