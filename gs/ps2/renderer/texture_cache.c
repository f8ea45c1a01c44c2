/* Keeps textures decoded until the memory under them changes. */
#include "gs/ps2/renderer/texture_cache.h"

#include <stdlib.h>
#include <xxhash.h>

#include "gs/ps2/texture/clut.h"

enum {
    ENTRY_COUNT = 256,
    BYTE_BUDGET = 48 * MIB,
    /* A texture of at most this many tiles is cheaper to decode again than to wait for, and once this many
     * shapes have used it, cheaper to decode whole than to find the tiles of each. */
    SMALL_TILES = 32,
    FREQUENT_USES = 8,
    USES_PER_TILE = 32, /* the same for a larger texture */
    RETIRED = 0,        /* in place of a hash */
};

/* Times come from a clock that ticks whenever a guarded page is written. A tile is a page of a level. */
struct entry {
    struct texture_image image;
    u32 palette[PALETTE_SIZE];
    u32 *texels;
    u64 *tile_decoded_at; /* 0 for never; shares the allocation of `texels` */
    u32 tile_count;
    size_t size;
    u64 whole_at; /* when every tile was last known to be current */
    u64 counted_at;
    u32 uses; /* while the clock stood at `counted_at` */
    batch_number held_until;
};

struct texture_cache {
    struct ram *memory;
    struct draw_queue *queue;
    struct claims *claims;
    u64 clock, page_written_at[GS_PAGE_COUNT];
    u64 bindings; /* so far; dates each entry's last use */
    size_t size;
    struct entry *bound;
    u64 hashes[ENTRY_COUNT], bound_at[ENTRY_COUNT];
    struct entry entries[ENTRY_COUNT];
};

static struct gs_rect level_tiles(const struct texture_image *image, unsigned level) {
    return gs_page_rect(&image->levels[level], texture_level_rect(image, level));
}

static u32 tiles_above(const struct texture_image *image, unsigned level) {
    u32 count = 0;
    for (unsigned above = 0; above < level; above++) {
        struct gs_rect tiles = level_tiles(image, above);
        count += (u32)(tiles.right * tiles.bottom);
    }
    return count;
}

static void set_page_guard(struct ram *memory, u32 page, void (*change)(struct ram *, u32, enum page_guard)) {
    const u32 parts = GS_PAGE_SIZE / RAM_PAGE_SIZE;
    for (u32 part = 0; part < parts; part++) change(memory, page * parts + part, GUARD_CODE);
}

static void pages_written(void *context, struct ram *memory, u32 offset, u32 size) {
    struct texture_cache *cache = context;
    for (u32 page = offset / GS_PAGE_SIZE; page <= (offset + size - 1) / GS_PAGE_SIZE; page++) {
        cache->page_written_at[page] = cache->clock;
        set_page_guard(memory, page, ram_unguard);
    }
    cache->clock++;
}

static void page_guarded(void *context, struct ram *memory, u32 page) {
    claims_forget_cells(((struct texture_cache *)context)->claims);
}

static void evict(struct texture_cache *cache, unsigned index) {
    struct entry *entry = &cache->entries[index];
    draw_queue_wait(cache->queue, entry->held_until);
    free(entry->tile_decoded_at);
    cache->size -= entry->size;
    entry->tile_decoded_at = NULL;
    entry->size = 0;
    cache->hashes[index] = RETIRED;
    cache->bound_at[index] = 0;
}

/* The entry unused for longest; an empty one counts as oldest unless `occupied` is asked for. */
static unsigned oldest_entry(const struct texture_cache *cache, bool occupied) {
    unsigned oldest = 0;
    for (unsigned i = 1; i < ENTRY_COUNT; i++)
        if (cache->bound_at[i] - occupied < cache->bound_at[oldest] - occupied) oldest = i;
    return oldest;
}

static unsigned make_room(struct texture_cache *cache, size_t size) {
    for (unsigned i = 0; i < ENTRY_COUNT; i++)
        if (cache->hashes[i] == RETIRED && cache->bound_at[i] &&
            draw_queue_is_done(cache->queue, cache->entries[i].held_until))
            evict(cache, i);
    while (cache->size + size > BYTE_BUDGET) evict(cache, oldest_entry(cache, true));
    unsigned index = oldest_entry(cache, false);
    evict(cache, index);
    return index;
}

static size_t palette_size(const struct texture *texture) {
    return texture->palette ? sizeof(u32) << texture->image.levels[0].depth : 0;
}

static struct entry *add_entry(struct texture_cache *cache, const struct texture *texture, u64 hash) {
    const struct texture_image *image = &texture->image;
    u32 tile_count = tiles_above(image, image->level_count);
    size_t header_size = tile_count * sizeof(u64);
    size_t size = header_size + texture_decoded_length(image) * sizeof(u32);
    unsigned index = make_room(cache, size);
    u64 *storage = malloc(size);
    if (!storage) return NULL;
    memset(storage, 0, header_size);
    struct entry *entry = &cache->entries[index];
    *entry = (struct entry){.image = *image,
                            .texels = (u32 *)(storage + tile_count),
                            .tile_decoded_at = storage,
                            .tile_count = tile_count,
                            .size = size};
    if (texture->palette) memcpy(entry->palette, texture->palette, palette_size(texture));
    cache->hashes[index] = hash;
    cache->size += size;
    return entry;
}

