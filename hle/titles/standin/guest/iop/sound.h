/* The sound module's server. A call's function number is the sound to play. */
#pragma once

#define SOUND_SERVER 0x54574e01

enum Sound { SOUND_TITLE, SOUND_DOOR, SOUND_GEM, SOUND_POP, SOUND_CIRCLE, SOUND_WARP, SOUND_COUNT };
