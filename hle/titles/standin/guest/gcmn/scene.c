/* Drawing a frame of the game: solid things, then shadows and glows, then the status line and the map. */
#include "draw/draw.h"
#include "draw/figure.h"
#include "draw/packets.h"
#include "gcmn/play.h"

enum { CAMERA_DISTANCE = 1650, CYAN = 0xffc040, VIOLET = 0xff60d0, GOLDEN = 0x50d0ff };
#define CAMERA_PITCH 0.84f

static void draw_lit(enum Model model, const Matrix *world) {
    Lighting lighting;
    light_at(&lighting, &world->row[3]);
    draw_model(model, world, &lighting);
}

static void draw_animations(ccAnm *const *slots, int count) {
    for (int slot = 0; slot < count; slot++) {
        const ccAnm *anm = slots[slot];
        for (int i = 0; anm && i < anm->chunk->partCount; i++) {
            ccObj *object = (ccObj *)anm->entries[i].object;
            ccCoord_SetLWMatrix(object);
            draw_lit(object->model, &object->world);
        }
    }
}

/* From 0 until it is used, to 1 when it has gone. */
static float spent(const ccEntry *entry) {
    return clamp((float)entry->usedFor / VANISH_FRAMES, 0, 1);
}

static void draw_entry(const ccEntry *entry) {
    Vector place = entry_place(entry);
    Matrix world;
    if (entry->kind == ENTRY_ITEM_BOX) {
        stand_at(&world, &place, PI, 1);
        draw_lit(MODEL_CHEST, &world);
        hinge(&world, &world, &AT(0, -34, 47), 1.9f * spent(entry));
        draw_lit(MODEL_CHEST_LID, &world);
    } else if (entry->kind == ENTRY_IDOL) {
        stand_at(&world, &place, 0, 1.4f);
        draw_lit(MODEL_STATUE, &world);
    } else if (entry->kind != ENTRY_CIRCLE) {
        stand_at(&world, &place, PI + 0.7f * sine(frame_count * 0.06f) * (entry->kind == ENTRY_SLIME),
                 1 - spent(entry));
        draw_lit(entry->kind == ENTRY_SLIME ? MODEL_SLIME : MODEL_POT, &world);
    }
}

static void draw_solids(const DUNGEON *dungeon) {
    stage_draw();
    draw_animations(dungeon->doors, COUNT(dungeon->doors));
    draw_animations(dungeon->walls, ROOM_OBJECTS);
    draw_animations(dungeon->anmObjects, ROOM_OBJECTS);
    for (int i = 0; i < ROOM_OBJECTS; i++)
        if (dungeon->clumps[i]) draw_lit(dungeon->clumps[i]->chunk->model, &dungeon->clumps[i]->world);
    EACH_ENTRY_HERE(entry) draw_entry(entry);
    figure_draw();
}

static void draw_circle(const Vector *place, float radius, u32 rgb, float alpha) {
    draw_on_floor(TEXTURE_RUNES, place, radius, frame_count * 0.025f, rgb,
                  alpha * (1.1f + 0.2f * sine(frame_count * 0.15f)));
}

static void draw_entry_glows(const ccEntry *entry) {
    Vector place = entry_place(entry);
    float gone = spent(entry);
    if (entry->kind == ENTRY_CIRCLE) draw_circle(&place, 130 + 120 * gone, VIOLET, 1 - gone);
    else draw_shadow(&place, entry->kind == ENTRY_ITEM_BOX ? 65 : 42 * (1 - gone));
    for (int i = 0; i < 6 && entry->usedFor && gone < 1; i++) {
        Vector spark = AT(place.x + 130 * gone * cosine(i * 1.05f), place.y + 130 * gone * sine(i * 1.05f),
                          50 + 150 * gone);
        draw_glow(&spark, 40, GOLDEN, 2 - 2 * gone);
    }
}

static void draw_lamp_glows(const ROOMLIGHT *lamp) {
    for (int i = 0; i < COUNT(lamp->effects) && lamp->effects[i]; i++) {
        const ccEff *effect = lamp->effects[i];
        int pattern = (lamp->patterns[i] + frame_count / 3) % effect->patternCount;
        float flicker = 1 + 0.08f * sine(pattern * 2.4f);
        draw_glow(&lamp->positions[i], effect->chunk->size * flicker, effect->chunk->rgb, flicker);
    }
}

