/* Drawing a frame: the camera, meshes, glows and text. The world's z axis points up. */
#pragma once

#include "draw/mesh.h"
#include "draw/models.h"
#include "engine/light.h"

enum Blend { BLEND_NONE, BLEND_MIX, BLEND_ADD };

typedef struct {
    Matrix directions, colors;
} Lighting;

/* The shaft of light from above that every scene has. */
extern ccDirectLight light;

/* Frames since start-up, for whatever moves by itself. */
extern u32 frame_count;

/* Starts the display, and makes the textures, the models and the lights that all scenes share. */
void draw_start(void);
/* Hangs the shared lights over a scene's centre, with the spot light on `figure`. */
void aim_shared_lights(const Vector *centre, const Vector *figure);
/* Clears to the fog's colour. The camera looks north and `pitch` radians down, from `distance` away. */
void draw_begin(const Vector *target, float pitch, float distance);

/* The lights that reach a point a little above `position`. */
void light_at(Lighting *out, const Vector *position);
/* At `position`, turned about z, and scaled. */
void stand_at(Matrix *out, const Vector *position, float angle, float scale);

void draw_model(enum Model model, const Matrix *world, const Lighting *lighting);
/* An unlit mesh, its colours multiplied by `tint`, which has alpha in w. */
void draw_tinted(const Mesh *mesh, const Matrix *world, enum Blend blend, const Vector *tint, float scroll_u,
                 float scroll_v);
/* A patch of added light that faces the camera. */
void draw_glow(const Vector *position, float radius, u32 rgb, float alpha);
void draw_on_floor(enum Texture texture, const Vector *position, float radius, float angle, u32 rgb,
                   float alpha);
void draw_shadow(const Vector *position, float radius);

/* In screen pixels, over everything else. Here 0xff is full for colours, and 0x80 for alpha. */
void draw_panel(int x, int y, int width, int height, u32 rgba);
void draw_text(int x, int y, int scale, u32 rgb, const char *text);
void draw_centred_text(int y, int scale, u32 rgb, const char *text);
/* `darkness` is from 0 to 1. */
void draw_fade(float darkness);

/* For draw/ alone. */
void select_material(enum Texture texture, enum Blend blend, bool depth_tested);
void draw_sprite(u32 flags, int x, int y, int width, int height, u32 rgba, int cell);
extern Mesh models[MODEL_COUNT];
void models_build(void);
