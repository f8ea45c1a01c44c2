/* The demo overlay: what the title screen has beyond the stage. */
#pragma once

#include "lib/types.h"

void title_draw(void) SYMBOL("ccDrawTitle__Fv");
