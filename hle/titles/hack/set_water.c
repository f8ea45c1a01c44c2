/* DUNGEON::SetWater: three layers of water, and the sparks over magma. */
#include <stdio.h>

#include "hle/titles/hack/room.h"

enum { DUPLICATE_MODEL = 0x2000, DUPLICATE_TEXTURE = 0x0008, SPARK_HEIGHT = -100 };

static void make_layer(const struct room *room, int layer, ccCoord *dummy) {
    tw_cpu *cpu = room->cpu;
    char name[32];
    snprintf(name, sizeof name, "ANM_sd%daf0_a", style_digit(room));
    ccAnm *water = make_animation(room, &room->dungeon->waters[layer], tw_stack_string(cpu, name));
    TW_CALL(cpu, "ccAnm::SetFogSw", water, 0);
    move_to_room(room, &water->coord, &dummy->local);
    step_animation(cpu, water);
    tw_address surface = TW_CALL(cpu, "ccAnm::GetSubstAdrsF", water, tw_stack_string(cpu, "OBJ_f_8s40_"), 0);
    TW_CALL(cpu, "ccObj::Duplicate", surface,
            layer == 0 ? DUPLICATE_MODEL | DUPLICATE_TEXTURE : DUPLICATE_MODEL);
    if (layer == 0)
        tw_store32(cpu, surface + fact(cpu, "object_texture"), TW_GET(cpu, room->dungeon->water_texture));
}

static void make_sparks(const struct room *room) {
    tw_cpu *cpu = room->cpu;
    DUNGEON *dungeon = room->dungeon;
    int count = search(room, "OBJ_o_magma*");
    for (int i = 0; i < count && i < SPARKS; i++) {
        vector position = dummy_position(cpu, dummy_found(room, i));
        position.z = tw_float_from_int(SPARK_HEIGHT);
        delete_slot(cpu, &dungeon->sparks[i]);
        TW_SET(cpu, dungeon->sparks[i],
               TW_CALL(cpu, "SPARK::SPARK", allocate(cpu, "SPARK"), TW_GET(cpu, dungeon->effects_file),
                       stack_vector(cpu, position)));
    }
}

static void make_water(tw_cpu *cpu, void *user) {
    struct room room = room_asked(cpu);
    destroy_slots(cpu, room.dungeon->waters, WATERS, ANIMATION_DESTRUCTOR);
    begin_searches(&room);
    if (search(&room, "OBJ_0paf0_")) {
        for (int layer = 0; layer < WATERS; layer++) make_layer(&room, layer, dummy_found(&room, 0));
        make_sparks(&room);
        int32_t set = TW_GET(cpu, GLOBAL(cpu, WORLD_MAN, "worldman")->palette_set);
        if (set == PALETTE_SET_C1 || set == PALETTE_SET_C2)
            TW_CALL(cpu, "DUNGEON::ChangeClut", room.dungeon,
                    tw_stack_string(cpu, set == PALETTE_SET_C1 ? "c1" : "c2"));
    }
    end_searches(&room);
}

const tw_replacement set_water = ROOM_REPLACEMENT("SetWater", make_water);
