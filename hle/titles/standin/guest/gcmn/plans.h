/* Room plans: a character for each tile, north row first. */
#pragma once

#include "lib/vu0.h"

enum { TILE = 150, PLAN_SIZE = 9, PLAN_MIDDLE = PLAN_SIZE / 2, ROOM_REACH = TILE * PLAN_SIZE / 2 };

enum Mark {
    MARK_FLOOR = '.',
    MARK_WATER = '~',
    MARK_SPRING = 'o', /* water that gives off sparks */
    MARK_BRIDGE = '=',
    MARK_PILLAR = 'P',
    MARK_LAMP = 'm',
    MARK_BRAZIER = 's',
    MARK_ALTAR = 'a',
    MARK_CRYSTAL = 'g',
    MARK_ORNAMENT = '0', /* to '4'; lakes only */
    MARK_SLAB = 'w',     /* types 3 and 7 only */
    MARK_OTHER_SLAB = 'W',
    MARK_ITEM_BOX = 'b',
    MARK_CIRCLE = 'c',
    MARK_SLIME = 'e',
    MARK_POT = 'k',
    MARK_IDOL = 'I',
    MARK_WARP = '>',
};

/* The game picks among the first PLAYED_PLANS. The crowded one passes every limit of the set-ups. */
enum { PLAYED_PLANS = 5, PLAN_CROWDED = PLAYED_PLANS, ROOM_PLANS };

extern const char *const room_plans[ROOM_PLANS];
extern const char statue_plan[], event_plan[];

static inline Vector tile_offset(int tile) {
    return (Vector){(tile % PLAN_SIZE - PLAN_MIDDLE) * TILE, (PLAN_MIDDLE - tile / PLAN_SIZE) * TILE, 0, 1};
}

/* Each is a quarter turn to the left of the one before. */
enum Side { SOUTH, EAST, NORTH, WEST, SIDES };

/* Turns a vector by that many quarters to the left. */
static inline Vector turned(Vector v, int quarters) {
    for (int i = 0; i < (quarters & 3); i++) v = (Vector){-v.y, v.x, v.z, v.w};
    return v;
}

static inline Vector towards_side(int side, float distance) {
    return turned((Vector){0, -distance, 0, 0}, side);
}
