/* The title's structures, as a decompilation would recover them. Whoever includes this first defines `real`:
 * a float in the guest, and a tw_float in the plugin. */
#pragma once

#include <stdint.h>

enum { LIGHT_VALUES = 41, LIT_HEADER_SIZE = 8, LIT_SIZE = LIT_HEADER_SIZE + 4 * LIGHT_VALUES };
enum { MOST_KEYS = 8, MOST_MESHES = 6, MOST_TRIANGLES = 48, MOST_TXA_FRAMES = 32, LONGEST_LINE = 199 };

enum Engine { REIGN, TAPIR, SEAL };
enum Property { ALPHA, DIFFUSE, AMBIENT, TEXTURE, PROPERTIES };

typedef struct {
    real x, y, z;
} Vec;

typedef struct {
    real values[LIGHT_VALUES];
} LightParams;

typedef struct {
    int32_t frame;
    real values[3];
} Key;

/* Keys by rising frame; equal frames keep the file's order. */
typedef struct {
    int32_t count;
    Key keys[MOST_KEYS];
} Track;

typedef struct {
    char name[20], material_name[20];
    int32_t material, has_alpha, height_detection;
    int32_t first_triangle, triangle_count;
    Track tracks[PROPERTIES];
} Mesh;

typedef struct {
    int32_t engine, mesh_count, has_mpr, txa_count;
    uint32_t txa[MOST_TXA_FRAMES];
    Track tracks[PROPERTIES];
    Mesh meshes[MOST_MESHES];
    Vec triangles[MOST_TRIANGLES][3];
} Model;

/* How an instance, or one mesh of it, is drawn. */
typedef struct {
    real alpha, diffuse[3], ambient[3];
    int32_t texture;
} Look;
