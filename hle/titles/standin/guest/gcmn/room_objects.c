/* The set-ups that stand things on a room's dummies: water, objects, doors and animated objects. */
#include "engine/heap.h"
#include "gcmn/dungeon.h"
#include "gcmn/entry.h"

enum { OWN_MODEL = 0x2000, OWN_TEXTURE = 0x0008, SPARK_DEPTH = -100 };

static ccAnm *make_animation(DUNGEON *this, const char *name) {
    ccAnm *anm = ccAnm_construct(NEW(ccAnm));
    start_animation(anm, this->sceneFile, name);
    return anm;
}

static void free_animations(ccAnm **slots, int count) {
    for (int i = 0; i < count; i++) DESTROY(slots[i], ccAnm_destroy);
}

static void enable_hits(ccAnm *anm) {
    ccAnm_HitEnable(anm, 1);
    ccAnm_SetHitMatrix(anm);
}

static void move_to_room(const DUNGEON *this, int floor, int room, ccCoord *target, const Matrix *from) {
    const Vector *centre = &this->centres[floor][room];
    sceVu0TransMatrix(&target->local, from, &(Vector){centre->x, centre->y, 0, 1});
    target->matCalcSW = 1;
}

/* Stands `target` where `dummy` is, once the room is turned and moved. */
static void place(const DUNGEON *this, int floor, int room, ccCoord *target, const ccCoord *dummy) {
    sceVu0RotMatrix(&target->local, &dummy->local, &(Vector){.z = this->angles[floor][room]});
    move_to_room(this, floor, room, target, &target->local);
}

static ccClump *make_clump(DUNGEON *this, int floor, int room, const ccCoord *dummy, const char *name) {
    ccClump *clump = ccClump_construct(NEW(ccClump));
    ccClump_Init(clump, ccStream_GetChunkAdrsF(this->sceneFile, name, 0));
    place(this, floor, room, clump, dummy);
    ccClump_HitEnable(clump, 1);
    ccClump_SetHitMatrix(clump);
    return clump;
}

static void make_waters(DUNGEON *this, int floor, int room, const ccCoord *dummy) {
    for (int i = 0; i < COUNT(this->waters); i++) {
        ccAnm *water = this->waters[i] = make_animation(this, waterNames[this->type]);
        ccAnm_SetFogSw(water, 0);
        move_to_room(this, floor, room, water, &dummy->local);
        ccAnm_AnimateForward(water, water->step);
        ccObj *surface = ccAnm_GetSubstAdrsF(water, "OBJ_f_8s40_", false);
        ccObj_Duplicate(surface, i == 0 ? OWN_MODEL | OWN_TEXTURE : OWN_MODEL);
        if (i == 0) surface->texture = this->frameCopy;
    }
}

static void make_sparks(DUNGEON *this, const ccSubstSearchResult *springs) {
    for (int i = 0; i < springs->count && i < COUNT(this->sparks); i++) {
        ccCoord *dummy = springs->table[i].object;
        ccCoord_SetLWMatrix(dummy);
        Vector position = dummy->pos;
        position.z = SPARK_DEPTH;
        DELETE(this->sparks[i]);
        this->sparks[i] = SPARK_construct(NEW(SPARK), this->effectFile, &position);
    }
}

void DUNGEON_SetWater(DUNGEON *this, int floor, int room) {
    free_animations(this->waters, COUNT(this->waters));
    ccSubstSearchResult found;
    ccSubstSearchResult_Reset(&found, SEARCH_CAPACITY);
    ccAnm_GetSubstAdrs(this->rooms[floor][room], "OBJ_0paf0_", &found);
    if (found.count) {
        make_waters(this, floor, room, found.table[0].object);
        ccAnm_GetSubstAdrs(this->rooms[floor][room], "OBJ_o_magma*", &found);
        make_sparks(this, &found);
        if (other_palettes()) DUNGEON_ChangeClut(this, worldman->palette == 3 ? "c1" : "c2");
    }
    operator_delete(found.table);
}

void DUNGEON_EntryObject(DUNGEON *this, ccCoord *dummy, int floor, int room, const char *name, int slot) {
    if (slot >= COUNT(this->clumps)) return;
    DESTROY(this->clumps[slot], ccClump_destroy);
    this->clumps[slot] = make_clump(this, floor, room, dummy, name);
}

