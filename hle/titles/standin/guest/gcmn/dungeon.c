/* Laying a dungeon out, and taking its rooms down. */
#include "gcmn/dungeon.h"

#include "engine/heap.h"
#include "lib/libc.h"

enum { CELLS_PER_ROOM = 8, MIDDLE_ROW = 1, NO_ROOM = -1 };

/* By the low two bits of the type, then for lakes. */
static const FOG_ROW fog_rows[] = {
    {10, 12, 26, 1500, 3200, 80, 84, 86, 118},  {26, 16, 8, 1500, 3200, 80, 112, 92, 76},
    {20, 8, 22, 1500, 3200, 80, 96, 74, 112},   {6, 18, 16, 1500, 3200, 80, 76, 104, 96},
    {6, 16, 30, 1500, 3200, 80, 104, 132, 160},
};

int room_beyond(int room, int side) {
    static const s8 steps[SIDES] = {-ROOMS_ACROSS, 1, ROOMS_ACROSS, -1};
    return room + steps[side];
}

static void join(u8 exits[ROOMS], int room, int side) {
    exits[room] |= 1 << side;
    exits[room_beyond(room, side)] |= 1 << (side ^ 2);
}

/* The middle row is a corridor. Every other room opens on to it, or on to its western neighbour. */
static void join_rooms(u8 exits[ROOMS], u32 *random) {
    for (int room = 0; room < ROOMS; room++) {
        int row = room / ROOMS_ACROSS;
        bool may_go_west = room % ROOMS_ACROSS > 0 && room != WARP_ROOM && room != WARP_ROOM + 1;
        if (may_go_west && (row == MIDDLE_ROW || random_below(random, 3) == 0)) join(exits, room, WEST);
        else if (row != MIDDLE_ROW) join(exits, room, row < MIDDLE_ROW ? NORTH : SOUTH);
    }
}

/* The shape, and the turn of it, that has these exits. */
static ROOM_CELL fit_shape(u32 exits) {
    for (int fit = 0;; fit++) {
        int row = fit / SIDES, turns = fit % SIDES;
        u32 shifted = roomInfo[row].exits << turns;
        if (((shifted | shifted >> SIDES) & 0xf) == exits)
            return (ROOM_CELL){.row = row, .size = PLAN_SIZE, .quarterTurns = turns, .info = roomInfo};
    }
}

static void lay_out_floor(DUNGEON *this, int floor, u32 *random) {
    static const float angles[SIDES] = {0, PI / 2, PI, -PI / 2};
    join_rooms(this->exits[floor], random);
    int pick = random_below(random, PLAYED_PLANS);
    for (int room = 0; room < ROOMS; room++) {
        ROOM_CELL *cell = &this->cells[floor][room];
        *cell = fit_shape(this->exits[floor][room]);
        cell->pick = pick = (pick + 1 + random_below(random, 2)) % PLAYED_PLANS;
        int cell_x = room % ROOMS_ACROSS * CELLS_PER_ROOM, cell_y = room / ROOMS_ACROSS * CELLS_PER_ROOM;
        this->centres[floor][room] = (Vector){CELL * (cell_x + 4), CELL * (cell_y + 4), 0, 1};
        this->angles[floor][room] = angles[cell->quarterTurns];
        this->banned[floor][room] = NO_ROOM;
        if (room == WARP_ROOM)
            this->story[floor] = (STORY_ROW){floor, room, cell_x, cell_y, 32 - this->index % 2 * 2};
    }
}

void dungeon_set_type(DUNGEON *this, int type) {
    this->type = type;
    this->fogRow = is_lake(this) ? COUNT(fog_rows) - 1 : type & 3;
    const FOG_ROW *fog = &fog_rows[this->fogRow];
    this->fogColor = (s32)fog->red | (s32)fog->green << 8 | (s32)fog->blue << 16;
}

#define CLEAR_MEMBERS(from, to) memset((u8 *)this + (from), 0, (to) - (from))

