/* DUNGEON::SetRoom: makes a room's model, and has the five set-ups furnish it. */
#include "hle/titles/hack/room.h"

enum { FIRST_STORY_TYPE = 16, TURNED_EVENT = 26, AUTUMN_EVENT = 32, CELL_SIZE = 750, CELL_ORIGIN = 4 };
enum { NIGHT = 2, FULLY_HACKED = 3 };

static const tw_float pi = {0x40490fdb};

/* The first that fits counts. An area of 0 fits any. */
static const struct event_scene {
    int32_t type, area;
    const char *animation, *light;
} event_scenes[] = {
    {25, 23, "ANM_se1_3_1a", "LGT_se1_3lig1"},
    {25, 0, "ANM_se1_4_1a", "LGT_se1_3lig1"},
    {26, 0, "ANM_se1_7sh2a", NULL},
    {28, 0, "ANM_se1_4_1a", "LGT_se1_3lig1"},
    {29, 0, "ANM_se2_2_1a", "LGT_se2_2lig1"},
    {30, 0, "ANM_se3_1_1a", "LGT_se3_1lig1"},
    {31, 0, "ANM_se3_3_1a", "LGT_se3_3lig1"},
    {32, 0, "ANM_se4_2_1a", "LGT_se4_2lig1"},
    {33, 0, "ANM_se4_6_1a", "LGT_se4_6lig1"},
    {35, 0, "ANM_se3_5_2a", NULL},
};

static story_row *find_story_row(const struct room *room, int32_t least_type) {
    for (story_row *row = room->dungeon->story; row < room->dungeon->story + STORY_ROWS; row++)
        if (TW_GET(room->cpu, row->floor) == room->floor && TW_GET(room->cpu, row->room) == room->index &&
            TW_GET(room->cpu, row->type) >= least_type)
            return row;
    return NULL;
}

static const struct event_scene *find_event_scene(const struct room *room) {
    story_row *row = find_story_row(room, FIRST_STORY_TYPE);
    if (!row) return NULL;
    int32_t type = TW_GET(room->cpu, row->type),
            area = TW_GET(room->cpu, GLOBAL(room->cpu, WORLD_MAN, "worldman")->story_area);
    for (size_t i = 0; i < sizeof event_scenes / sizeof *event_scenes; i++)
        if (event_scenes[i].type == type && (!event_scenes[i].area || event_scenes[i].area == area))
            return &event_scenes[i];
    return NULL;
}

static bool is_statue_room(const struct room *room) {
    tw_cpu *cpu = room->cpu;
    DUNGEON *dungeon = room->dungeon;
    return (TW_GET(cpu, dungeon->has_statue) == 1 || TW_GET(cpu, dungeon->has_lake_statue) == 1) &&
           TW_GET(cpu, dungeon->statue_floor) == room->floor &&
           TW_GET(cpu, dungeon->statue_room) == room->index;
}

static void set_fog_and_ambient(const struct room *room) {
    tw_cpu *cpu = room->cpu;
    ccDrawEnv *scene = GLOBAL(cpu, ccDrawEnv, "cc3d");
    fog_row fog =
        TW_GET(cpu, TW_FOLLOW(cpu, fog_row, room->dungeon->fog_table)[TW_GET(cpu, room->dungeon->fog_row)]);
    TW_CALL(cpu, "ccDrawEnv::SetFog", scene, fog.near, fog.far, ZERO, fog.percent,
            TW_GET(cpu, room->dungeon->fog_colour));
    tw_float full = tw_float_from_int(255);
    vector ambient = {tw_fdiv(cpu, fog.ambient[0], full), tw_fdiv(cpu, fog.ambient[1], full),
                      tw_fdiv(cpu, fog.ambient[2], full)};
    TW_CALL(cpu, "ccDrawEnv::SetAmbient", scene, stack_vector(cpu, ambient));
}

