/* The plain rasteriser: turns shapes into fragments, one at a time, within the canvas's clip. */
#pragma once

#include "gs/ps2/raster/pixel.h"

void raster_shape(struct canvas *canvas, const struct shape *shape);
