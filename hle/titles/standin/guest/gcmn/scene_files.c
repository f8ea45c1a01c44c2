/* The three scene files. A disc would hold them ready made; here they are put together from the plans. */
#include "draw/models.h"
#include "engine/heap.h"
#include "gcmn/dungeon.h"
#include "lib/libc.h"

#define BY_TYPE(a, b, c, d, lake) \
    { a, b, c, d, a, b, c, d, lake, lake }
#define NUMBERED(suffix) \
    BY_TYPE("ANM_sd1" suffix, "ANM_sd2" suffix, "ANM_sd3" suffix, "ANM_sd5" suffix, "ANM_sd4" suffix)
#define ROOM_NAMES(shape) \
    (const char *const[ROOM_PLANS]) { \
        "ANM_room" shape "0", "ANM_room" shape "1", "ANM_room" shape "2", "ANM_room" shape "3", \
            "ANM_room" shape "4", "ANM_room" shape "5" \
    }

const char *const statueRoomNames[] = NUMBERED("st0_a");
const char *const waterNames[] = NUMBERED("af0_a");
const char *const doorNames[] = NUMBERED("ae0_a");
const char *const anmObjectDummyNames[] = {"OBJ_0pag0_*", "OBJ_0pac0_*", "OBJ_0par0_*", "OBJ_0pab0_*"};
const char *const anmObjectNames[] = {"ANM_sd1ag0_a", "ANM_sd2ag0_a", "ANM_sd3ag0_a", "ANM_sd5ag0_a"};

ROOM_INFO roomInfo[ROOM_SHAPES] = {
    {ROOM_NAMES("A"), 1 << SOUTH},
    {ROOM_NAMES("B"), 1 << SOUTH | 1 << NORTH},
    {ROOM_NAMES("C"), 1 << SOUTH | 1 << EAST},
    {ROOM_NAMES("D"), 1 << SOUTH | 1 << EAST | 1 << WEST},
    {ROOM_NAMES("E"), 1 << SOUTH | 1 << EAST | 1 << NORTH | 1 << WEST},
};

ccStream sceneFile, eventFile, effectFile;

enum { MOST_PARTS = 128, WATER_LEVEL = -45, DOOR_FRAMES = 20, SPIN_FRAMES = 150, EVENT_LIGHT_HEIGHT = 2500 };

static ccClut room_clut = {{"CLT_room"}, 0xffffff}, water_clut = {{"CLT_water"}, 0xd08828};
static ccClut other_cluts[] = {
    {{"CLT_roomc1"}, 0xd8f0d0}, {{"CLT_waterc1"}, 0x1050f0}, {{"CLT_waterc2"}, 0x60c030}};

static ccEffChunk effects[] = {
    {{"EFF_0lel0_", .frames = 8}, 0xa0e0ff, 105},
    {{"EFF_0lec0_", .frames = 12}, 0x3080ff, 100},
    {{"EFF_0lec1_", .frames = 6}, 0xa0e8ff, 40},
    {{"EFF_0leb0_", .frames = 16}, 0xc0ff80, 80},
    {{"EFF_0let0_", .frames = 10}, 0x2070ff, 125},
    {{"EFF_0let1_", .frames = 5}, 0x80d8ff, 50},
    {{"EFF_spark", .frames = 1}, 0xffe8b0, 22},
    {{"EFF_firefly", .frames = 1}, 0x60ffc8, 45},
    {{"TEX_frame"}},
};

static ccClumpChunk clumps[] = {
    {{"CMP_o_statue_l0_", .model = MODEL_OBELISK}, 45},
    {{"CMP_o_statue_l1_", .model = MODEL_STATUE}, 45},
    {{"CMP_o_statue_l2_", .model = MODEL_STATUE}, 45},
    {{"CMP_o_statue_l3_", .model = MODEL_OBELISK}, 45},
    {{"CMP_o_flower_l0_", .model = MODEL_MUSHROOMS}, 30},
    {{"CMP_o_flower_l1_", .model = MODEL_REEDS}, 0},
    {{"CMP_o_flower_l2_", .model = MODEL_REEDS}, 0},
    {{"CMP_o_flower_l3_", .model = MODEL_MUSHROOMS}, 30},
    {{"CMP_o_block_m0_", .model = MODEL_SLAB}, 90},
};

