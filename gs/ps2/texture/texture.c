/* Texture sampling: level of detail, wrapping and filters. */
#include "gs/ps2/texture/texture.h"

const u8 texture_log_table[] = {
    0,   1,   3,   4,   6,   7,   8,   10,  11,  13,  14,  15,  17,  18,  19,  20,  22,  23,  24,
    26,  27,  28,  29,  31,  32,  33,  34,  35,  37,  38,  39,  40,  41,  42,  44,  45,  46,  47,
    48,  49,  50,  51,  52,  53,  55,  56,  57,  58,  59,  60,  61,  62,  63,  64,  65,  66,  67,
    68,  69,  70,  71,  72,  73,  74,  75,  76,  77,  78,  79,  80,  81,  81,  82,  83,  84,  85,
    86,  87,  88,  89,  90,  91,  91,  92,  93,  94,  95,  96,  97,  97,  98,  99,  100, 101, 102,
    103, 103, 104, 105, 106, 107, 107, 108, 109, 110, 111, 111, 112, 113, 114, 115, 115, 116, 117,
    118, 118, 119, 120, 121, 121, 122, 123, 124, 124, 125, 126, 127, 127};

/* Measured: the logarithm comes from the top bits of Q's mantissa, and has 4 + L fractional bits. */
s32 texture_lod(const struct texture *texture, s32 q, s32 exponent) {
    if (!texture->lod_from_q) return texture->lod_bias;
    int top_bit = 31 - __builtin_clz((u32)q);
    u32 index = bits((u64)q << LOG_INDEX_BITS, (unsigned)top_bit, LOG_INDEX_BITS);
    s32 logarithm = (exponent + top_bit) * (1 << LOG_INDEX_BITS) + texture_log_table[index];
    return texture->lod_bias - ((logarithm * (1 << texture->lod_shift) + 4) >> 3);
}

static u32 texel_colour(const struct texture *texture, u32 pixel) {
    switch (texture->image.levels[0].depth) {
    case 32: return pixel;
    case 24: return texel_from_24(pixel, texture->image.texa);
    case 16: return texel_from_16(pixel, texture->image.texa);
    default: return texture->palette[pixel];
    }
}

static u32 wrap_coordinate(struct texture_wrap wrap, s32 coordinate) {
    return (u32)((CLAMP(coordinate, wrap.low, wrap.high) & wrap.mask) | wrap.fix);
}

static u32 fetch_from_memory(const struct texture *texture, const struct texel_source *source, unsigned level,
                             u32 x, u32 y) {
    const struct gs_buffer *buffer = &texture->image.levels[level];
    struct gs_place place = gs_locate(buffer, x, y);
    bool copied = source->copied_pages && page_set_has(source->copied_pages, place.word / GS_PAGE_WORDS);
    return texel_colour(texture, gs_load(copied ? source->copy : source->memory, buffer, place));
}

ALWAYS_INLINE u32 fetch(const struct texture *texture, const struct texel_source *source, unsigned level,
                        u32 x, u32 y) {
    const struct texture_image *image = &texture->image;
    if (LIKELY(source->decoded))
        return source->decoded[texture_level_start(image, level) + y * texture_stride(image) + x];
    return fetch_from_memory(texture, source, level, x, y);
}

/* `weight` is `to`'s share, in sixteenths. Two channels are mixed at once, each with a spare byte above it.
 */
static u32 mix(u32 from, u32 to, u32 weight) {
    const u32 even_bytes = 0x00ff00ff;
    u32 red_blue = ((from & even_bytes) * (16 - weight) + (to & even_bytes) * weight) / 16;
    u32 green_alpha = ((from >> 8 & even_bytes) * (16 - weight) + (to >> 8 & even_bytes) * weight) / 16;
    return (red_blue & even_bytes) | (green_alpha & even_bytes) << 8;
}

