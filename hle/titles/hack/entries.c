/* What is put in a field or a dungeon on entering it, and whether it has been cleared. */
#include "hle/titles/hack/facts.h"
#include "hle/titles/hack/hack.h"

/* One field of the second volume has no magic circles in its dungeon. */
enum { VOLUME_WITHOUT_CIRCLES = 2, FIELD_WITHOUT_CIRCLES = 27 };

/* Unlike a dungeon, a field is not marked as filled here. */
static void fill_field(tw_cpu *cpu, WORLD_MAN *self, ccGame *game) {
    if (TW_GET(cpu, self->field_is_filled) || (TW_GET(cpu, game->field) && TW_GET(cpu, self->is_hand_made)))
        return;
    tw_address field = TW_GET(cpu, self->field);
    TW_CALL(cpu, "WORLD::SetFood", field);
    TW_CALL(cpu, "WORLD::SetMagicCircle", field);
    TW_CALL(cpu, "WORLD::SetSpecialObj", field);
}

static void fill_dungeon(tw_cpu *cpu, WORLD_MAN *self, ccGame *game) {
    int32_t index = TW_GET(cpu, game->dungeon);
    tw_address dungeon = TW_GET(cpu, self->dungeons[index]);
    if (!TW_GET(cpu, self->dungeon_is_filled[index])) {
        TW_CALL(cpu, "DUNGEON::SetItemBox", dungeon);
        if (tw_load32(cpu, tw_address_of(cpu, "volumeNum")) != VOLUME_WITHOUT_CIRCLES ||
            TW_GET(cpu, game->field) != FIELD_WITHOUT_CIRCLES)
            TW_CALL(cpu, "DUNGEON::SetMagicCircle", dungeon);
        TW_CALL(cpu, "DUNGEON::SetIDOL", dungeon);
        TW_SET(cpu, self->dungeon_is_filled[index], 1);
    }
    TW_CALL(cpu, "DUNGEON::EntryBreakObject", dungeon);
}

static void fill_world(tw_cpu *cpu, void *user) {
    WORLD_MAN *self = ARGUMENT(cpu, WORLD_MAN, 0);
    int32_t mode = TW_GET(cpu, self->mode);
    if (mode == MODE_FIELD) fill_field(cpu, self, GLOBAL(cpu, ccGame, "game"));
    else if (mode == MODE_DUNGEON) fill_dungeon(cpu, self, GLOBAL(cpu, ccGame, "game"));
}

static void scene_has_changed(tw_cpu *cpu, void *user) {
    ccGame game = TW_GET(cpu, *ARGUMENT(cpu, ccGame, 0));
    tw_return(cpu, game.area != game.previous_area || game.town != game.previous_town ||
                       game.field != game.previous_field || game.dungeon != game.previous_dungeon);
}

typedef bool entry_test(tw_cpu *cpu, ccEntry *entry);

static bool list_has(tw_cpu *cpu, entry_list list, entry_test *test) {
    ccEntry *entry = TW_POINTER(ccEntry, list.head);
    for (int32_t i = 0; i < list.count; i++, entry = TW_FOLLOW(cpu, ccEntry, entry->next))
        if (test(cpu, entry)) return true;
    return false;
}

static bool has_no_enemy_or_circle(tw_cpu *cpu, entry_test *test) {
    ccEntryCtrl *control = GLOBAL(cpu, ccEntryCtrl, "g_entCtrl");
    return !list_has(cpu, TW_GET(cpu, control->enemies), test) &&
           !list_has(cpu, TW_GET(cpu, control->circles), test);
}

static bool is_in_room_asked(tw_cpu *cpu, ccEntry *entry) {
    return TW_GET(cpu, entry->floor) == (int32_t)tw_argument(cpu, 0) &&
           TW_GET(cpu, entry->room) == (int32_t)tw_argument(cpu, 1);
}

static bool is_switched_on(tw_cpu *cpu, ccEntry *entry) {
    return TW_GET(cpu, entry->flags) & ENTRY_SWITCHED_ON;
}

static void check_room(tw_cpu *cpu, void *user) {
    tw_return(cpu, has_no_enemy_or_circle(cpu, is_in_room_asked));
}

static void check_field(tw_cpu *cpu, void *user) {
    tw_return(cpu, has_no_enemy_or_circle(cpu, is_switched_on));
}

static bool can_fill_world(tw_cpu *cpu, void *user, tw_error *error) {
    return need_symbols(cpu, (const char *[]){"game", "worldman", "volumeNum", NULL}, error);
}

static bool can_check_entries(tw_cpu *cpu, void *user, tw_error *error) {
    return need_symbols(cpu, (const char *[]){"g_entCtrl", NULL}, error);
}

const tw_replacement entry_gimmick = {
    .name = "EntryGimmick",
    .where = "WORLD_MAN::EntryGimmick",
    .native = fill_world,
    .returns = TW_RETURNS_NOTHING,
    .callees = (const char *const[]){"WORLD::SetFood", "WORLD::SetMagicCircle", "WORLD::SetSpecialObj",
                                     "DUNGEON::SetItemBox", "DUNGEON::SetMagicCircle", "DUNGEON::SetIDOL",
                                     "DUNGEON::EntryBreakObject", NULL},
    .cycles = 50,
    .check = can_fill_world,
    .generator = generate_world,
};

const tw_replacement check_scene_replace = {
    .name = "CheckSceneReplace",
    .where = "ccGame::CheckSceneReplace",
    .native = scene_has_changed,
    .returns = TW_RETURNS_BYTE,
    .cycles = 20,
    .generator = generate_scene_change,
};

/* Despite the name, 1 means that nothing is there. */
const tw_replacement room_is_clear = {
    .name = "ccCheckActiveObject",
    .where = "ccCheckActiveObject__Fii",
    .native = check_room,
    .returns = TW_RETURNS_BYTE,
    .cycles = 50,
    .check = can_check_entries,
    .generator = generate_entries,
};

const tw_replacement field_is_clear = {
    .where = "ccCheckActiveObject__Fv",
    .native = check_field,
    .returns = TW_RETURNS_BYTE,
    .cycles = 50,
    .check = can_check_entries,
    .generator = generate_entries,
};