static void draw_particle(Vector place, float size, u32 rgb) {
    draw_glow(&place, size, rgb, 1.9f * place.w);
}

static void draw_particles(DUNGEON *dungeon) {
    for (int i = 0; i < COUNT(dungeon->sparks) && dungeon->sparks[i]; i++) {
        SPARK *spark = dungeon->sparks[i];
        draw_particle(spark_advance(spark), spark->effect->size + spark->size, spark->effect->rgb);
    }
    for (int i = 0; i < COUNT(dungeon->fireflies) && dungeon->fireflies[i]; i++) {
        FIREFLY *firefly = dungeon->fireflies[i];
        draw_particle(firefly_advance(firefly), firefly->effect->size, firefly->effect->rgb);
    }
    for (int i = 0; i < COUNT(dungeon->leaves) && dungeon->leaves[i]; i++)
        draw_particle(leaf_advance(dungeon->leaves[i]), 20, 0xc0a0ff);
}

static void draw_glows(DUNGEON *dungeon) {
    EACH_ENTRY_HERE(entry) draw_entry_glows(entry);
    if (game->room == WARP_ROOM) draw_circle(&play.centre, 135, CYAN, 1.2f);
    figure_draw_glows();
    for (int i = 0; i < COUNT(dungeon->lights) && dungeon->lights[i]; i++)
        draw_lamp_glows(dungeon->lights[i]);
    for (int i = 0; i < ROOM_OBJECTS && dungeon->anmObjects[i]; i++)
        draw_glow(&dungeon->anmObjects[i]->entries[1].object->pos, 75, CYAN, 0.8f);
    draw_particles(dungeon);
}

static void draw_count(int x, u32 rgb, const char *label, u32 count) {
    char digits[] = {'0' + count / 100 % 10, '0' + count / 10 % 10, '0' + count % 10, 0};
    draw_text(x, 18, 2, 0xe0d0c8, label);
    draw_text(x + 68, 18, 2, rgb, digits + (count < 100) + (count < 10));
}

static void draw_map(void) {
    enum { PITCH = 16, BOX = 10, LEFT = SCREEN_WIDTH - 18 - ROOMS_ACROSS * PITCH, BOTTOM = 52 };
    draw_panel(LEFT - 8, BOTTOM - 2 * PITCH - 8, ROOMS_ACROSS * PITCH + 10, 3 * PITCH + 10, 0x50100808);
    for (int room = 0; room < ROOMS; room++) {
        int x = LEFT + room % ROOMS_ACROSS * PITCH, y = BOTTOM - room / ROOMS_ACROSS * PITCH;
        u32 exits = play.dungeon->exits[game->floor][room], faint = 0x30c0a090;
        u32 color = room == game->room ? 0x80000000 | GOLDEN : room == WARP_ROOM ? 0x80000000 | CYAN : faint;
        draw_panel(x, y, BOX, BOX, color | (play.visited >> room & 1 && color == faint ? 0x40000000 : 0));
        if (exits >> EAST & 1) draw_panel(x + BOX, y + 4, PITCH - BOX, 2, faint);
        if (exits >> SOUTH & 1) draw_panel(x + 4, y + BOX, 2, PITCH - BOX, faint);
    }
}

void scene_draw(void) {
    aim_shared_lights(&play.centre, &figure.position);
    draw_begin(&AT(play.camera.x, play.camera.y, 70), CAMERA_PITCH, CAMERA_DISTANCE);
    if (play.darkness < FADE_FRAMES) {
        draw_solids(play.dungeon);
        draw_glows(play.dungeon);
    }
    draw_fade((float)play.darkness / FADE_FRAMES);
    draw_panel(10, 12, 232, 26, 0x50100808);
    draw_count(18, CYAN, "DEPTH", play.depth);
    draw_count(128, GOLDEN, "GEMS", play.gems);
    draw_map();
}
