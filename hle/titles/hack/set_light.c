/* DUNGEON::SetLight: a glow and an omni light for each flame of a room's lamps. */
#include "hle/titles/hack/room.h"

enum { COLD = 0xe6fafa, WARM = 0x96b4fa, GREEN = 0x6ec3e1 };
enum { ALTAR_STYLE = 2, LAMP_PRIORITY = 1, LAMP_START = 100, LAMP_END = 250 };

struct lamp {
    const char *effects[2];
    uint32_t colour;
    int flame_count;
    float flames[3][3];
};

static const struct lamp main_lamps[DUNGEON_STYLES] = {
    {{"EFF_0lel0_"}, COLD, 1, {{0, -2.35f, 310}}},
    {{"EFF_0lel0_"}, COLD, 1, {{0, -0.35f, 310}}},
    {{"EFF_0lec0_", "EFF_0lec1_"}, WARM, 1, {{0, 175, 215}}},
    {{"EFF_0leb0_"}, GREEN, 1, {{0, 64, 416}}},
};

static const struct lamp side_lamps[DUNGEON_STYLES] = {
    {{"EFF_0let0_", "EFF_0let1_"}, WARM, 1, {{0, 0, 90}}},
    {{"EFF_0lec0_", "EFF_0lec1_"}, WARM, 2, {{45, 0, 205}, {-45, 0, 205}}},
    {{"EFF_0lec0_", "EFF_0lec1_"}, WARM, 1, {{0, 10, 215}}},
    {{"EFF_0leb0_"}, COLD, 3, {{0, 0, 400}, {100, 0, 275}, {-100, 0, 200}}},
};

static const struct lamp altar_lamp = {
    {"EFF_0lec0_", "EFF_0lec1_"}, WARM, 2, {{200, 310, 215}, {-200, 310, 215}}};

static void free_light(tw_cpu *cpu, tw_address *slot) {
    if (!TW_GET(cpu, *slot)) return;
    ROOMLIGHT held = TW_GET(cpu, *TW_FOLLOW(cpu, ROOMLIGHT, *slot));
    TW_CALL(cpu, "ccLightGrp::DelGrp", scene_lights(cpu), held.light);
    TW_CALL(cpu, "__dl__FPv", held.light);
    TW_CALL(cpu, "__dl__FPv", held.effects[0]);
    if (held.effects[1]) TW_CALL(cpu, "__dl__FPv", held.effects[1]);
    delete_slot(cpu, slot);
}

static void make_glow(const struct room *room, ROOMLIGHT *light, int index, const char *name,
                      vector position) {
    tw_cpu *cpu = room->cpu;
    ccEff *effect = TW_POINTER(ccEff, TW_CALL(cpu, "ccEff::ccEff", allocate(cpu, "ccEff")));
    TW_SET(cpu, light->effects[index], TW_ADDRESS(effect));
    TW_CALL(cpu, "ccEff::Init", effect,
            find_chunk(cpu, TW_GET(cpu, room->dungeon->effects_file), tw_stack_string(cpu, name)), 1);
    if (index == 0) TW_SET(cpu, effect->flags, TW_GET(cpu, effect->flags) & ~EFFECT_FOGGED);
    TW_SET(cpu, light->positions[index], position);
    TW_SET(cpu, light->patterns[index], draw_below(cpu, TW_GET(cpu, effect->pattern_count)));
}

/* The light is at the dummy itself, wherever the flame is. */
static tw_address make_omni_light(tw_cpu *cpu, ccCoord *dummy, uint32_t colour) {
    ccOmniLight *omni = TW_POINTER(ccOmniLight, allocate(cpu, "ccOmniLight"));
    ccCoord *coord = &omni->light.coord;
    TW_CALL(cpu, "ccLight::ccLight", omni, LIGHT_OMNI, LAMP_PRIORITY);
    TW_SET(cpu, omni->light.vtable, tw_address_of(cpu, "__vt__11ccOmniLight"));
    TW_CALL(cpu, "ccOmniLight::Init", omni, 0);
    TW_SET(cpu, omni->reach.start, tw_float_from_int(LAMP_START));
    TW_SET(cpu, omni->reach.end, tw_float_from_int(LAMP_END));
    TW_SET(cpu, omni->end_squared, tw_float_from_int(LAMP_END * LAMP_END));
    TW_CALL(cpu, "ccSetColor", &omni->colour, colour, ONE);
    TW_CALL(cpu, "sceVu0UnitMatrix", &coord->local);
    TW_CALL(cpu, "sceVu0TransMatrix", &coord->local, &coord->local, &dummy->world.rows[3]);
    TW_SET(cpu, coord->is_dirty, 1);
    TW_CALL(cpu, "ccLightGrp::AddGrp", scene_lights(cpu), omni);
    return TW_ADDRESS(omni);
}

static tw_address make_flame(const struct room *room, ccCoord *dummy, const struct lamp *lamp,
                             const float offset[3]) {
    tw_cpu *cpu = room->cpu;
    ROOMLIGHT *light = TW_POINTER(ROOMLIGHT, TW_CALL(cpu, "__nw__FUi", (uint32_t)sizeof *light));
    vector *position = TW_POINTER(
        vector, stack_vector(cpu, (vector){tw_float_from_host(offset[0]), tw_float_from_host(offset[1]),
                                           tw_float_from_host(offset[2])}));
    TW_CALL(cpu, "sceVu0ApplyMatrix", position, &dummy->world, position);
    TW_CALL(cpu, "sceVu0AddVector", position, position, &dummy->world.rows[3]);
    TW_SET(cpu, light->effects[1], 0);
    for (int i = 0; i < 2 && lamp->effects[i]; i++)
        make_glow(room, light, i, lamp->effects[i], TW_GET(cpu, *position));
    TW_SET(cpu, light->light, make_omni_light(cpu, dummy, lamp->colour));
    return TW_ADDRESS(light);
}

/* The limit is tested once a dummy, so a lamp with several flames can run past the end of the table. */
static void make_lamps(const struct room *room, const char *pattern, const struct lamp *lamp, int *made) {
    tw_address *slots = room->dungeon->lights;
    int count = search(room, pattern);
    for (int i = 0; i < count && *made < ROOM_LIGHTS; i++) {
        ccCoord *dummy = dummy_found(room, i);
        TW_CALL(room->cpu, "ccCoord::_SetLWMatrix", dummy);
        for (int flame = 0; flame < lamp->flame_count; flame++, ++*made)
            TW_SET(room->cpu, slots[*made], make_flame(room, dummy, lamp, lamp->flames[flame]));
    }
}

static void make_lights(tw_cpu *cpu, void *user) {
    struct room room = room_asked(cpu);
    for (int i = 0; i < ROOM_LIGHTS; i++) free_light(cpu, &room.dungeon->lights[i]);
    if (is_lake(&room)) return;
    int style = room_style(&room), made = 0;
    begin_searches(&room);
    make_lamps(&room, "OBJ_o_light_m0*", &main_lamps[style], &made);
    make_lamps(&room, "OBJ_o_light_s0*", &side_lamps[style], &made);
    if (style == ALTAR_STYLE) make_lamps(&room, "OBJ_o_altar_l0*", &altar_lamp, &made);
    end_searches(&room);
}

const tw_replacement set_light = ROOM_REPLACEMENT("SetLight", make_lights);
