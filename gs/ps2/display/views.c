/* Pictures of local memory for tools: a frame buffer, a Z buffer or a texture. */
#include "gs/ps2/display/views.h"

#include "gs/ps2/chip.h"

enum { USUAL_WIDTH = 10 }; /* 640 pixels */

bool view_resize(struct view *view, u32 width, u32 height) {
    view->pixels.count = 0;
    if (!array_reserve(&view->pixels, (size_t)width * height)) return false;
    view->width = width;
    view->height = height;
    view->pixels.count = (size_t)width * height;
    return true;
}

void gs_finish_drawing(struct gs *gs) {
    renderer_finish(gs->renderer);
}

bool gs_view_memory(struct gs *gs, struct view *view) {
    u64 shown =
        gs_peek_privileged(gs, bits(gs_peek_privileged(gs, GS_PMODE), PMODE_EN(0)) ? GS_DISPFB1 : GS_DISPFB2);
    u32 across = bits(shown, DISPFB_FBW), psm = bits(shown, DISPFB_PSM);
    if (across == 0 || across * 64 > GS_COORDINATE_LIMIT) across = USUAL_WIDTH;
    struct gs_buffer buffer = gs_buffer(0, across, psm == PSMCT16 || psm == PSMCT16S ? psm : PSMCT32);
    u32 page_height = 1u << gs_page_height_log2(buffer.layout);
    if (!view_resize(view, across * 64, (GS_PAGE_COUNT + across - 1) / across * page_height)) return false;
    renderer_finish(gs->renderer);
    for (u32 y = 0; y < view->height; y++) {
        /* The picture can be taller than coordinates reach, so each row of pages is a buffer of its own. */
        u32 first_page = y / page_height * across, *row = view->pixels.items + (size_t)y * view->width;
        u32 width = MIN(across, GS_PAGE_COUNT - first_page) * 64;
        buffer.base = (u16)(first_page * GS_PAGE_BLOCKS);
        gs_read_row(gs_words(gs), &buffer, 0, y % page_height, width, row);
        for (u32 x = 0; x < view->width; x++) row[x] = x < width ? gs_frame_colour(buffer.depth, row[x]) : 0;
    }
    return true;
}

bool gs_view_depth(struct gs *gs, struct view *view) {
    struct depth_area area = gs->last_depth;
    if (!area.buffer.depth) {
        struct draw_state state;
        draw_state_decode(&state, gs->registers);
        area = (struct depth_area){state.depth, state.scissor};
    }
    u32 width = CLAMP(area.buffer.pages_wide * 64u, 1, (u32)area.scissor.right);
    if (!view_resize(view, width, (u32)area.scissor.bottom)) return false;
    renderer_finish(gs->renderer);
    for (u32 y = 0; y < view->height; y++)
        gs_read_row(gs_words(gs), &area.buffer, 0, y, width, view->pixels.items + (size_t)y * width);
    return true;
}

unsigned gs_texture_levels(const struct gs *gs) {
    return gs->draw_state.texture.image.level_count;
}

static bool decode_level(struct gs *gs, struct texture texture, unsigned level, struct view *view) {
    struct gs_rect rect = texture_level_rect(&texture.image, level);
    if (!view_resize(view, (u32)rect.right, (u32)rect.bottom)) return false;
    renderer_before_read(gs->renderer, &texture.image.levels[level], rect);
    texture.image.width = (u16)rect.right;
    texture_decode(&texture, gs_words(gs), level, rect, view->pixels.items, view->width);
    return true;
}

/* The GS takes an alpha of 0x80 as opaque. */
static void widen_alpha(const struct texture *texture, struct view *view) {
    ARRAY_EACH(texel, &view->pixels) {
        u32 alpha = texture->has_alpha ? MIN((*texel >> 24) * 2, 255) : 255;
        *texel = (*texel & 0xffffff) | alpha << 24;
    }
}

bool gs_view_texture(struct gs *gs, unsigned level, struct view *view) {
    if (!decode_level(gs, gs->draw_state.texture, level, view)) return false;
    widen_alpha(&gs->draw_state.texture, view);
    return true;
}

bool gs_view_texels(struct gs *gs, struct view *view) {
    struct texture texture = gs->draw_state.texture;
    if (!texture.palette) return gs_view_texture(gs, 0, view);
    u32 indices[PALETTE_SIZE];
    for (u32 i = 0; i < PALETTE_SIZE; i++) indices[i] = i;
    texture.palette = indices;
    return decode_level(gs, texture, 0, view);
}

bool gs_view_palette(struct gs *gs, struct view *view) {
    const struct texture *texture = &gs->draw_state.texture;
    if (!view_resize(view, texture->palette ? 1u << texture->image.levels[0].depth : 0, 1)) return false;
    for (u32 i = 0; i < view->width; i++) view->pixels.items[i] = texture->palette[i];
    widen_alpha(texture, view);
    return true;
}

u64 gs_texture_epoch(const struct gs *gs) {
    return gs->texture_epoch;
}
