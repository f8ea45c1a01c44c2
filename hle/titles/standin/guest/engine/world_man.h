/* Where the game is, and the manager of its fields and dungeons. */
#pragma once

#include "lib/types.h"

typedef struct DUNGEON DUNGEON;
typedef struct WORLD WORLD;

typedef struct {
    u8 unused_00[0x14];
    s32 area, previousArea, server, town, field, dungeon, floor, room;
    s32 unused_34;
    s32 previousTown, previousField, previousDungeon;
} ccGame;
AT_OFFSET(ccGame, previousDungeon, 0x40);

enum { MODE_FIELD = 1, MODE_DUNGEON = 2 };
enum { TIME_NIGHT = 2 };
enum { DUNGEONS = 3 };

typedef struct {
    u8 unused_00[8];
    s32 mode;
    s32 time;
    u8 unused_10[0x44];
    s32 entryFlag[1 + DUNGEONS]; /* the field's, then each dungeon's */
    u8 unused_64[0xbc];
    s32 area;
    s32 handMadeMap;
    u8 unused_128[0x18];
    s32 palette;
    u8 unused_144[0x2f0];
    WORLD *world;
    DUNGEON *dungeons[DUNGEONS];
} WORLD_MAN;
AT_OFFSET(WORLD_MAN, entryFlag, 0x54);
AT_OFFSET(WORLD_MAN, area, 0x120);
AT_OFFSET(WORLD_MAN, palette, 0x140);
AT_OFFSET(WORLD_MAN, world, 0x434);

extern ccGame *game;
extern WORLD_MAN *worldman;
extern s32 volumeNum;
extern u32 seed, randcnt;

u32 fieldrand(u32 limit) SYMBOL("fieldrand__FUi");

/* Whether the area, town, field or dungeon differs from the previous scene's. */
int ccGame_CheckSceneReplace(ccGame *this) SYMBOL("CheckSceneReplace__6ccGameFv");

int WORLD_MAN_GetTime(WORLD_MAN *this) SYMBOL("GetTime__9WORLD_MANFv");
/* Calls into the gcmn overlay, which must be resident. */
void WORLD_MAN_EntryGimmick(WORLD_MAN *this) SYMBOL("EntryGimmick__9WORLD_MANFv");
