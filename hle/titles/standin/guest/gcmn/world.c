/* Making the world, for play or for direct calls. */
#include "engine/draw_env.h"
#include "engine/heap.h"
#include "gcmn/dungeon.h"
#include "gcmn/entry.h"
#include "lib/libc.h"

#define NEW_CLEARED(type) ((type *)memset(NEW(type), 0, sizeof(type)))

void world_create(u32 layout_seed) {
    scene_files_build();
    game = NEW_CLEARED(ccGame);
    g_entCtrl = NEW_CLEARED(ccEntryCtrl);
    worldman = NEW_CLEARED(WORLD_MAN);
    worldman->mode = MODE_DUNGEON;
    worldman->world = NEW(WORLD);
    worldman->world->size = 40 * CELL;
    for (int i = 0; i < DUNGEONS; i++) worldman->dungeons[i] = dungeon_create(i, i, &layout_seed);
}

DUNGEON *SetUpForCalls(u32 layout_seed) {
    engine_reset();
    world_create(layout_seed);
    return worldman->dungeons[0];
}