static bool has_other_palettes(const struct room *room) {
    WORLD_MAN *world = GLOBAL(room->cpu, WORLD_MAN, "worldman");
    int32_t time = TW_GET(room->cpu, world->time_of_day), set = TW_GET(room->cpu, world->palette_set);
    return is_lake(room) ? time >= 1 && time <= 3
                         : room->type < DUNGEON_STYLES && (set == PALETTE_SET_C1 || set == PALETTE_SET_C2);
}

static void start_plain_room(const struct room *room, ccAnm *animation) {
    tw_cpu *cpu = room->cpu;
    DUNGEON *dungeon = room->dungeon;
    room_plan plan = TW_GET(cpu, dungeon->plans[room->floor][room->index]);
    tw_address *names = TW_FOLLOW(cpu, tw_address, TW_POINTER(ROOM_INFO, plan.rows)[plan.row].names);
    set_fog_and_ambient(room);
    start_animation(cpu, animation, TW_GET(cpu, dungeon->scene_file), TW_GET(cpu, names[plan.pick]));
    if (!has_other_palettes(room)) return;
    for (int i = 0; i < PALETTES && TW_GET(cpu, dungeon->palettes[i]); i++)
        TW_CALL(cpu, "ccAnm::ChangeClut", animation, TW_GET(cpu, dungeon->substitute_palettes[i]),
                TW_GET(cpu, dungeon->palettes[i]));
}

static tw_float cell_position(int32_t cell) {
    return tw_float_from_int((int32_t)(CELL_SIZE * ((uint32_t)cell + CELL_ORIGIN)));
}

static void light_event_room(const struct room *room, ccAnm *animation, const char *name) {
    tw_cpu *cpu = room->cpu;
    story_row row = TW_GET(cpu, *find_story_row(room, INT32_MIN));
    tw_address light = TW_CALL(cpu, "ccAnm::GetSubstAdrsF", animation, tw_stack_string(cpu, name), 0);
    TW_SET(cpu, room->dungeon->event_light, light);
    /* The retail game passes stale stack for the rotation. It is 0 when the room is entered by a door. */
    TW_CALL(cpu, "ccCoord::SetMatrix_PosRotZYX", light,
            stack_vector(cpu, (vector){cell_position(row.cell_x), cell_position(row.cell_y), ZERO, ONE}),
            stack_vector(cpu, (vector){ZERO}));
    tw_address ambient = stack_vector(cpu, (vector){ZERO});
    TW_CALL(cpu, "ccAnm::GetAmbient", animation, ambient);
    TW_CALL(cpu, "ccLightGrp::AddGrp", scene_lights(cpu), light);
    TW_CALL(cpu, "ccDrawEnv::SetAmbient", GLOBAL(cpu, ccDrawEnv, "cc3d"), ambient);
}

static void scatter_leaves(const struct room *room) {
    tw_cpu *cpu = room->cpu;
    DUNGEON *dungeon = room->dungeon;
    destroy_slots(cpu, &dungeon->leaf_animation, 1, ANIMATION_DESTRUCTOR);
    ccAnm *animation = new_animation(cpu);
    start_animation(cpu, animation, TW_GET(cpu, dungeon->event_file), tw_stack_string(cpu, "ANM_se4_2lea"));
    TW_SET(cpu, dungeon->leaf_animation, TW_ADDRESS(animation));
    for (int i = 0; i < LEAVES; i++) {
        delete_slot(cpu, &dungeon->leaves[i]);
        TW_SET(
            cpu, dungeon->leaves[i],
            TW_CALL(cpu, "LEAF::LEAF", allocate(cpu, "LEAF"), &dungeon->centres[room->floor][room->index]));
    }
}