static void make_ornaments(DUNGEON *this, int floor, int room) {
    static const char *const patterns[] = {"OBJ_0ps0*", "OBJ_0ps1*", "OBJ_0ps2*", "OBJ_0ps3*", "OBJ_0ps4*"};
    static const char *const fixed[] = {"CMP_o_statue_l2_", "CMP_o_statue_l3_", "CMP_o_flower_l2_",
                                        "CMP_o_flower_l3_"};
    static const char *const drawn[] = {"CMP_o_statue_l0_", "CMP_o_statue_l1_", "CMP_o_flower_l0_",
                                        "CMP_o_flower_l1_"};
    ccSubstSearchResult found;
    ccSubstSearchResult_Reset(&found, SEARCH_CAPACITY);
    for (int kind = 0, slot = 0; kind < COUNT(patterns); kind++) {
        /* The current floor, not the one asked for: the original does the same. */
        ccAnm_GetSubstAdrs(this->rooms[this->floor][room], patterns[kind], &found);
        for (int i = 0; i < found.count; i++) {
            const char *name = kind < COUNT(fixed) ? fixed[kind] : drawn[fieldrand(COUNT(drawn))];
            DUNGEON_EntryObject(this, found.table[i].object, floor, room, name, slot++);
        }
    }
    operator_delete(found.table);
}

static void make_walls(DUNGEON *this, int floor, int room) {
    static const char *const patterns[] = {"OBJ_0paw0*", "OBJ_0paw1*"};
    static const char *const names[] = {"ANM_sd5aw0_a", "ANM_sd5aw1_a"};
    free_animations(this->walls, COUNT(this->walls));
    ccSubstSearchResult found;
    ccSubstSearchResult_Reset(&found, SEARCH_CAPACITY);
    for (int kind = 0, count = 0; kind < COUNT(patterns); kind++) {
        ccAnm_GetSubstAdrs(this->rooms[floor][room], patterns[kind], &found);
        for (int i = 0; i < found.count && count < COUNT(this->walls); i++) {
            ccAnm *wall = this->walls[count++] = make_animation(this, names[kind]);
            ccAnm_AnimateForward(wall, wall->step);
            /* The original's bug, kept: slot i is the new wall only during the first search. */
            place(this, floor, room, this->walls[i], found.table[i].object);
            enable_hits(wall);
        }
    }
    operator_delete(found.table);
}

void DUNGEON_SetObject(DUNGEON *this, int floor, int room) {
    if (is_lake(this)) make_ornaments(this, floor, room);
    else if (this->type == 3 || this->type == 7) make_walls(this, floor, room);
}

static ccAnm *make_door(DUNGEON *this, int floor, int room, const ccCoord *dummy) {
    ccAnm *door = make_animation(this, doorNames[this->type]);
    place(this, floor, room, door, dummy);
    int steps = 1;
    if (ccCheckActiveObjectIn(floor, room)) {
        this->doorsOpen = 1;
        steps = door->chunk->frames;
    }
    while (steps--) ccAnm_AnimateForward(door, door->step);
    enable_hits(door);
    return door;
}

static ccCoord *nearest_doorway(const ccSubstSearchResult *doorways, const Vector *to) {
    ccCoord *nearest = NULL;
    float least = 0;
    for (int i = 0; i < doorways->count; i++) {
        ccCoord *dummy = doorways->table[i].object;
        ccCoord_SetLWMatrix(dummy);
        float distance = sum_of_squares(dummy->pos.x - to->x, dummy->pos.y - to->y);
        if (!nearest || distance < least) nearest = dummy, least = distance;
    }
    return nearest;
}

void DUNGEON_SetDoor(DUNGEON *this, int floor, int room) {
    this->doorCount = this->lockOff = this->doorAnm = this->doorsOpen = 0;
    free_animations(this->doors, COUNT(this->doors));
    ccSubstSearchResult found;
    ccSubstSearchResult_Reset(&found, SEARCH_CAPACITY);
    ccAnm_GetSubstAdrs(this->rooms[floor][room], "OBJ_0pae0_*", &found);
    this->doorCount = found.count;
    for (int i = 0; i < found.count && i < COUNT(this->doors); i++)
        this->doors[i] = make_door(this, floor, room, found.table[i].object);

    DESTROY(this->blocker, ccClump_destroy);
    int banned = game->field != 0 ? DUNGEON_GetBanRoom(this, floor, room) : -1;
    ccCoord *doorway = banned >= 0 ? nearest_doorway(&found, &this->centres[floor][banned]) : NULL;
    if (doorway) this->blocker = make_clump(this, floor, room, doorway, "CMP_o_block_m0_");
    operator_delete(found.table);
}

void DUNGEON_SetAnmObject(DUNGEON *this, int floor, int room) {
    if ((u32)this->type >= COUNT(anmObjectNames)) return;
    free_animations(this->anmObjects, COUNT(this->anmObjects));
    ccSubstSearchResult found;
    ccSubstSearchResult_Reset(&found, SEARCH_CAPACITY);
    ccAnm_GetSubstAdrs(this->rooms[floor][room], anmObjectDummyNames[this->type], &found);
    for (int i = 0; i < found.count && i < COUNT(this->anmObjects); i++) {
        ccAnm *object = this->anmObjects[i] = make_animation(this, anmObjectNames[this->type]);
        ccAnm_AnimateForward(object, object->step);
        place(this, floor, room, object, found.table[i].object);
        enable_hits(object);
    }
    operator_delete(found.table);
}
