/* DUNGEON::SetLight: glows and a light for each lamp dummy in a room. */
#include "engine/draw_env.h"
#include "engine/heap.h"
#include "gcmn/dungeon.h"

enum { LIGHT_START = 100, LIGHT_END = 250, LIGHT_PRIORITY = 1 };

typedef struct {
    const char *effects[2];
    u32 rgb;
    int count;
    Vector offsets[3];
} Lamp;

/* By the low two bits of the dungeon's type. */
static const Lamp tall_lamps[4] = {
    {{"EFF_0lel0_"}, 0xe6fafa, 1, {{0, -2.35f, 310}}},
    {{"EFF_0lel0_"}, 0xe6fafa, 1, {{0, -0.35f, 310}}},
    {{"EFF_0lec0_", "EFF_0lec1_"}, 0x96b4fa, 1, {{0, 175, 215}}},
    {{"EFF_0leb0_"}, 0x6ec3e1, 1, {{0, 64, 416}}},
};
static const Lamp small_lamps[4] = {
    {{"EFF_0let0_", "EFF_0let1_"}, 0x96b4fa, 1, {{0, 0, 90}}},
    {{"EFF_0lec0_", "EFF_0lec1_"}, 0x96b4fa, 2, {{45, 0, 205}, {-45, 0, 205}}},
    {{"EFF_0lec0_", "EFF_0lec1_"}, 0x96b4fa, 1, {{0, 10, 215}}},
    {{"EFF_0leb0_"}, 0xe6fafa, 3, {{0, 0, 400}, {100, 0, 275}, {-100, 0, 200}}},
};
static const Lamp altar_lamp = {
    {"EFF_0lec0_", "EFF_0lec1_"}, 0x96b4fa, 2, {{200, 310, 215}, {-200, 310, 215}}};

void dungeon_free_lights(DUNGEON *this) {
    for (int i = 0; i < COUNT(this->lights); i++) {
        ROOMLIGHT *lamp = this->lights[i];
        if (!lamp) continue;
        ccLightGrp_DelGrp(&cc3d->lights, lamp->light);
        operator_delete(lamp->light);
        operator_delete(lamp->effects[0]);
        if (lamp->effects[1]) operator_delete(lamp->effects[1]);
        DELETE(this->lights[i]);
    }
}

static ccOmniLight *make_light(const Vector *position, u32 rgb) {
    ccOmniLight *light = NEW(ccOmniLight);
    ccLight_construct(light, LIGHT_OMNI, LIGHT_PRIORITY);
    light->vtable = &ccOmniLight_vtable;
    ccOmniLight_Init(light, NULL);
    light->start = LIGHT_START;
    light->end = LIGHT_END;
    light->endSquared = LIGHT_END * LIGHT_END;
    ccSetColor(&light->color, rgb, 1);
    sceVu0UnitMatrix(&light->local);
    sceVu0TransMatrix(&light->local, &light->local, position);
    light->matCalcSW = 1;
    ccLightGrp_AddGrp(&cc3d->lights, light);
    return light;
}

static ROOMLIGHT *make_room_light(DUNGEON *this, const ccCoord *dummy, const Lamp *lamp,
                                  const Vector *offset) {
    ROOMLIGHT *made = NEW(ROOMLIGHT);
    Vector position;
    sceVu0ApplyMatrix(&position, &dummy->world, offset);
    sceVu0AddVector(&position, &position, &dummy->pos);
    made->effects[1] = NULL;
    for (int i = 0; i < COUNT(lamp->effects) && lamp->effects[i]; i++) {
        ccEff *effect = made->effects[i] = ccEff_construct(NEW(ccEff));
        ccEff_Init(effect, ccStream_GetChunkAdrsF(this->effectFile, lamp->effects[i], 0), 1);
        if (i == 0) effect->flags &= ~EFFECT_FOGGED;
        made->positions[i] = position;
        made->patterns[i] = fieldrand(effect->patternCount);
    }
    made->light = make_light(&dummy->pos, lamp->rgb);
    return made;
}

void DUNGEON_SetLight(DUNGEON *this, int floor, int room) {
    dungeon_free_lights(this);
    if (is_lake(this)) return;

    static const char *const patterns[] = {"OBJ_o_light_m0*", "OBJ_o_light_s0*", "OBJ_o_altar_l0*"};
    const Lamp *lamps[] = {&tall_lamps[this->type & 3], &small_lamps[this->type & 3], &altar_lamp};
    int kinds = (this->type & 3) == 2 ? 3 : 2, count = 0;
    ccSubstSearchResult found;
    ccSubstSearchResult_Reset(&found, SEARCH_CAPACITY);
    for (int kind = 0; kind < kinds; kind++) {
        ccAnm_GetSubstAdrs(this->rooms[floor][room], patterns[kind], &found);
        /* The limit is tested for each dummy, not for each light. No plan makes that overrun the table. */
        for (int i = 0; i < found.count && count < COUNT(this->lights); i++) {
            ccCoord *dummy = found.table[i].object;
            ccCoord_SetLWMatrix(dummy);
            for (int glow = 0; glow < lamps[kind]->count; glow++)
                this->lights[count++] =
                    make_room_light(this, dummy, lamps[kind], &lamps[kind]->offsets[glow]);
        }
    }
    operator_delete(found.table);
}
