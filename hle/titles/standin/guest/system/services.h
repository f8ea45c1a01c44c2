/* Files, modules, the pad, the card and sound. Calls from the game's thread never block. */
#pragma once

#include "iop/sound.h"
#include "lib/types.h"

enum { OVERLAY_GCMN = 1, OVERLAY_DEMO = 2 };
enum { PAD_UP = 1 << 4, PAD_RIGHT = 1 << 5, PAD_DOWN = 1 << 6, PAD_LEFT = 1 << 7 };

typedef struct {
    u16 buttons;
    s8 x, y; /* the left stick; down is positive */
} Pad;

typedef struct {
    char magic[4];
    u32 version, depth, gems;
} SaveData;

/* These three begin work in the background. */
void services_start(void);
void overlay_request(int id);
void save_request(u32 depth, u32 gems);
bool services_idle(void);

/* Without the disc, a request leaves the resident overlay as it is. */
int overlay_resident(void);
Pad pad_read(void);
void sound_play(enum Sound sound);

/* Reads an overlay to `window`, clears its bss and runs its constructors. Returns 0 if it cannot be opened.
 */
int mwLoadOverlay(const char *path, void *window) SYMBOL("mwLoadOverlay");
