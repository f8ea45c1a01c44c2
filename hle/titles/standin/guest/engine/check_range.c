/* Whether a light reaches a point. The order of every operation here is part of the result. */
#include "engine/light.h"
#include "lib/libc.h"

/* A light this faint counts as none. */
#define DIM (1.0f / 128)

const Vector lightVector = {0, 0, -1, 0};

/* Full strength up to `start`, and none at `end`. */
static float fade(float strength, float distance, float start, float end) {
    return distance <= start ? strength : times(strength, end - distance) / (end - start);
}

/* Finds the point in the beam's own space, with its depth along the beam as z. */
static bool within_depth(ccDirectLight *beam, const Vector *pos, Vector *local) {
    if (beam->matCalcSW) {
        ccCoord_SetLWMatrix(beam);
        sceVu0InversMatrix(&beam->inverse, &beam->world);
    }
    if (beam->intensity <= DIM) return false;
    sceVu0ApplyMatrix(local, &beam->inverse, pos);
    local->z = -local->z;
    return !(local->z < 0 || (beam->end != 0 && local->z > beam->end));
}

static float strength_at_depth(const ccDirectLight *beam, float depth) {
    return beam->end == 0 ? beam->intensity : fade(beam->intensity, depth, beam->start, beam->end);
}

static int shine(const ccDirectLight *beam, float strength, Vector *dir, Vector *color) {
    if (strength <= DIM) return 0;
    sceVu0ApplyMatrix(dir, &beam->world, &lightVector);
    sceVu0ScaleVector(color, &beam->color, strength);
    return 1;
}

int ccDirectLight_CheckRange(void *this, const Vector *pos, Vector *dir, Vector *color) {
    ccDirectLight *light = this;
    Vector local;
    if (!within_depth(light, pos, &local)) return 0;
    float squared = sum_of_squares(local.x, local.y);
    if (squared > light->r1Squared) return 0;
    float strength = strength_at_depth(light, local.z);
    return shine(light, fade(strength, sqrtf(squared), light->r0, light->r1), dir, color);
}

int ccSpotLight_CheckRange(void *this, const Vector *pos, Vector *dir, Vector *color) {
    ccSpotLight *light = this;
    Vector local;
    if (!within_depth(light, pos, &local)) return 0;
    float radius = sqrtf(sum_of_squares(local.x, local.y));
    float outer = times(light->tan1, local.z);
    if (radius > outer) return 0;
    float strength = strength_at_depth(light, local.z);
    return shine(light, fade(strength, radius, times(light->tan0, local.z), outer), dir, color);
}

int ccOmniLight_CheckRange(void *this, const Vector *pos, Vector *dir, Vector *color) {
    ccOmniLight *light = this;
    if (light->matCalcSW) ccCoord_SetLWMatrix(light);
    if (light->intensity <= DIM) return 0;
    Vector away;
    sceVu0SubVector(&away, pos, &light->pos);
    float squared = away.z * away.z + sum_of_squares(away.x, away.y);
    float strength = light->intensity;
    if (light->end != 0) {
        if (squared > light->endSquared) return 0;
        strength = fade(strength, sqrtf(squared), light->start, light->end);
    }
    if (strength <= DIM) return 0;
    sceVu0Normalize(dir, &away);
    sceVu0ScaleVector(color, &light->color, strength);
    return 1;
}

int ccDistantLight_CheckRange(void *this, const Vector *pos, Vector *dir, Vector *color) {
    ccDistantLight *light = this;
    if (light->matCalcSW) {
        ccCoord_SetLWMatrix(light);
        sceVu0ApplyMatrix(&light->direction, &light->world, &lightVector);
    }
    if (light->intensity <= DIM) return 0;
    *dir = light->direction;
    sceVu0ScaleVector(color, &light->color, light->intensity);
    return 1;
}
