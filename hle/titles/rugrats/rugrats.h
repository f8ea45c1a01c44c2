/* The game's structures, as far as they are documented. The facts are the work of the Toyz/rugrats port.
 * 4096 is 1.0, and a full turn. */
#pragma once

#include <twinstep.h>

enum { ONE_SHIFT = 12, FULL_TURN = 4096, HALF_TURN = 2048, QUARTER_TURN = 1024 };
enum axis { X, Y, Z, AXES };

typedef struct box {
    int16_t low[AXES], unused_low, high[AXES], unused_high;
} box;

typedef union model {
    TW_AT(0x0a, uint16_t box_count);
    TW_AT(0x0c, tw_address boxes);
} model;

typedef union hierarchy {
    TW_AT(0x04, box box);
} hierarchy;

enum { OBJECT_HAS_AI = 0x4000 };

typedef union object {
    TW_AT(0x00, uint32_t flags);
    TW_AT(0x04, int16_t rotation[AXES][AXES]);
    TW_AT(0x18, int32_t position[AXES]);
    TW_AT(0x24, int16_t heading);
    TW_AT(0x54, tw_address use);
    TW_AT(0x74, tw_address resting_on_it);
    TW_AT(0x88, tw_address model);
    TW_AT(0xa6, uint8_t is_character);
} object;

typedef union body {
    object object;
    TW_AT(0xf4, tw_address touched);
    TW_AT(0xf8, tw_address stood_on);
    TW_AT(0x100, tw_address nearby);
    TW_AT(0x154, tw_address hierarchy);
    TW_AT(0x184, int32_t speed);
    TW_AT(0x1b0, uint16_t stick);
    TW_AT(0x1f0, tw_address carried);
} body;

typedef struct list_node {
    tw_address previous, next, item;
} list_node;

extern const tw_replacement rugrats_rand, rugrats_rsin, rugrats_is_running, rugrats_body_box,
    rugrats_find_touched;
