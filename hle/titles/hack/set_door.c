/* DUNGEON::SetDoor: the doors, open if the room is clear, and the block before a banned neighbour. */
#include <stdio.h>

#include "hle/titles/hack/room.h"

static void make_door(const struct room *room, int index) {
    tw_cpu *cpu = room->cpu;
    char name[32];
    snprintf(name, sizeof name, "ANM_sd%dae0_a", style_digit(room));
    ccAnm *door = make_animation(room, &room->dungeon->doors[index], tw_stack_string(cpu, name));
    place_at_dummy(room, &door->coord, dummy_found(room, index));
    int steps = 1;
    if ((uint8_t)TW_CALL(cpu, "ccCheckActiveObject__Fii", room->floor, room->index)) {
        TW_SET(cpu, room->dungeon->doors_are_open, 1);
        steps = tw_load16(cpu, TW_GET(cpu, door->chunk) + fact(cpu, "chunk_frame_count"));
    }
    while (steps--) step_animation(cpu, door);
    enable_hits(cpu, door);
}

/* NULL if there is no doorway. */
static ccCoord *doorway_nearest(const struct room *room, int doorway_count, int32_t neighbour) {
    tw_cpu *cpu = room->cpu;
    vector centre = TW_GET(cpu, room->dungeon->centres[room->floor][neighbour]);
    ccCoord *nearest = NULL;
    tw_float least = ZERO;
    for (int i = 0; i < doorway_count; i++) {
        vector away = subtract_vectors(cpu, dummy_position(cpu, dummy_found(room, i)), centre);
        tw_float square = sum_of_squares(cpu, away.x, away.y);
        if (nearest && !is_above(least, square)) continue;
        nearest = dummy_found(room, i);
        least = square;
    }
    return nearest;
}

static void block_banned_neighbour(const struct room *room, int doorway_count) {
    tw_cpu *cpu = room->cpu;
    DUNGEON *dungeon = room->dungeon;
    if (!TW_GET(cpu, GLOBAL(cpu, ccGame, "game")->field)) return;
    int32_t banned = (int32_t)TW_CALL(cpu, "DUNGEON::GetBanRoom", dungeon, room->floor, room->index);
    ccCoord *doorway = banned >= 0 ? doorway_nearest(room, doorway_count, banned) : NULL;
    if (!doorway) return;
    ccCoord *blocker = TW_POINTER(ccCoord, TW_CALL(cpu, "ccClump::ccClump", allocate(cpu, "ccClump")));
    TW_SET(cpu, dungeon->blocker, TW_ADDRESS(blocker));
    TW_CALL(cpu, "ccClump::Init", blocker,
            find_chunk(cpu, TW_GET(cpu, dungeon->scene_file), tw_stack_string(cpu, "CMP_o_block_m0_")));
    place_at_dummy(room, blocker, doorway);
    TW_CALL(cpu, "ccClump::HitEnable", blocker, 1);
    TW_CALL(cpu, "ccClump::SetHitMatrix", blocker);
}

static void make_doors(tw_cpu *cpu, void *user) {
    struct room room = room_asked(cpu);
    DUNGEON *dungeon = room.dungeon;
    TW_SET(cpu, dungeon->lock_off, 0);
    TW_SET(cpu, dungeon->door_animation, 0);
    TW_SET(cpu, dungeon->doors_are_open, 0);
    destroy_slots(cpu, dungeon->doors, DOORS, ANIMATION_DESTRUCTOR);
    begin_searches(&room);
    int count = search(&room, "OBJ_0pae0_*");
    TW_SET(cpu, dungeon->doorway_count, count);
    for (int i = 0; i < count && i < DOORS; i++) make_door(&room, i);
    destroy_slots(cpu, &dungeon->blocker, 1, "ccClump::~ccClump");
    block_banned_neighbour(&room, count);
    end_searches(&room);
}

const tw_replacement set_door = ROOM_REPLACEMENT("SetDoor", make_doors);
