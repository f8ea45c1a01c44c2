/* The middle row and column stay clear, since any side may have a door. */
#include "gcmn/plans.h"

const char *const room_plans[ROOM_PLANS] = {
    "mk0...1bm"
    "k~~~=~~~."
    "w~o~=~o~w"
    ".~~s=g~~."
    ".===.===."
    ".~~g=s~~."
    "W~o~=~o~4"
    "4~~~=~~~k"
    "mb2...3km",

    "bk.m.m.kg"
    "k.0....4."
    ".wP...P2."
    "m...e...m"
    "....c...."
    ".4.....3."
    ".~~s.s~~."
    ".o~~.~~ow"
    "k~~~.~~~k",

    "~~~m.m~~~"
    "~o~~=~~o~"
    "~~P0.1P~~"
    "~~g...b~~"
    "==..e..=="
    "~~k...g~~"
    "~~s4.4s~~"
    "~o~~=~~o~"
    "~~~~=~~~~",

    "Pb.m.m.bP"
    ".a.2.3.w."
    "k4.....0k"
    ".Pg...gP."
    "....c...."
    "..s...s.."
    "w...e...W"
    ".1k...k4."
    "m.......m",

    "m~~~.bk0m"
    "~~o~...k."
    "~o~~..P.w"
    "~~~s...3."
    "====....."
    ".2...s~~~"
    "4.g..~~o~"
    "k...e~o~~"
    "mkw4.~~~m",

    "mssssssss"
    "sssssssss"
    "sssssssss"
    "ssssssmao"
    "wwwwwwWWW"
    "WWWgggggg"
    "ggggg0011"
    "223344444"
    ".bcekI...",
};

const char statue_plan[] = "~~~m.m~~~"
                           "~o~.I.~o~"
                           "~~~g.g~~~"
                           "~~~~=~~~~"
                           "Pb.....bP"
                           ".0.....1."
                           "k.s...s.k"
                           ".4.....4."
                           "m.......m";

const char event_plan[] = "m~~~~~~~m"
                          "~~o~~~o~~"
                          "~oP...Po~"
                          "~~.....~~"
                          "~~g.>.g~~"
                          "~~.....~~"
                          "~os...so~"
                          "~~~~=~~~~"
                          "m~~~=~~~m";
