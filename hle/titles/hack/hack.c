/* The four .hack discs. Nothing here has been run against one, so every replacement starts off. */
#include "hle/titles/hack/hack.h"

#include "hle/titles/embed.h"
#include "hle/titles/titles.h"

const tw_replacement *const hack_replacements[] = {
    &direct_check_range, &distant_check_range, &spot_check_range,
    &omni_check_range,   &set_light_matrix,    &set_room,
    &set_water,          &set_light,           &set_object,
    &set_door,           &set_anm_object,      &fieldrand,
    &library_sqrt,       &entry_gimmick,       &check_scene_replace,
    &room_is_clear,      &field_is_clear,      NULL,
};

EMBED(infection_profile, TITLES_FOLDER "/hack/profile.ini");
EMBED(mutation_profile, TITLES_FOLDER "/hack/mutation.ini");
EMBED(outbreak_profile, TITLES_FOLDER "/hack/outbreak.ini");
EMBED(quarantine_profile, TITLES_FOLDER "/hack/quarantine.ini");

const tw_title hack_infection =
    TW_TITLE(.name = "hack", .profile = infection_profile, .replacements = hack_replacements);
const tw_title hack_mutation =
    TW_TITLE(.name = "hack-mutation", .profile = mutation_profile, .replacements = hack_replacements);
const tw_title hack_outbreak =
    TW_TITLE(.name = "hack-outbreak", .profile = outbreak_profile, .replacements = hack_replacements);
const tw_title hack_quarantine =
    TW_TITLE(.name = "hack-quarantine", .profile = quarantine_profile, .replacements = hack_replacements);
