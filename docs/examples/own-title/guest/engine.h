/* The functions that the plugin replaces. Text ends with a NUL. */
#pragma once

#include <stdbool.h>

typedef float real;
#include "../layouts.h"

/* Leaves `params` alone unless the size, the magic and the version are right. */
bool lit_load(LightParams *params, const uint8_t *file, int size);
void txa_load(Model *model, const char *text);
void mpr_load(Model *model, const char *text);
void opr_load(Model *model, const char *text);

/* Combines `look`, which is the instance's, with the model's and the mesh's keys at `frame`. */
void mesh_look(const Model *model, int mesh, Look *look, float frame);
/* Finds the nearest hit. A miss leaves `hit` alone. */
bool cast_ray(const Model *model, const Vec *origin, const Vec *direction, Vec *hit);
/* A blend group's texel, in RGBA bytes. The weight is out of 255. */
uint32_t blend_texel(uint32_t base, uint32_t second, int weight);
/* Whether a mesh is blended, rather than alpha-tested. */
bool uses_blending(const Model *model, int mesh, float alpha);

bool contains(const char *text, const char *part);
bool equal(const char *a, const char *b);
