/* Each native function copies the guest's structure, works on the copy, and stores it back. */
#pragma once

#include <twinstep.h>

typedef tw_float real;
#include "../layouts.h"

/* Argument `index` as a pointer to a guest `type`, for TW_GET and TW_SET. */
#define POINTER(type, index) TW_POINTER(type, tw_argument(cpu, index))

tw_native lit_load, txa_load, mpr_load, opr_load;
tw_native mesh_look, cast_ray, blend_texel, uses_blending;