DUNGEON *dungeon_create(int index, int type, u32 *random) {
    DUNGEON *this = NEW(DUNGEON);
    CLEAR_MEMBERS(0, offsetof(DUNGEON, unused_40c));
    CLEAR_MEMBERS(offsetof(DUNGEON, rooms), offsetof(DUNGEON, unused_3351c));
    CLEAR_MEMBERS(offsetof(DUNGEON, clumps), sizeof(DUNGEON));
    this->index = index;
    this->statue = 1;
    this->statueRoom = STATUE_ROOM;
    this->fogTable = fog_rows;
    dungeon_set_type(this, type);
    this->sceneFile = &sceneFile;
    this->eventFile = &eventFile;
    this->effectFile = &effectFile;
    this->frameCopy = ccStream_GetChunkAdrsF(&effectFile, "TEX_frame", 0);
    this->palettes[0] = ccStream_GetChunkAdrsF(&sceneFile, "CLT_room", 0);
    this->substitutes[0] = ccStream_GetChunkAdrsF(&sceneFile, "CLT_roomc1", 0);
    for (int i = 0; i < STORY_ROWS; i++) this->story[i].floor = NO_ROOM;
    for (int floor = 0; floor < FLOORS; floor++) lay_out_floor(this, floor, random);
    return this;
}

const char *dungeon_plan(const DUNGEON *this, int floor, int room) {
    if (floor == this->statueFloor && room == this->statueRoom) return statue_plan;
    return room == WARP_ROOM ? event_plan : room_plans[this->cells[floor][room].pick];
}

void dungeon_tile_position(const DUNGEON *this, int floor, int room, int tile, Vector *out) {
    Vector offset = turned(tile_offset(tile), this->cells[floor][room].quarterTurns);
    const Vector *centre = &this->centres[floor][room];
    *out = (Vector){centre->x + offset.x, centre->y + offset.y, 0, 1};
}

int DUNGEON_GetBanRoom(DUNGEON *this, int floor, int room) {
    return this->banned[floor][room];
}

void DUNGEON_ChangeClut(DUNGEON *this, const char *suffix) {
    char name[16] = "CLT_water";
    const ccClut *original = ccStream_GetChunkAdrsF(this->sceneFile, name, 0);
    strcpy(name + strlen(name), suffix);
    for (int i = 0; i < COUNT(this->waters); i++)
        ccAnm_ChangeClut(this->waters[i], ccStream_GetChunkAdrsF(this->sceneFile, name, 0), original);
}

void DUNGEON_DeleteRoom(DUNGEON *this, int floor, int room) {
    DESTROY(this->rooms[floor][room], ccAnm_destroy);
}

void DUNGEON_ClearRoom(DUNGEON *this) {
    for (int floor = 0; floor < FLOORS; floor++)
        for (int room = 0; room < ROOMS; room++) DUNGEON_DeleteRoom(this, floor, room);
    dungeon_free_lights(this);
    for (int i = 0; i < ROOM_OBJECTS; i++) {
        DESTROY(this->clumps[i], ccClump_destroy);
        DESTROY(this->walls[i], ccAnm_destroy);
        DESTROY(this->anmObjects[i], ccAnm_destroy);
    }
    for (int i = 0; i < COUNT(this->waters); i++) DESTROY(this->waters[i], ccAnm_destroy);
    for (int i = 0; i < COUNT(this->doors); i++) DESTROY(this->doors[i], ccAnm_destroy);
    for (int i = 0; i < COUNT(this->sparks); i++) DELETE(this->sparks[i]);
    for (int i = 0; i < COUNT(this->fireflies); i++) DELETE(this->fireflies[i]);
    for (int i = 0; i < COUNT(this->leaves); i++) DELETE(this->leaves[i]);
    DESTROY(this->leafAnm, ccAnm_destroy);
    DESTROY(this->blocker, ccClump_destroy);
}
