/* The demo overlay: what the title screen has beyond the stage. */
#pragma once

#include "lib/types.h"

/* `progress` runs from 0 to 1. */
void title_draw(float progress) SYMBOL("ccDrawTitle__Ff");
