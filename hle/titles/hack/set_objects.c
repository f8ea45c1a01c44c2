/* DUNGEON::SetObject and DUNGEON::SetAnmObject: statues, flowers, walls and moving scenery. */
#include "hle/titles/hack/room.h"

enum { WALLED_STYLE = 3 };

static void make_lake_objects(const struct room *room) {
    static const struct {
        const char *pattern, *clump; /* no clump means one of `any_clump` */
    } places[] = {{"OBJ_0ps0*", "CMP_o_statue_l2_"},
                  {"OBJ_0ps1*", "CMP_o_statue_l3_"},
                  {"OBJ_0ps2*", "CMP_o_flower_l2_"},
                  {"OBJ_0ps3*", "CMP_o_flower_l3_"},
                  {"OBJ_0ps4*", NULL}};
    static const char *const any_clump[] = {"CMP_o_statue_l0_", "CMP_o_statue_l1_", "CMP_o_flower_l0_",
                                            "CMP_o_flower_l1_"};
    tw_cpu *cpu = room->cpu;
    DUNGEON *dungeon = room->dungeon;
    /* The original looks in the current floor's room, whichever floor it was asked for. */
    ccAnm *searched = TW_FOLLOW(cpu, ccAnm, dungeon->rooms[TW_GET(cpu, dungeon->current_floor)][room->index]);
    int made = 0;
    for (size_t place = 0; place < sizeof places / sizeof *places; place++) {
        int count = search_in(room, searched, tw_stack_string(cpu, places[place].pattern));
        for (int i = 0; i < count; i++) {
            const char *clump = places[place].clump ? places[place].clump : any_clump[draw_below(cpu, 4) % 4];
            TW_CALL(cpu, "DUNGEON::EntryObject", dungeon, dummy_found(room, i), room->floor, room->index,
                    tw_stack_string(cpu, clump), made);
            made++;
        }
    }
}

static void make_walls(const struct room *room, const char *pattern, const char *name, int *made) {
    tw_cpu *cpu = room->cpu;
    tw_address *walls = room->dungeon->walls;
    int count = search(room, pattern);
    for (int i = 0; i < count && *made < ROOM_OBJECTS; i++) {
        ccAnm *wall = make_animation(room, &walls[(*made)++], tw_stack_string(cpu, name));
        step_animation(cpu, wall);
        /* The original's bug, kept: in the second search, the wall in slot i is not the one just made. */
        place_at_dummy(room, TW_FOLLOW(cpu, ccCoord, walls[i]), dummy_found(room, i));
        enable_hits(cpu, wall);
    }
}

static void make_objects(tw_cpu *cpu, void *user) {
    struct room room = room_asked(cpu);
    if (is_lake(&room)) {
        begin_searches(&room);
        make_lake_objects(&room);
        end_searches(&room);
    } else if (room_style(&room) == WALLED_STYLE) {
        int made = 0;
        destroy_slots(cpu, room.dungeon->walls, ROOM_OBJECTS, ANIMATION_DESTRUCTOR);
        begin_searches(&room);
        make_walls(&room, "OBJ_0paw0*", "ANM_sd5aw0_a", &made);
        make_walls(&room, "OBJ_0paw1*", "ANM_sd5aw1_a", &made);
        end_searches(&room);
    }
}

static void make_animated_objects(tw_cpu *cpu, void *user) {
    struct room room = room_asked(cpu);
    tw_address *objects = room.dungeon->animated_objects;
    if (room.type >= DUNGEON_STYLES) return;
    destroy_slots(cpu, objects, ROOM_OBJECTS, ANIMATION_DESTRUCTOR);
    begin_searches(&room);
    int count = search_in(&room, room_animation(&room), name_from_table(&room, "anmObjectDummyNames"));
    for (int i = 0; i < count && i < ROOM_OBJECTS; i++) {
        ccAnm *object = make_animation(&room, &objects[i], name_from_table(&room, "anmObjectNames"));
        step_animation(cpu, object);
        place_at_dummy(&room, &object->coord, dummy_found(&room, i));
        enable_hits(cpu, object);
    }
    end_searches(&room);
}

const tw_replacement set_object = ROOM_REPLACEMENT("SetObject", make_objects);
const tw_replacement set_anm_object = ROOM_REPLACEMENT("SetAnmObject", make_animated_objects);
