/* Meshes: VIF streams of triangle strips for strips.vsm, built from simple shapes, one mesh at a time. */
#pragma once

#include "draw/textures.h"
#include "lib/vu0.h"

typedef struct {
    u32 *stream;
    int capacity, quadwords;
    enum Texture texture;
} Mesh;

/* Gives a vertex of an unlit mesh its final colour. */
typedef u32 Shader(const Vector *position, const Vector *normal, u32 rgb);

/* One ring of a turned shape. Repeating a ring makes a sharp edge. */
typedef struct {
    s16 radius, z;
} Ring;

/* With no shader the mesh is lit as it is drawn. The mesh keeps its memory from one build to the next. */
void mesh_begin(Mesh *mesh, enum Texture texture, int most_vertices, Shader *shader);
void mesh_end(void);

/* Colours have red in the low byte, and 0x80 leaves the texture as it is. */

/* A parallelogram of `columns` by `rows` quads, facing the side from which `across` turns left on to `up`. */
void mesh_grid(Vector corner, Vector across, Vector up, int columns, int rows, u32 rgb);
/* A square of side 2 around the origin, with the whole texture on it. */
void mesh_card(void);
/* Without its underside. */
void mesh_box(Vector low, Vector high, u32 rgb);
void mesh_lathe(Vector base, int sides, u32 rgb, const Ring *rings, int count);

#define LATHE(base, sides, rgb, ...) \
    mesh_lathe(base, sides, rgb, (const Ring[]){__VA_ARGS__}, COUNT(((const Ring[]){__VA_ARGS__})))
#define AT(x, y, z) ((Vector){x, y, z, 1})