static const ccPart water_parts[] = {{"OBJ_f_8s40_", .clut = &water_clut}};
static const ccPart door_parts[] = {{"OBJ_gateway", MODEL_GATEWAY}, {"OBJ_gate", MODEL_GATE, MOTION_SINK}};
static const ccPart crystal_parts[] = {{"OBJ_pedestal", MODEL_PEDESTAL},
                                       {"OBJ_crystal", MODEL_CRYSTAL, MOTION_SPIN, .z = 125}};
static const ccPart slab_parts[] = {{"OBJ_slab", MODEL_SLAB}};
static const ccPart leaf_parts[] = {{"OBJ_leaf"}};

static const ccLightChunk event_light = {
    .type = LIGHT_DIRECT, .rgb = 0xffffff, .intensity = 1, .inner = 498, .outer = 500};

static const struct {
    const char *name, *light;
    u8 light_motion;
} event_rooms[] = {
    {"ANM_se1_3_1a", "LGT_se1_3lig1"},
    {"ANM_se1_4_1a", "LGT_se1_3lig1"},
    {"ANM_se2_2_1a", "LGT_se2_2lig1"},
    {"ANM_se3_1_1a", "LGT_se3_1lig1"},
    {"ANM_se4_2_1a", "LGT_se4_2lig1"},
    {"ANM_se3_3_1a", "LGT_se3_3lig1", MOTION_FREE},
    {"ANM_se4_6_1a", "LGT_se4_6lig1"},
    {"ANM_se1_7sh2a"},
    {"ANM_se3_5_2a"},
};

/* The dummies that stand on each mark. Which of a crystal's four is used depends on the dungeon's type. */
static const struct {
    char mark;
    const char *name;
} dummies[] = {
    {MARK_SPRING, "OBJ_o_magma0"},    {MARK_LAMP, "OBJ_o_light_m0_"},   {MARK_BRAZIER, "OBJ_o_light_s0_"},
    {MARK_ALTAR, "OBJ_o_altar_l0_"},  {MARK_CRYSTAL, "OBJ_0pag0_"},     {MARK_CRYSTAL, "OBJ_0pac0_"},
    {MARK_CRYSTAL, "OBJ_0par0_"},     {MARK_CRYSTAL, "OBJ_0pab0_"},     {MARK_ORNAMENT, "OBJ_0ps0_"},
    {MARK_ORNAMENT + 1, "OBJ_0ps1_"}, {MARK_ORNAMENT + 2, "OBJ_0ps2_"}, {MARK_ORNAMENT + 3, "OBJ_0ps3_"},
    {MARK_ORNAMENT + 4, "OBJ_0ps4_"}, {MARK_SLAB, "OBJ_0paw0_"},        {MARK_OTHER_SLAB, "OBJ_0paw1_"},
};

static ccAnmChunk *add_animation(ccStream *file, const char *name, const ccPart *parts, int count,
                                 int frames) {
    ccAnmChunk *chunk = NEW(ccAnmChunk);
    *chunk = (ccAnmChunk){{name, .frames = frames}, parts, count};
    ccStream_add(file, chunk);
    return chunk;
}

/* The quarter turn that points a dummy's y axis most nearly at the room's centre. */
static float facing_centre(const Vector *at) {
    if (at->x * at->x > at->y * at->y) return at->x > 0 ? PI / 2 : -PI / 2;
    return at->y > 0 ? PI : 0;
}

static ccPart dummy_at(const char *name, Vector at) {
    return (ccPart){name, .x = at.x, .y = at.y, .z = at.z, .angle = facing_centre(&at)};
}

