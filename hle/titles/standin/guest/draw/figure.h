/* The figure that the player walks. */
#pragma once

#include "lib/vu0.h"

typedef struct {
    Vector position;
    float heading; /* radians to the left of north */
    float stride;  /* the phase of its walk */
    float pace;    /* from 0, standing, to 1 */
} Figure;

extern Figure figure;

/* Its solid parts. What is see-through follows once everything solid is drawn. */
void figure_draw(void);
void figure_draw_glows(void);

/* A part that is joined on to `parent` at `joint`, and swung forward by `angle`. */
void hinge(Matrix *out, const Matrix *parent, const Vector *joint, float angle);
