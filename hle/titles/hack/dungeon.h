/* DUNGEON, as Infection lays it out. From Mutation on, most of its arrays are allocated apart. */
#pragma once

#include "hle/titles/hack/engine.h"

enum {
    FLOORS = 10,
    ROOMS = 15,
    STORY_ROWS = 150,
    PALETTES = 64,
    SPARKS = 60,
    WATERS = 3,
    ROOM_LIGHTS = 32,
    DOORS = 4,
    ROOM_OBJECTS = 10, /* clumps, walls and animated objects alike */
    FIREFLIES = 5,
    LEAVES = 20,
};

/* Types 4 to 7 look like types 0 to 3. */
enum { DUNGEON_STYLES = 4, FIRST_LAKE_TYPE = 8, DUNGEON_TYPES = 10 };

typedef struct room_plan {
    int8_t row, pick;
    uint8_t size;
    tw_address rows; /* of ROOM_INFO */
} room_plan;

typedef struct ROOM_INFO {
    tw_address names;
    uint32_t undocumented[3];
} ROOM_INFO;

typedef struct story_row {
    int32_t floor, room, cell_x, cell_y, type;
    uint32_t undocumented[14];
} story_row;

typedef struct fog_row {
    tw_float colour[3], near, far, percent, ambient[3];
} fog_row;

typedef union ROOMLIGHT {
    TW_AT(0x00, uint32_t patterns[2]);
    TW_AT(0x10, vector positions[2]);
    TW_AT(0x30, tw_address effects[2]);
    TW_AT(0x38, tw_address light);
    TW_AT(0x3c, uint32_t undocumented);
} ROOMLIGHT;

typedef union DUNGEON {
    TW_AT(0x04, int32_t current_floor);
    TW_AT(0x10, int32_t type);
    TW_AT(0x1c, int32_t close_start);
    TW_AT(0x20, int32_t doorway_count);
    TW_AT(0x24, int32_t lock_off);
    TW_AT(0x28, int32_t door_animation);
    TW_AT(0x2c, int32_t doors_are_open);
    TW_AT(0x30, int32_t has_statue);
    TW_AT(0x34, int32_t statue_floor);
    TW_AT(0x38, int32_t statue_room);
    TW_AT(0x40, int32_t hacked);
    TW_AT(0x44, int32_t has_lake_statue);
    TW_AT(0x48, int32_t still_open_door);
    TW_AT(0x50, uint32_t fog_colour);
    TW_AT(0x54, tw_address sparks[SPARKS]);
    TW_AT(0x144, tw_address fog_table);
    TW_AT(0x148, int32_t fog_row);
    TW_AT(0x14c, tw_address palettes[PALETTES]);
    TW_AT(0x24c, tw_address substitute_palettes[PALETTES]);
    TW_AT(0x34c, tw_address effects_file);
    TW_AT(0x364, tw_address waters[WATERS]);
    TW_AT(0x370, tw_address event_light);
    TW_AT(0x374, tw_address lights[ROOM_LIGHTS]);
    TW_AT(0x3f4, tw_address doors[DOORS]);
    TW_AT(0x408, tw_address water_texture);
    TW_AT(0x2f230, tw_address rooms[FLOORS][ROOMS]);
    TW_AT(0x2f488, tw_float angles[FLOORS][ROOMS]);
    TW_AT(0x2f6e0, vector centres[FLOORS][ROOMS]);
    TW_AT(0x30040, room_plan plans[FLOORS][ROOMS]);
    TW_AT(0x30894, story_row story[STORY_ROWS]);
    TW_AT(0xd3588, tw_address clumps[ROOM_OBJECTS]);
    TW_AT(0xd35b0, tw_address walls[ROOM_OBJECTS]);
    TW_AT(0xd35d8, tw_address animated_objects[ROOM_OBJECTS]);
    TW_AT(0xd3880, tw_address blocker);
    TW_AT(0xd3884, tw_address scene_file);
    TW_AT(0xd3888, tw_address event_file);
    TW_AT(0xd38a8, tw_address fireflies[FIREFLIES]);
    TW_AT(0xd38bc, tw_address leaf_animation);
    TW_AT(0xd38c0, tw_address leaves[LEAVES]);
} DUNGEON;

_Static_assert(sizeof(DUNGEON) == 0xd3910 && sizeof(story_row) == 0x4c && sizeof(ROOMLIGHT) == 0x40,
               "the documented sizes");
