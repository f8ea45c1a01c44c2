/* The game's structures, as far as they are documented. The facts are the work of the piney_apples port. */
#pragma once

#include "hle/titles/hack/vectors.h"

/* The base of lights, objects and animations. */
typedef union ccCoord {
    TW_AT(0x00, matrix world);
    TW_AT(0x40, matrix local);
    TW_AT(0x80, tw_address parent);
    TW_AT(0x8d, uint8_t is_dirty);
} ccCoord;

enum light_type { LIGHT_DISTANT = 1, LIGHT_DIRECT, LIGHT_SPOT, LIGHT_OMNI };

typedef union ccLight {
    ccCoord coord;
    TW_AT(0x94, int16_t type);
    TW_AT(0x96, int8_t priority);
    TW_AT(0xa4, tw_address vtable);
} ccLight;

/* A light is at full intensity up to `start` and fades out at `end`. An end of 0 means no limit. */
struct reach {
    tw_float intensity, start, end;
};

typedef union ccDistantLight {
    ccLight light;
    TW_AT(0xb0, tw_float intensity);
    TW_AT(0xc0, vector colour);
    TW_AT(0xd0, vector direction);
} ccDistantLight;

typedef union ccDirectLight {
    ccLight light;
    TW_AT(0xf0, matrix inverse);
    TW_AT(0x130, vector colour);
    TW_AT(0x140, struct reach reach);
    TW_AT(0x14c, tw_float inner_radius);
    TW_AT(0x150, tw_float outer_radius);
    TW_AT(0x154, tw_float outer_radius_squared);
} ccDirectLight;

typedef union ccSpotLight {
    ccLight light;
    TW_AT(0x130, vector colour);
    TW_AT(0x140, struct reach reach);
    TW_AT(0x154, tw_float inner_tangent);
    TW_AT(0x158, tw_float outer_tangent);
} ccSpotLight;

typedef union ccOmniLight {
    ccLight light;
    TW_AT(0xb0, vector colour);
    TW_AT(0xc0, struct reach reach);
    TW_AT(0xcc, tw_float end_squared);
} ccOmniLight;

typedef union ccDrawEnv {
    TW_AT(0x30, vector ambient);
    TW_AT(0x80, uint8_t lights); /* a ccLightGrp, whose layout is not documented */
    TW_AT(0x88, tw_address extra_lights);
} ccDrawEnv;

typedef union ccAnm {
    ccCoord coord;
    TW_AT(0x94, tw_address chunk);
    TW_AT(0x9c, uint16_t step);
} ccAnm;

enum { EFFECT_FOGGED = 1 << 5 };

typedef union ccEff {
    TW_AT(0x30, uint16_t pattern_count);
    TW_AT(0x62, uint16_t flags);
} ccEff;

typedef struct ccSubstSearchResult {
    tw_address matches;
    uint16_t count, capacity;
} ccSubstSearchResult;

typedef struct substitute_match {
    tw_address object;
    uint16_t kind;
} substitute_match;

typedef union ccGame {
    TW_AT(0x14, int32_t area);
    TW_AT(0x18, int32_t previous_area);
    TW_AT(0x20, int32_t town);
    TW_AT(0x24, int32_t field);
    TW_AT(0x28, int32_t dungeon);
    TW_AT(0x38, int32_t previous_town);
    TW_AT(0x3c, int32_t previous_field);
    TW_AT(0x40, int32_t previous_dungeon);
} ccGame;

enum world_mode { MODE_FIELD = 1, MODE_DUNGEON = 2 };
enum { DUNGEONS_IN_AN_AREA = 3 };
/* The values of `palette_set` that swap a dungeon's palettes. */
enum { PALETTE_SET_C1 = 3, PALETTE_SET_C2 = 4 };

typedef union WORLD_MAN {
    TW_AT(0x08, int32_t mode);
    TW_AT(0x0c, int32_t time_of_day);
    TW_AT(0x54, int32_t field_is_filled);
    TW_AT(0x58, int32_t dungeon_is_filled[DUNGEONS_IN_AN_AREA]);
    TW_AT(0x120, int32_t story_area);
    TW_AT(0x124, int32_t is_hand_made);
    TW_AT(0x140, int32_t palette_set);
    TW_AT(0x434, tw_address field);
    TW_AT(0x438, tw_address dungeons[DUNGEONS_IN_AN_AREA]);
} WORLD_MAN;

enum { ENTRY_SWITCHED_ON = 1 };

typedef union ccEntry {
    TW_AT(0xe0, uint8_t flags);
    TW_AT(0x130, int32_t floor);
    TW_AT(0x134, int32_t room);
    TW_AT(0x1c4, tw_address next);
} ccEntry;

typedef struct entry_list {
    int32_t count;
    tw_address head, tail;
} entry_list;

typedef union ccEntryCtrl {
    TW_AT(0x10, entry_list enemies);
    TW_AT(0x1c, entry_list circles);
} ccEntryCtrl;

/* The object that a pointer global points to. */
#define GLOBAL(cpu, type, name) TW_POINTER(type, tw_load32(cpu, tw_address_of(cpu, name)))
/* A pointer argument. */
#define ARGUMENT(cpu, type, index) TW_POINTER(type, tw_argument(cpu, index))
