/* The gcmn overlay's game: walk the rooms, clear each to open its doors, and find the way down. */
#pragma once

#include "gcmn/dungeon.h"
#include "gcmn/entry.h"
#include "system/services.h"

void play_start(void) SYMBOL("ccStartPlay__Fv");
void play_frame(Pad pad) SYMBOL("ccPlayFrame__F3Pad");

typedef struct {
    DUNGEON *dungeon;
    Vector centre; /* of the room */
    Vector camera;
    u32 depth, gems;
    u32 visited; /* a bit for each room of this floor */
    s32 darkness;
    s32 steps_built;
    s32 leaving; /* by a side, by the warp, or STAYING */
    bool piloted;
} Play;

enum { BY_WARP = SIDES, STAYING = -1, FADE_FRAMES = 6, VANISH_FRAMES = 14 };

extern Play play;

static inline u32 room_exits(void) {
    return play.dungeon->exits[game->floor][game->room];
}

/* Runs the body for each entry in the current room. The body may delete it. */
#define EACH_ENTRY_HERE(entry) \
    for (int list_ = 0; list_ < ENTRY_LISTS; list_++) \
        for (ccEntry *entry = g_entCtrl->lists[list_].head, *next_; entry && (next_ = entry->next, true); \
             entry = next_) \
            if (entry->room == game->room)

/* Where an entry is now: slimes hop around their homes. */
Vector entry_place(const ccEntry *entry);

/* walk.c: moves the figure, by a direction of length 1 at most. */
void figure_walk(float east, float north);
/* Where the game would steer by itself. */
Vector autopilot_direction(void);

/* stage.c: the current room's floor, walls and water, with its lights baked in. Building takes a step in
 * each of several frames, so that none comes near to overrunning. */
enum { STAGE_STEPS = 3 };
void stage_build(int step);
void stage_draw(void);
/* The plan's mark under a point given from the room's centre; 0 outside. */
char stage_mark_at(float x, float y);

/* scene.c */
void scene_draw(void);
