/* Entries: the enemies, magic circles and gimmicks that last while the scene does. */
#pragma once

#include "engine/world_man.h"
#include "lib/vu0.h"

enum EntryKind { ENTRY_SLIME, ENTRY_CIRCLE, ENTRY_ITEM_BOX, ENTRY_IDOL, ENTRY_POT, ENTRY_FOOD };
enum { ENTRY_ON = 1 << 0 };

typedef struct ccEntry {
    Vector position;
    s32 kind;
    s32 prize;
    s32 usedFor; /* frames since the figure opened or touched it; 0 before that */
    u8 unused_1c[0xc4];
    u8 flags;
    u8 unused_e1[0x4f];
    s32 floor, room;
    u8 unused_138[0x88];
    struct ccEntry *previous, *next;
} ccEntry;
AT_OFFSET(ccEntry, flags, 0xe0);
AT_OFFSET(ccEntry, floor, 0x130);
AT_OFFSET(ccEntry, next, 0x1c4);

typedef struct {
    s32 count;
    ccEntry *head, *tail;
} ccEntryList;

enum { LIST_ENEMIES, LIST_CIRCLES, LIST_GIMMICKS, LIST_NPCS, ENTRY_LISTS };

typedef struct {
    u8 unused_00[0x10];
    ccEntryList lists[ENTRY_LISTS];
} ccEntryCtrl;

extern ccEntryCtrl *g_entCtrl;

/* A field. The game never leaves its dungeons, so only direct calls come here. */
struct WORLD {
    u32 size;
};

/* The new entry is switched off. */
ccEntry *ccAddEntry(int kind, int floor, int room) SYMBOL("ccAddEntry__Fiii");
void ccDeleteEntry(ccEntry *entry);
void ccDeleteAllEntries(void) SYMBOL("ccDeleteAllEntries__Fv");

/* Despite the name, these return 1 when no enemy or circle is there, or is switched on. */
int ccCheckActiveObjectIn(int floor, int room) SYMBOL("ccCheckActiveObject__Fii");
int ccCheckActiveObject(void) SYMBOL("ccCheckActiveObject__Fv");

/* Each replaces the entries of its own kinds. */
void WORLD_SetFood(WORLD *this) SYMBOL("SetFood__5WORLDFv");
void WORLD_SetMagicCircle(WORLD *this) SYMBOL("SetMagicCircle__5WORLDFv");
void WORLD_SetSpecialObj(WORLD *this) SYMBOL("SetSpecialObj__5WORLDFv");
void DUNGEON_SetItemBox(DUNGEON *this) SYMBOL("SetItemBox__7DUNGEONFv");
void DUNGEON_SetMagicCircle(DUNGEON *this) SYMBOL("SetMagicCircle__7DUNGEONFv");
void DUNGEON_SetIDOL(DUNGEON *this) SYMBOL("SetIDOL__7DUNGEONFv");
void DUNGEON_EntryBreakObject(DUNGEON *this) SYMBOL("EntryBreakObject__7DUNGEONFv");
