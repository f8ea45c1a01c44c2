/* The room's fixed scenery. It is built from the room's plan and from what SetRoom made, in coordinates that
 * start at the room's centre and are already turned. */
#include "draw/draw.h"
#include "engine/draw_env.h"
#include "gcmn/play.h"

enum { WALL_HEIGHT = 300, NEAR_WALL_HEIGHT = 36, WALL_THICKNESS = 70, POOL_DEPTH = 45, HALF_TILE = TILE / 2 };
enum { NEUTRAL = 0x808080, METAL = 0x405060, MOST_SOURCES = 48 };
enum { FLOORS_MESH, WALLS_MESH, BRIDGES_MESH, LAMPS_MESH, SOLID_MESHES };

/* Something that brightens the scenery near it, or with a negative colour shades it. */
typedef struct {
    Vector position, color;
    float reach_squared;
} Source;

static char marks[PLAN_SIZE][PLAN_SIZE]; /* south row first */
static Source sources[MOST_SOURCES];
static int source_count;
static Mesh solids[SOLID_MESHES], water;

char stage_mark_at(float x, float y) {
    if (__builtin_fabsf(x) >= ROOM_REACH || __builtin_fabsf(y) >= ROOM_REACH) return 0;
    return marks[(s32)(y + ROOM_REACH) / TILE][(s32)(x + ROOM_REACH) / TILE];
}

static bool is_wet(char mark) {
    return mark == MARK_WATER || mark == MARK_SPRING;
}

static void turn_plan(const char *plan, int quarters) {
    for (int tile = 0; plan[tile]; tile++) {
        Vector at = turned(tile_offset(tile), quarters);
        marks[(s32)(at.y + ROOM_REACH) / TILE][(s32)(at.x + ROOM_REACH) / TILE] = plan[tile];
    }
}

static Vector from_centre(const Vector *position) {
    return AT(position->x - play.centre.x, position->y - play.centre.y, position->z);
}

static void add_source(Vector position, u32 rgb, float strength, float reach) {
    if (source_count == MOST_SOURCES) return;
    Source *source = &sources[source_count++];
    source->position = position;
    ccSetColor(&source->color, rgb, 1);
    sceVu0ScaleVector(&source->color, &source->color, strength);
    source->reach_squared = reach * reach;
}

static void gather_sources(const DUNGEON *dungeon) {
    source_count = 0;
    add_source(AT(0, -100, 500), dungeon->eventLight ? 0xffe8d8 : 0xc0b0a8, dungeon->eventLight ? 1.0f : 0.8f,
               1150);
    for (int i = 0; i < COUNT(dungeon->lights) && dungeon->lights[i]; i++) {
        const ROOMLIGHT *lamp = dungeon->lights[i];
        float strength = (dungeon->type & 1) ? 0.6f : 1.15f;
        add_source(from_centre(&lamp->positions[0]), lamp->effects[0]->chunk->rgb, strength,
                   400 + lamp->positions[0].z / 2);
    }
    for (int i = 0; i < ROOM_OBJECTS; i++) {
        const ccClump *clump = dungeon->clumps[i];
        Vector at = from_centre(dungeon->anmObjects[i] ? &dungeon->anmObjects[i]->pos
                                : clump                ? &clump->pos
                                                       : &play.centre);
        if (dungeon->anmObjects[i]) add_source(AT(at.x, at.y, 120), 0xffb030, 0.9f, 330);
        else if (clump && clump->chunk->model == MODEL_MUSHROOMS)
            add_source(AT(at.x, at.y, 90), 0xff50e0, 1.1f, 380);
    }
    for (int tile = 0; tile < PLAN_SIZE * PLAN_SIZE; tile++) {
        Vector at = tile_offset(tile);
        if (stage_mark_at(at.x, at.y) == MARK_PILLAR) add_source(AT(at.x, at.y, 10), 0xffffff, -1.2f, 170);
    }
}

/* Corners, the tops of walls and the way out are darker. */
static float openness(const Vector *at) {
    float x = __builtin_fabsf(at->x), y = __builtin_fabsf(at->y), past_wall = (x > y ? x : y) - ROOM_REACH;
    float in_corner =
        at->z < 20 ? clamp(0.65f - past_wall / 250, 0.65f, 1) : clamp(1.5f - at->z / 330, 0.5f, 1);
    return in_corner * clamp(1 - past_wall / (2 * TILE), 0, 1);
}