static bool holds(const struct entry *entry, const struct texture *texture) {
    return memcmp(&entry->image, &texture->image, sizeof entry->image) == 0 &&
           (!texture->palette || memcmp(entry->palette, texture->palette, palette_size(texture)) == 0);
}

static struct entry *bind(struct texture_cache *cache, const struct texture *texture) {
    u64 hash = (XXH3_64bits(&texture->image, sizeof texture->image) ^
                XXH3_64bits(texture->palette, palette_size(texture))) |
               1;
    struct entry *entry = NULL;
    for (unsigned i = 0; i < ENTRY_COUNT && !entry; i++)
        if (cache->hashes[i] == hash && holds(&cache->entries[i], texture)) entry = &cache->entries[i];
    if (!entry) entry = add_entry(cache, texture, hash);
    if (entry) cache->bound_at[entry - cache->entries] = ++cache->bindings;
    return cache->bound = entry;
}

/* False, and nothing is decoded, if queued shapes need the old texels and a new entry would be quicker. */
static bool refresh_tile(struct texture_cache *cache, const struct texture *texture, unsigned level,
                         s32 column, s32 row, u64 *decoded_at) {
    struct entry *entry = cache->bound;
    const struct gs_buffer *buffer = &texture->image.levels[level];
    u32 first = gs_page_number(buffer, column, row) % GS_PAGE_COUNT;
    u32 last = (first + (buffer->base % GS_PAGE_BLOCKS != 0)) % GS_PAGE_COUNT;
    if (*decoded_at > MAX(cache->page_written_at[first], cache->page_written_at[last])) return true;

    draw_queue_wait(cache->queue, MAX(cache->claims->pages[first].batch, cache->claims->pages[last].batch));
    if (*decoded_at && !draw_queue_is_done(cache->queue, entry->held_until)) {
        if (entry->tile_count <= SMALL_TILES) return false;
        draw_queue_wait(cache->queue, entry->held_until);
    }
    unsigned width = gs_page_width_log2(buffer->layout), height = gs_page_height_log2(buffer->layout);
    struct gs_rect tile = {column << width, row << height, (column + 1) << width, (row + 1) << height};
    texture_decode_bordered(texture, (const u32 *)(void *)cache->memory->bytes, level,
                            gs_rect_intersect(tile, texture_level_rect(&texture->image, level)),
                            entry->texels);
    set_page_guard(cache->memory, first, ram_guard);
    set_page_guard(cache->memory, last, ram_guard);
    *decoded_at = cache->clock;
    return true;
}

static bool refresh_tiles(struct texture_cache *cache, const struct texture *texture, unsigned level,
                          struct gs_rect tiles) {
    u64 *decoded_at = cache->bound->tile_decoded_at + tiles_above(&texture->image, level);
    s32 across = level_tiles(&texture->image, level).right;
    for (s32 row = tiles.top; row < tiles.bottom; row++)
        for (s32 column = tiles.left; column < tiles.right; column++)
            if (!refresh_tile(cache, texture, level, column, row, &decoded_at[row * across + column]))
                return false;
    return true;
}

static bool refresh(struct texture_cache *cache, const struct shape *shape, const struct draw_state *state) {
    const struct texture *texture = &state->texture;
    struct entry *entry = cache->bound;
    entry->uses = entry->counted_at == cache->clock ? entry->uses + 1 : 0;
    entry->counted_at = cache->clock;
    u32 frequent = entry->tile_count > SMALL_TILES ? USES_PER_TILE * entry->tile_count : FREQUENT_USES;
    if (texture->image.level_count == 1 && entry->uses < frequent)
        return refresh_tiles(cache, texture, 0,
                             gs_page_rect(&texture->image.levels[0], shape_texel_bounds(shape, state)));

    for (unsigned level = 0; level < texture->image.level_count; level++)
        if (!refresh_tiles(cache, texture, level, level_tiles(&texture->image, level))) return false;
    entry->whole_at = cache->clock;
    return true;
}

const u32 *texture_cache_prepare(struct texture_cache *cache, const struct shape *shape,
                                 const struct draw_state *state) {
    while (cache->bound || bind(cache, &state->texture)) {
        if (cache->bound->whole_at == cache->clock || refresh(cache, shape, state))
            return cache->bound->texels;
        cache->hashes[cache->bound - cache->entries] = RETIRED;
        cache->bound = NULL;
    }
    return NULL;
}

void texture_cache_unbind(struct texture_cache *cache) {
    cache->bound = NULL;
}

void texture_cache_hold(struct texture_cache *cache) {
    cache->bound->held_until = draw_queue_open_batch(cache->queue);
}

struct texture_cache *texture_cache_create(struct claims *claims) {
    struct texture_cache *cache = calloc(1, sizeof *cache);
    if (!cache) return NULL;
    cache->memory = claims->memory;
    cache->queue = claims->queue;
    cache->claims = claims;
    cache->clock = 1;
    cache->memory->owner =
        (struct ram_owner){.context = cache, .drop_code = pages_written, .page_guarded = page_guarded};
    return cache;
}

void texture_cache_destroy(struct texture_cache *cache) {
    if (!cache) return;
    for (unsigned i = 0; i < ENTRY_COUNT; i++)
        if (cache->bound_at[i]) free(cache->entries[i].tile_decoded_at);
    cache->memory->owner = (struct ram_owner){0};
    free(cache);
}