static void start_event_room(const struct room *room, ccAnm *animation, const struct event_scene *scene) {
    tw_cpu *cpu = room->cpu;
    TW_CALL(cpu, "ccAnm::SetLightEnv", animation, 1);
    start_animation(cpu, animation, TW_GET(cpu, room->dungeon->event_file),
                    tw_stack_string(cpu, scene->animation));
    step_animation(cpu, animation);
    if (scene->light) light_event_room(room, animation, scene->light);
    TW_CALL(cpu, "ccDrawEnv::SetFog", GLOBAL(cpu, ccDrawEnv, "cc3d"), tw_float_from_int(32767),
            tw_float_from_int(65536), ZERO, tw_float_from_int(100), 0);
    TW_SET(cpu, room->dungeon->angles[room->floor][room->index], scene->type == TURNED_EVENT ? pi : ZERO);
    if (scene->type == AUTUMN_EVENT) scatter_leaves(room);
}

static void start_room(const struct room *room, ccAnm *animation) {
    const struct event_scene *scene = find_event_scene(room);
    if (is_statue_room(room)) {
        set_fog_and_ambient(room);
        start_animation(room->cpu, animation, TW_GET(room->cpu, room->dungeon->scene_file),
                        name_from_table(room, "statueRoomNames"));
    } else if (scene) {
        start_event_room(room, animation, scene);
    } else {
        start_plain_room(room, animation);
    }
}

static void replace_fireflies(const struct room *room) {
    tw_cpu *cpu = room->cpu;
    DUNGEON *dungeon = room->dungeon;
    for (int i = 0; i < FIREFLIES; i++) {
        delete_slot(cpu, &dungeon->fireflies[i]);
        tw_address firefly =
            TW_CALL(cpu, "FIREFLY::FIREFLY", allocate(cpu, "FIREFLY"), TW_GET(cpu, dungeon->effects_file));
        TW_SET(cpu, dungeon->fireflies[i], firefly);
        vector base = room_centre(room);
        base.x = tw_fadd(cpu, base.x, tw_float_from_int((int32_t)draw_below(cpu, 1000)));
        base.y = tw_fadd(cpu, base.y, tw_float_from_int((int32_t)draw_below(cpu, 1000)));
        base.z = tw_float_from_int((int32_t)(draw_below(cpu, 200) + 100));
        TW_CALL(cpu, "FIREFLY::Init", firefly, stack_vector(cpu, base));
    }
}

static void make_room(tw_cpu *cpu, void *user) {
    static const char *const set_ups[] = {"DUNGEON::SetWater", "DUNGEON::SetLight", "DUNGEON::SetObject",
                                          "DUNGEON::SetDoor", "DUNGEON::SetAnmObject"};
    struct room room = room_asked(cpu);
    DUNGEON *dungeon = room.dungeon;
    TW_SET(cpu, dungeon->still_open_door, 0);
    TW_SET(cpu, dungeon->close_start, 0);
    if (TW_GET(cpu, dungeon->event_light))
        TW_CALL(cpu, "ccLightGrp::DelGrp", scene_lights(cpu), TW_GET(cpu, dungeon->event_light));
    TW_SET(cpu, dungeon->event_light, 0);

    ccAnm *animation = new_animation(cpu);
    TW_SET(cpu, dungeon->rooms[room.floor][room.index], TW_ADDRESS(animation));
    start_room(&room, animation);
    step_animation(cpu, animation);
    TW_CALL(cpu, "ccCoord::SetMatrix_PosRotZYX", animation, stack_vector(cpu, room_centre(&room)),
            stack_vector(cpu, room_rotation(&room)));
    enable_hits(cpu, animation);

    for (size_t i = 0; i < sizeof set_ups / sizeof *set_ups; i++)
        TW_CALL(cpu, set_ups[i], dungeon, room.floor, room.index);
    if (is_lake(&room) && (TW_CALL(cpu, "WORLD_MAN::GetTime", GLOBAL(cpu, WORLD_MAN, "worldman")) == NIGHT ||
                           TW_GET(cpu, dungeon->hacked) == FULLY_HACKED))
        replace_fireflies(&room);
}

const tw_replacement set_room = ROOM_REPLACEMENT("SetRoom", make_room);
