/* Textures: what the registers describe, and how a coordinate becomes a colour. */
#pragma once

#include "gs/ps2/memory/memory.h"
#include "gs/ps2/registers/registers.h"

enum { TEXTURE_LEVEL_LIMIT = 7, TEXTURE_SIZE_LIMIT = 1024 };
enum { LOG_INDEX_BITS = 7 };

enum texture_function { TFX_MODULATE, TFX_DECAL, TFX_HIGHLIGHT, TFX_HIGHLIGHT2 };
enum mip_mode { MIP_NONE, MIP_NEAREST, MIP_LINEAR };

/* Every wrap mode is a clamp to [low, high], then an AND, then an OR. */
struct texture_wrap {
    s16 low, high, mask, fix;
};

/* All that decides a texture's texels, but for memory and the palette. Compared as bytes. */
struct texture_image {
    struct gs_buffer levels[TEXTURE_LEVEL_LIMIT];
    u64 texa;
    u16 width, height; /* as far as wrapping can reach, which may be beyond TW and TH */
    u16 level_count;
    bool repeats[2]; /* across and down: whether the border is filled in */
};

struct texture {
    struct texture_image image;
    const u32 *palette; /* of an indexed format; drawing threads never follow it */
    struct texture_wrap wrap[2];
    u8 size_log2[2];
    u8 function;
    bool has_alpha;
    bool linear_when_magnified, linear_when_minified;
    u8 mip_mode;
    bool lod_from_q; /* otherwise it is `lod_bias` alone */
    u8 lod_shift;
    s16 lod_bias; /* in sixteenths of a level */
};

/* A decoded texture is rows of RGBA, with each level below the last. A level has a border to its right and
 * below it, so the four texels under a filter are always adjacent. Where the texture repeats, the border
 * holds its first column or row. Where it clamps, the border has no weight, and is never written. */
static inline u32 texture_stride(const struct texture_image *image) {
    return image->width + 1u;
}

/* The index of a level's first texel. */
static inline u32 texture_level_start(const struct texture_image *image, unsigned level) {
    u32 top = 0;
    for (unsigned above = 0; above < level; above++) top += ((image->height - 1u) >> above) + 2;
    return top * texture_stride(image);
}

/* After the last level comes room for one filter's texels, which are never written either. */
static inline u32 texture_spare_start(const struct texture_image *image) {
    return texture_level_start(image, image->level_count);
}

static inline u32 texture_decoded_length(const struct texture_image *image) {
    return texture_spare_start(image) + texture_stride(image) + 2;
}

static inline struct gs_rect texture_level_rect(const struct texture_image *image, unsigned level) {
    return (struct gs_rect){0, 0, ((image->width - 1) >> level) + 1, ((image->height - 1) >> level) + 1};
}

static inline struct texture_wrap texture_wrap_at(struct texture_wrap wrap, unsigned level) {
    return (struct texture_wrap){(s16)(wrap.low >> level), (s16)(wrap.high >> level),
                                 (s16)(wrap.mask >> level), (s16)(wrap.fix >> level)};
}

static inline u32 texel_from_24(u32 pixel, u64 texa) {
    return pixel == 0 && bits(texa, TEXA_AEM) ? 0 : pixel | bits(texa, TEXA_TA0) << 24;
}

static inline u32 texel_from_16(u32 pixel, u64 texa) {
    u32 rgb = gs_widen_16(pixel & 0x7fff);
    return pixel & 0x8000 ? rgb | bits(texa, TEXA_TA1) << 24 : texel_from_24(rgb, texa);
}

/* Where a sampler finds its texels: in `decoded` if that is set, and otherwise in local memory. */
struct texel_source {
    const u32 *decoded;
    const u32 *memory;
    /* Pages that the primitive is drawing over are read from this copy of them. May be NULL. */
    const struct page_set *copied_pages;
    const u32 *copy;
};

/* round(128 log2(1 + i / 128)), with room for a 32-bit load of the last entry. */
extern const u8 texture_log_table[(1 << LOG_INDEX_BITS) + 3];

/* The level of detail in sixteenths, for a Q of `q` (positive, below 2^24) times 2^`exponent`. */
s32 texture_lod(const struct texture *texture, s32 q, s32 exponent);
/* `u` and `v` are in sixteenths of a texel of level 0. */
u32 texture_sample(const struct texture *texture, const struct texel_source *source, s32 u, s32 v, s32 lod);
/* Writes a rectangle of one level as RGBA. `texels` is where the level's (0, 0) goes. */
void texture_decode(const struct texture *texture, const u32 *memory, unsigned level, struct gs_rect rect,
                    u32 *texels, u32 stride);
/* The same into a decoded texture, with any of the border that repeats it. */
void texture_decode_bordered(const struct texture *texture, const u32 *memory, unsigned level,
                             struct gs_rect rect, u32 *decoded);
void texture_add_pages(const struct texture_image *image, struct page_set *pages);