/* Lists what a plan puts in a room, and returns how many parts that is. */
static int list_furnishings(ccPart *parts, const char *plan) {
    int count = 0;
    bool wet = false;
    parts[count++] = (ccPart){"OBJ_room", .clut = &room_clut};
    for (int tile = 0; plan[tile]; tile++) {
        wet |= plan[tile] == MARK_WATER;
        if (plan[tile] == MARK_FLOOR || plan[tile] == MARK_WATER) continue;
        for (int i = 0; i < COUNT(dummies); i++)
            if (dummies[i].mark == plan[tile]) parts[count++] = dummy_at(dummies[i].name, tile_offset(tile));
    }
    if (wet) parts[count++] = (ccPart){"OBJ_0paf0_", .z = WATER_LEVEL};
    return count;
}

/* Adds a room of the first `count` parts, and doorways. Bits of `exits` past the fourth go round again. */
static ccAnmChunk *add_room(ccStream *file, const char *name, const char *plan, ccPart *parts, int count,
                            u32 exits) {
    for (int side = 0; exits >> side; side++)
        if (exits >> side & 1) parts[count++] = dummy_at("OBJ_0pae0_", towards_side(side, ROOM_REACH));
    ccPart *kept = operator_new(count * sizeof *kept);
    for (int i = 0; i < count; i++) kept[i] = parts[i];
    ccAnmChunk *room = add_animation(file, name, kept, count, 1);
    room->plan = plan;
    return room;
}

static void add_rooms(void) {
    /* The crowded plan also has a room with no door, and one with too many. */
    static const u8 crowded_exits[ROOM_SHAPES] = {0x00, 0x05, 0x03, 0x0b, 0x1f};
    ccPart parts[MOST_PARTS];
    for (int pick = 0; pick < ROOM_PLANS; pick++) {
        int count = list_furnishings(parts, room_plans[pick]);
        for (int row = 0; row < ROOM_SHAPES; row++)
            add_room(&sceneFile, roomInfo[row].names[pick], room_plans[pick], parts, count,
                     pick == PLAN_CROWDED ? crowded_exits[row] : roomInfo[row].exits);
    }

    int count = list_furnishings(parts, statue_plan);
    for (int type = 0; type < DUNGEON_TYPES; type++)
        add_room(&sceneFile, statueRoomNames[type], statue_plan, parts, count, 1 << SOUTH);

    count = list_furnishings(parts, event_plan);
    for (int i = 0; i < COUNT(event_rooms); i++) {
        const char *light = event_rooms[i].light;
        parts[count] = (ccPart){light, .motion = event_rooms[i].light_motion, .z = EVENT_LIGHT_HEIGHT,
                                .light = &event_light};
        add_room(&eventFile, event_rooms[i].name, event_plan, parts, count + (light != NULL), 1 << SOUTH)
            ->ambient = 0x684c48;
    }
}

void scene_files_build(void) {
    sceneFile = eventFile = effectFile = (ccStream){NULL};
    add_rooms();
    for (int type = 0; type < DUNGEON_TYPES; type++) {
        add_animation(&sceneFile, waterNames[type], water_parts, COUNT(water_parts), 1);
        add_animation(&sceneFile, doorNames[type], door_parts, COUNT(door_parts), DOOR_FRAMES);
    }
    for (int type = 0; type < COUNT(anmObjectNames); type++)
        add_animation(&sceneFile, anmObjectNames[type], crystal_parts, COUNT(crystal_parts), SPIN_FRAMES)
            ->hitRadius = 45;
    add_animation(&sceneFile, "ANM_sd5aw0_a", slab_parts, COUNT(slab_parts), 1)->hitRadius = 50;
    add_animation(&sceneFile, "ANM_sd5aw1_a", slab_parts, COUNT(slab_parts), 1)->hitRadius = 50;
    add_animation(&eventFile, "ANM_se4_2lea", leaf_parts, COUNT(leaf_parts), 1);

    ccStream_add(&sceneFile, &room_clut);
    ccStream_add(&sceneFile, &water_clut);
    for (int i = 0; i < COUNT(other_cluts); i++) ccStream_add(&sceneFile, &other_cluts[i]);
    for (int i = 0; i < COUNT(clumps); i++) ccStream_add(&sceneFile, &clumps[i]);
    for (int i = 0; i < COUNT(effects); i++) ccStream_add(&effectFile, &effects[i]);
}
