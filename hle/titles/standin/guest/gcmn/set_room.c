/* DUNGEON::SetRoom: chooses a room's animation and atmosphere, then runs the five set-ups. */
#include "engine/draw_env.h"
#include "engine/heap.h"
#include "gcmn/dungeon.h"

enum { FIRST_STORY_TYPE = 16, LAST_EVENT = 35 };
enum { EVENT_BY_AREA = 25, EVENT_TURNED = 26, EVENT_LEAVES = 32, SPECIAL_AREA = 23, HACKED_TO_NIGHT = 3 };

typedef struct {
    const char *animation, *light;
} EventRoom;

static const EventRoom special_area_room = {"ANM_se1_3_1a", "LGT_se1_3lig1"};
static const EventRoom event_rooms[LAST_EVENT + 1] = {
    [25] = {"ANM_se1_4_1a", "LGT_se1_3lig1"},
    [26] = {"ANM_se1_7sh2a", NULL},
    [28] = {"ANM_se1_4_1a", "LGT_se1_3lig1"},
    [29] = {"ANM_se2_2_1a", "LGT_se2_2lig1"},
    [30] = {"ANM_se3_1_1a", "LGT_se3_1lig1"},
    [31] = {"ANM_se3_3_1a", "LGT_se3_3lig1"},
    [32] = {"ANM_se4_2_1a", "LGT_se4_2lig1"},
    [33] = {"ANM_se4_6_1a", "LGT_se4_6lig1"},
    [35] = {"ANM_se3_5_2a", NULL},
};

static const STORY_ROW *find_story_row(const DUNGEON *this, int floor, int room, bool any_type) {
    for (const STORY_ROW *row = this->story; row < this->story + STORY_ROWS; row++)
        if (row->floor == floor && row->room == room && (any_type || row->type >= FIRST_STORY_TYPE))
            return row;
    return NULL;
}

/* The room's event type, or 0. */
static int event_type(const DUNGEON *this, int floor, int room) {
    const STORY_ROW *row = find_story_row(this, floor, room, false);
    return row && row->type <= LAST_EVENT && event_rooms[row->type].animation ? row->type : 0;
}

static void set_atmosphere(const DUNGEON *this) {
    const FOG_ROW *fog = &this->fogTable[this->fogRow];
    ccDrawEnv_SetFog(cc3d, fog->near, fog->far, 0, fog->percent, this->fogColor);
    ccDrawEnv_SetAmbient(
        cc3d, &(Vector){fog->ambientRed / 255, fog->ambientGreen / 255, fog->ambientBlue / 255, 1});
}

static void start_plain_room(DUNGEON *this, ccAnm *anm, const ROOM_CELL *cell) {
    set_atmosphere(this);
    start_animation(anm, this->sceneFile, cell->info[cell->row].names[cell->pick]);
    bool swap =
        is_lake(this) ? worldman->time >= 1 && worldman->time <= 3 : (u32)this->type <= 3 && other_palettes();
    for (int i = 0; swap && i < PALETTES && this->palettes[i]; i++)
        ccAnm_ChangeClut(anm, this->substitutes[i], this->palettes[i]);
}

static void light_event_room(DUNGEON *this, ccAnm *anm, const char *name, const STORY_ROW *row) {
    this->eventLight = ccAnm_GetSubstAdrsF(anm, name, false);
    Vector position = {CELL * (row->cellX + 4), CELL * (row->cellY + 4), 0, 1}, ambient;
    ccCoord_SetMatrix_PosRotZYX(this->eventLight, &position, &(Vector){0});
    ccAnm_GetAmbient(anm, &ambient);
    ccLightGrp_AddGrp(&cc3d->lights, this->eventLight);
    ccDrawEnv_SetAmbient(cc3d, &ambient);
}

static void make_leaves(DUNGEON *this, const Vector *centre) {
    DESTROY(this->leafAnm, ccAnm_destroy);
    this->leafAnm = ccAnm_construct(NEW(ccAnm));
    start_animation(this->leafAnm, this->eventFile, "ANM_se4_2lea");
    for (int i = 0; i < COUNT(this->leaves); i++) {
        DELETE(this->leaves[i]);
        this->leaves[i] = LEAF_construct(NEW(LEAF), centre);
    }
}

static void start_event_room(DUNGEON *this, ccAnm *anm, int floor, int room, int type) {
    bool special = type == EVENT_BY_AREA && worldman->area == SPECIAL_AREA;
    const EventRoom *event = special ? &special_area_room : &event_rooms[type];
    ccAnm_SetLightEnv(anm, 1);
    start_animation(anm, this->eventFile, event->animation);
    ccAnm_AnimateForward(anm, anm->step);
    if (event->light) light_event_room(this, anm, event->light, find_story_row(this, floor, room, true));
    ccDrawEnv_SetFog(cc3d, 32767, 65536, 0, 100, 0);
    this->angles[floor][room] = type == EVENT_TURNED ? PI : 0;
    if (type == EVENT_LEAVES) make_leaves(this, &this->centres[floor][room]);
}

static void replace_fireflies(DUNGEON *this, const Vector *centre) {
    for (int i = 0; i < COUNT(this->fireflies); i++) {
        DELETE(this->fireflies[i]);
        this->fireflies[i] = FIREFLY_construct(NEW(FIREFLY), this->effectFile);
        float x = centre->x + (s32)fieldrand(1000);
        float y = centre->y + (s32)fieldrand(1000);
        float z = (s32)fieldrand(200) + 100;
        FIREFLY_Init(this->fireflies[i], &(Vector){x, y, z, 1});
    }
}

void DUNGEON_SetRoom(DUNGEON *this, int floor, int room) {
    this->stillOpenDoor = this->CloseStart = 0;
    if (this->eventLight) ccLightGrp_DelGrp(&cc3d->lights, this->eventLight);
    this->eventLight = NULL;
    ccAnm *anm = this->rooms[floor][room] = ccAnm_construct(NEW(ccAnm));

    int event = event_type(this, floor, room);
    if ((this->statue == 1 || this->lakeStatue == 1) && floor == this->statueFloor &&
        room == this->statueRoom) {
        set_atmosphere(this);
        start_animation(anm, this->sceneFile, statueRoomNames[this->type]);
    } else if (event) {
        start_event_room(this, anm, floor, room, event);
    } else {
        start_plain_room(this, anm, &this->cells[floor][room]);
    }

    const Vector *centre = &this->centres[floor][room];
    ccAnm_AnimateForward(anm, anm->step);
    ccCoord_SetMatrix_PosRotZYX(anm, &(Vector){centre->x, centre->y, 0, 1},
                                &(Vector){.z = this->angles[floor][room]});
    ccAnm_HitEnable(anm, 1);
    ccAnm_SetHitMatrix(anm);

    DUNGEON_SetWater(this, floor, room);
    DUNGEON_SetLight(this, floor, room);
    DUNGEON_SetObject(this, floor, room);
    DUNGEON_SetDoor(this, floor, room);
    DUNGEON_SetAnmObject(this, floor, room);

    if (is_lake(this) && (WORLD_MAN_GetTime(worldman) == TIME_NIGHT || this->hacked == HACKED_TO_NIGHT))
        replace_fireflies(this, centre);
}
