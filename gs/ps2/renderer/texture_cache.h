/* Textures decoded to RGBA, a page at a time as shapes need them. Queued shapes sample these copies, so
 * an upload never has to wait for them. To local memory the cache is what a CPU's decoded code is to RAM:
 * it guards the pages that it has read, and hears of any write to them. */
#pragma once

#include "gs/ps2/renderer/claims.h"

struct texture_cache;

/* `claims`, with its memory and its queue, outlives the cache. */
struct texture_cache *texture_cache_create(struct claims *claims);
void texture_cache_destroy(struct texture_cache *cache);

/* The next shape's texture or palette may not be the last one's. */
void texture_cache_unbind(struct texture_cache *cache);
/* The shape's texture, current wherever the shape can sample it. NULL when memory runs out. */
const u32 *texture_cache_prepare(struct texture_cache *cache, const struct shape *shape,
                                 const struct draw_state *state);
/* Keeps the texels last prepared as they are until the open batch has been drawn. */
void texture_cache_hold(struct texture_cache *cache);
