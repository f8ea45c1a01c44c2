/* Rugrats: Search for Reptar. Nothing here has been run against the disc, so every replacement starts off. */
#include "hle/titles/rugrats/rugrats.h"

#include "hle/titles/embed.h"
#include "hle/titles/titles.h"

EMBED(rugrats_profile, TITLES_FOLDER "/rugrats/profile.ini");

static const tw_replacement *const replacements[] = {
    &rugrats_rand, &rugrats_rsin, &rugrats_is_running, &rugrats_body_box, &rugrats_find_touched, NULL};

const tw_title rugrats =
    TW_TITLE(.name = "rugrats", .profile = rugrats_profile, .replacements = replacements);