/* Measured: a coordinate saturates to 16 bits, after the filter's half-texel step. */
static s32 level_coordinate(s32 coordinate, unsigned level, bool linear) {
    s32 shifted = (coordinate >> level) - (linear ? 8 : 0);
    return CLAMP(shifted, INT16_MIN, INT16_MAX);
}

static u32 sample_level(const struct texture *texture, const struct texel_source *source, s32 u, s32 v,
                        unsigned level, bool linear) {
    u = level_coordinate(u, level, linear);
    v = level_coordinate(v, level, linear);
    struct texture_wrap across = texture_wrap_at(texture->wrap[0], level),
                        down = texture_wrap_at(texture->wrap[1], level);
    u32 left = wrap_coordinate(across, u >> 4), top = wrap_coordinate(down, v >> 4);
    if (!linear) return fetch(texture, source, level, left, top);

    u32 right = wrap_coordinate(across, (u >> 4) + 1), bottom = wrap_coordinate(down, (v >> 4) + 1);
    u32 upper =
        mix(fetch(texture, source, level, left, top), fetch(texture, source, level, right, top), u & 15);
    u32 lower = mix(fetch(texture, source, level, left, bottom), fetch(texture, source, level, right, bottom),
                    u & 15);
    return mix(upper, lower, v & 15);
}

u32 texture_sample(const struct texture *texture, const struct texel_source *source, s32 u, s32 v, s32 lod) {
    bool linear = lod > 0 ? texture->linear_when_minified : texture->linear_when_magnified;
    u32 depth = (u32)CLAMP(lod, 0, 16 * ((s32)texture->image.level_count - 1));
    if (texture->mip_mode != MIP_LINEAR) return sample_level(texture, source, u, v, (depth + 8) / 16, linear);
    u32 nearer = sample_level(texture, source, u, v, depth / 16, linear);
    if (depth % 16 == 0) return nearer;
    return mix(nearer, sample_level(texture, source, u, v, depth / 16 + 1, linear), depth % 16);
}

void texture_decode(const struct texture *texture, const u32 *memory, unsigned level, struct gs_rect rect,
                    u32 *texels, u32 stride) {
    const struct gs_buffer *buffer = &texture->image.levels[level];
    const u32 *palette = texture->palette;
    u32 count = (u32)(rect.right - rect.left);
    for (s32 y = rect.top; y < rect.bottom; y++) {
        u32 *row = texels + (u32)y * stride + rect.left;
        gs_read_row(memory, buffer, (u32)rect.left, (u32)y, count, row);
        if (gs_is_indexed(buffer))
            for (u32 i = 0; i < count; i++) row[i] = palette[row[i]];
        else if (buffer->depth != 32)
            for (u32 i = 0; i < count; i++) row[i] = texel_colour(texture, row[i]);
    }
}

void texture_decode_bordered(const struct texture *texture, const u32 *memory, unsigned level,
                             struct gs_rect rect, u32 *decoded) {
    struct gs_rect whole = texture_level_rect(&texture->image, level);
    s32 stride = (s32)texture_stride(&texture->image);
    u32 *texels = decoded + texture_level_start(&texture->image, level);
    u32 *lower_border = texels + whole.bottom * stride;
    texture_decode(texture, memory, level, rect, texels, (u32)stride);
    bool fills_right = rect.left == 0 && texture->image.repeats[0];
    if (fills_right)
        for (s32 y = rect.top; y < rect.bottom; y++) texels[y * stride + whole.right] = texels[y * stride];
    if (rect.top > 0 || !texture->image.repeats[1]) return;
    memcpy(lower_border + rect.left, texels + rect.left, (size_t)(rect.right - rect.left) * sizeof *texels);
    if (fills_right) lower_border[whole.right] = texels[0];
}

void texture_add_pages(const struct texture_image *image, struct page_set *pages) {
    for (unsigned level = 0; level < image->level_count; level++)
        page_set_add(pages, &image->levels[level], texture_level_rect(image, level));
}
