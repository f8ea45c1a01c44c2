/* DUNGEON: ten floors of fifteen rooms, of which one room at a time is set up. */
#pragma once

#include "engine/anm.h"
#include "engine/world_man.h"
#include "gcmn/particles.h"
#include "gcmn/plans.h"

enum { FLOORS = 10, ROOMS = 15, ROOMS_ACROSS = 5, DUNGEON_TYPES = 10, FIRST_LAKE_TYPE = 8 };
enum { ROOM_OBJECTS = 10, STORY_ROWS = 150, PALETTES = 64, CELL = 750 };
enum { FIRST_ROOM = 6, STATUE_ROOM = 4, WARP_ROOM = 12 };

/* One shape of room. */
typedef struct {
    const char *const *names; /* of its animations, one for each plan */
    u32 exits;                /* a bit for each side with a door, before the room is turned */
    u32 unused_08[2];
} ROOM_INFO;

typedef struct {
    s8 row, pick;
    u8 size;
    u8 quarterTurns;
    const ROOM_INFO *info;
} ROOM_CELL;

typedef struct {
    float red, green, blue, near, far, percent, ambientRed, ambientGreen, ambientBlue;
} FOG_ROW;

typedef struct {
    s32 floor, room, cellX, cellY, type;
    u8 unused_14[0x38];
} STORY_ROW;

typedef struct {
    s32 patterns[2];
    Vector positions[2];
    ccEff *effects[2];
    ccOmniLight *light;
} ROOMLIGHT;
HAS_SIZE(ROOMLIGHT, 0x40);

struct DUNGEON {
    s32 index, floor;
    u8 unused_08[8];
    s32 type, storyArea;
    s32 unused_18;
    s32 CloseStart, doorCount, lockOff, doorAnm, doorsOpen;
    s32 statue, statueFloor, statueRoom;
    s32 unused_3c;
    s32 hacked, lakeStatue, stillOpenDoor;
    s32 unused_4c;
    u32 fogColor;
    SPARK *sparks[60];
    const FOG_ROW *fogTable;
    s32 fogRow;
    const ccClut *palettes[PALETTES], *substitutes[PALETTES];
    ccStream *effectFile;
    u8 unused_350[0x14];
    ccAnm *waters[3];
    ccLight *eventLight;
    ROOMLIGHT *lights[32];
    ccAnm *doors[4];
    s32 unused_404;
    const void *frameCopy;
    u8 unused_40c[0x2ee24];
    ccAnm *rooms[FLOORS][ROOMS];
    float angles[FLOORS][ROOMS];
    Vector centres[FLOORS][ROOMS];
    ROOM_CELL cells[FLOORS][ROOMS];
    u8 exits[FLOORS][ROOMS];
    s8 banned[FLOORS][ROOMS];
    u8 unused_3061c[0x278];
    STORY_ROW story[STORY_ROWS];
    u8 unused_3351c[0xa006c];
    ccClump *clumps[ROOM_OBJECTS];
    ccAnm *walls[ROOM_OBJECTS], *anmObjects[ROOM_OBJECTS];
    u8 unused_d3600[0x280];
    ccClump *blocker;
    ccStream *sceneFile, *eventFile;
    u8 unused_d388c[0x1c];
    FIREFLY *fireflies[5];
    ccAnm *leafAnm;
    LEAF *leaves[20];
};
AT_OFFSET(DUNGEON, fogColor, 0x50);
AT_OFFSET(DUNGEON, waters, 0x364);
AT_OFFSET(DUNGEON, rooms, 0x2f230);
AT_OFFSET(DUNGEON, cells, 0x30040);
AT_OFFSET(DUNGEON, banned, 0x30586);
AT_OFFSET(DUNGEON, story, 0x30894);
AT_OFFSET(DUNGEON, clumps, 0xd3588);
AT_OFFSET(DUNGEON, blocker, 0xd3880);
AT_OFFSET(DUNGEON, fireflies, 0xd38a8);
HAS_SIZE(DUNGEON, 0xd3910);

static inline bool is_lake(const DUNGEON *dungeon) {
    return dungeon->type == FIRST_LAKE_TYPE || dungeon->type == FIRST_LAKE_TYPE + 1;
}

/* Names of chunks, by dungeon type. */
extern const char *const statueRoomNames[DUNGEON_TYPES], *const waterNames[DUNGEON_TYPES];
extern const char *const doorNames[DUNGEON_TYPES], *const anmObjectDummyNames[4], *const anmObjectNames[4];

/* set_room.c, room_lights.c and room_objects.c */
void DUNGEON_SetRoom(DUNGEON *this, int floor, int room) SYMBOL("SetRoom__7DUNGEONFii");
void DUNGEON_SetWater(DUNGEON *this, int floor, int room) SYMBOL("SetWater__7DUNGEONFii");
void DUNGEON_SetLight(DUNGEON *this, int floor, int room) SYMBOL("SetLight__7DUNGEONFii");
void DUNGEON_SetObject(DUNGEON *this, int floor, int room) SYMBOL("SetObject__7DUNGEONFii");
void DUNGEON_SetDoor(DUNGEON *this, int floor, int room) SYMBOL("SetDoor__7DUNGEONFii");
void DUNGEON_SetAnmObject(DUNGEON *this, int floor, int room) SYMBOL("SetAnmObject__7DUNGEONFii");
void DUNGEON_EntryObject(DUNGEON *this, ccCoord *dummy, int floor, int room, const char *name, int slot)
    SYMBOL("EntryObject__7DUNGEONFP5ccObjiiPci");

enum { SEARCH_CAPACITY = 64 };

static inline void start_animation(ccAnm *anm, ccStream *file, const char *name) {
    ccAnm_SetAnm(anm, ccStream_GetChunkAdrsF(file, name, 0), 0);
}

/* Whether the world asks for one of the two other sets of palettes. */
static inline bool other_palettes(void) {
    return worldman->palette == 3 || worldman->palette == 4;
}

/* dungeon.c */
DUNGEON *dungeon_create(int index, int type, u32 *random);
void dungeon_set_type(DUNGEON *this, int type);
const char *dungeon_plan(const DUNGEON *this, int floor, int room);
void dungeon_tile_position(const DUNGEON *this, int floor, int room, int tile, Vector *out);
int room_beyond(int room, int side);
/* The neighbour that the story keeps the player out of, or -1. */
int DUNGEON_GetBanRoom(DUNGEON *this, int floor, int room) SYMBOL("GetBanRoom__7DUNGEONFii");
/* Gives the waters the palette with that suffix. */
void DUNGEON_ChangeClut(DUNGEON *this, const char *suffix) SYMBOL("ChangeClut__7DUNGEONFPc");
void DUNGEON_DeleteRoom(DUNGEON *this, int floor, int room) SYMBOL("DeleteRoom__7DUNGEONFii");
/* Deletes every room, and all that the set-ups made. */
void DUNGEON_ClearRoom(DUNGEON *this) SYMBOL("ClearRoom__7DUNGEONFv");
void dungeon_free_lights(DUNGEON *this);

/* scene_files.c */
enum { ROOM_SHAPES = 5 };
extern ROOM_INFO roomInfo[ROOM_SHAPES];
extern ccStream sceneFile, eventFile, effectFile;
void scene_files_build(void);

/* world.c: makes the scene files, `game`, `worldman`, `g_entCtrl`, a field and three dungeons. */
void world_create(u32 layout_seed);
/* All that a direct call needs, on a machine that has not booted. Returns the first dungeon. */
DUNGEON *SetUpForCalls(u32 layout_seed) SYMBOL("SetUpForCalls__FUi");