static u32 channel(u32 rgb, int shift, float brightness) {
    return (s32)clamp((u8)(rgb >> shift) * brightness, 0, 255) << shift;
}

static u32 bake(const Vector *at, const Vector *normal, u32 rgb) {
    float red = cc3d->ambient.x, green = cc3d->ambient.y, blue = cc3d->ambient.z;
    for (const Source *source = sources; source < sources + source_count; source++) {
        float x = source->position.x - at->x, y = source->position.y - at->y, z = source->position.z - at->z;
        float squared = sum_of_squares(x, y) + z * z + 1;
        if (squared >= source->reach_squared) continue;
        float facing = (x * normal->x + y * normal->y + z * normal->z) / fpu_sqrt(squared);
        float near = 1 - squared / source->reach_squared;
        float share = near * near * clamp(0.45f + 0.55f * facing, 0, 1);
        red += source->color.x * share;
        green += source->color.y * share;
        blue += source->color.z * share;
    }
    float open = openness(at);
    return channel(rgb, 0, red * open) | channel(rgb, 8, green * open) | channel(rgb, 16, blue * open);
}

static void add_tile(const Vector *at, int pieces, u32 rgb) {
    mesh_grid(AT(at->x - HALF_TILE, at->y - HALF_TILE, at->z), AT(TILE, 0, 0), AT(0, TILE, 0), pieces, pieces,
              rgb);
}

static void each_tile(void (*build)(const Vector *at, char mark)) {
    for (int tile = 0; tile < PLAN_SIZE * PLAN_SIZE; tile++) {
        Vector at = tile_offset(tile);
        build(&at, stage_mark_at(at.x, at.y));
    }
}

static void add_floor(const Vector *at, char mark) {
    u32 wear = (u32)(s32)(at->x * 7 + at->y * 13) * 0x9e3779b1 >> 28;
    if (!is_wet(mark) && mark != MARK_BRIDGE)
        add_tile(at, 2, NEUTRAL - (is_lake(play.dungeon) ? 0 : wear) * 0x010101);
}

static void add_bridge(const Vector *at, char mark) {
    if (mark == MARK_BRIDGE) add_tile(at, 1, NEUTRAL);
}

static void add_water(const Vector *at, char mark) {
    if (is_wet(mark)) add_tile(at, 1, NEUTRAL);
}

/* An upright face `distance` from `at` towards `side`, looking back at it. */
static void add_face(const Vector *at, int side, float distance, float bottom, float top, int pieces) {
    Vector corner = turned(AT(HALF_TILE, -distance, 0), side);
    mesh_grid(AT(at->x + corner.x, at->y + corner.y, bottom), turned(AT(-TILE, 0, 0), side),
              AT(0, 0, top - bottom), pieces, pieces, NEUTRAL);
}

/* Pillars, and the sides of pools. */
static void add_masonry(const Vector *at, char mark) {
    if (mark == MARK_PILLAR)
        LATHE(*at, 8, 0xa0a0a0, {68, 0}, {64, 26}, {46, 36}, {44, 130}, {42, 230}, {62, 250}, {62, 268},
              {62, 268}, {0, 268});
    for (int side = EAST; side < SIDES && is_wet(mark); side++) {
        Vector next = towards_side(side, TILE);
        if (!is_wet(stage_mark_at(at->x + next.x, at->y + next.y)))
            add_face(at, side, HALF_TILE, -POOL_DEPTH, 0, 1);
    }
}

/* The southern wall is low, to see over. */
static void add_wall(int side) {
    float height = side == SOUTH ? NEAR_WALL_HEIGHT : WALL_HEIGHT;
    for (int i = -PLAN_MIDDLE; i <= PLAN_MIDDLE; i++) {
        if (i == 0 && room_exits() >> side & 1) continue;
        Vector at = turned(AT(i * TILE, 0, 0), side);
        if (side != SOUTH) add_face(&at, side, ROOM_REACH, 0, height, 2);
        mesh_grid(turned(AT(i * TILE - HALF_TILE, -ROOM_REACH - WALL_THICKNESS, height), side),
                  turned(AT(TILE, 0, 0), side), turned(AT(0, WALL_THICKNESS, 0), side), 1, 1, 0x909090);
    }
}

static void add_passage(int side) {
    for (int step = 0; step < 2 && room_exits() >> side & 1; step++) {
        Vector at = towards_side(side, ROOM_REACH + HALF_TILE + step * TILE);
        add_tile(&at, 1, NEUTRAL);
    }
}

/* A post under the light, and from it an arm to a bowl under the glow. */
static void add_lamp(const ROOMLIGHT *lamp) {
    Vector foot = from_centre(&lamp->light->local.row[3]), bowl = from_centre(&lamp->positions[0]);
    s16 top = bowl.z - 45;
    LATHE(foot, 5, METAL, {30, 0}, {9, 22}, {7, top});
    LATHE(AT(bowl.x, bowl.y, top), 6, METAL, {7, -4}, {30, 16}, {34, 30});
    LATHE(AT(bowl.x, bowl.y, top), 6, 0xa0e0ff, {31, 26}, {12, 44}, {0, 70});
    Vector arm = AT(bowl.x - foot.x, bowl.y - foot.y, 0);
    if (sum_of_squares(arm.x, arm.y) > 100)
        mesh_grid(AT(foot.x, foot.y, top - 12), arm, AT(8, 8, 10), 1, 1, METAL);
}

static void build_floor(void) {
    const DUNGEON *dungeon = play.dungeon;
    turn_plan(dungeon->rooms[game->floor][game->room]->chunk->plan,
              dungeon->cells[game->floor][game->room].quarterTurns);
    gather_sources(dungeon);

    mesh_begin(&solids[FLOORS_MESH], is_lake(dungeon) ? TEXTURE_MOSS : TEXTURE_FLAGSTONES, 1100, bake);
    each_tile(add_floor);
    for (int side = 0; side < SIDES; side++) add_passage(side);
    mesh_end();
}

static void build_walls(void) {
    mesh_begin(&solids[WALLS_MESH], TEXTURE_BRICKS, 1500, bake);
    each_tile(add_masonry);
    for (int side = 0; side < SIDES; side++) add_wall(side);
    mesh_end();
}

static void build_fittings(void) {
    const DUNGEON *dungeon = play.dungeon;
    mesh_begin(&solids[BRIDGES_MESH], TEXTURE_PLANKS, 200, bake);
    each_tile(add_bridge);
    mesh_end();

    mesh_begin(&solids[LAMPS_MESH], TEXTURE_PLAIN, COUNT(dungeon->lights) * 90, bake);
    for (int i = 0; i < COUNT(dungeon->lights) && dungeon->lights[i]; i++) add_lamp(dungeon->lights[i]);
    mesh_end();

    mesh_begin(&water, TEXTURE_RIPPLES, 4 * PLAN_SIZE * PLAN_SIZE, bake);
    each_tile(add_water);
    mesh_end();
}

void stage_build(int step) {
    static void (*const steps[STAGE_STEPS])(void) = {build_floor, build_walls, build_fittings};
    steps[step]();
}

/* The colour of the palette that an animation's first object has. */
static Vector tint_of(const ccAnm *anm, float scale) {
    Vector tint;
    ccSetColor(&tint, ((const ccObj *)anm->entries[0].object)->clut->rgb, 1);
    return (Vector){tint.x * scale, tint.y * scale, tint.z * scale, 1};
}

void stage_draw(void) {
    const DUNGEON *dungeon = play.dungeon;
    Matrix world;
    stand_at(&world, &play.centre, 0, 1);
    Vector tint = tint_of(dungeon->rooms[game->floor][game->room], 1 + 0.025f * sine(frame_count * 0.31f));
    for (int i = 0; i < SOLID_MESHES; i++) draw_tinted(&solids[i], &world, BLEND_NONE, &tint, 0, 0);
    if (!dungeon->waters[0]) return;

    /* One of the three waters is enough to look at. */
    tint = tint_of(dungeon->waters[0], 1.75f);
    draw_tinted(&water, &dungeon->waters[0]->local, BLEND_NONE, &tint, frame_count % 512 / 512.0f,
                0.08f * sine(frame_count * 0.04f));
}
