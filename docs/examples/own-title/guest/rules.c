/* The guest's keyframes, ray cast and blending rules. */
#include "engine.h"

#define EPSILON 0x1.0c6f7ap-20f /* 1e-6 */

/* The PS2's product depends on the order of its factors. This fixes the order, so that the source can be read
 * in place of the disassembly. */
static float times(float a, float b) {
    float product;
    __asm__("mul.s %0, %1, %2" : "=f"(product) : "f"(a), "f"(b));
    return product;
}

static int key_before(const Track *track, float frame) {
    int i = 0;
    while (i + 1 < track->count && track->keys[i + 1].frame <= frame) i++;
    return i;
}

static float sample(const Track *track, int component, float frame, float otherwise) {
    if (!track->count) return otherwise;
    const Key *key = &track->keys[key_before(track, frame)];
    if (frame <= key->frame || key == &track->keys[track->count - 1]) return key->values[component];
    float t = (frame - key->frame) / (key[1].frame - key->frame);
    return key->values[component] + times(t, key[1].values[component] - key->values[component]);
}

void mesh_look(const Model *model, int mesh, Look *look, float frame) {
    if (!model->has_mpr) {
        int index = frame;
        look->texture = index >= 0 && index < model->txa_count ? model->txa[index] : 0;
        return;
    }
    const Track *object = model->tracks, *own = model->meshes[mesh].tracks;
    look->alpha =
        times(times(look->alpha, sample(&object[ALPHA], 0, frame, 1)), sample(&own[ALPHA], 0, frame, 1));
    for (int i = 0; i < 3; i++) {
        look->diffuse[i] = times(sample(&object[DIFFUSE], i, frame, 1), sample(&own[DIFFUSE], i, frame, 1));
        look->ambient[i] =
            look->ambient[i] + sample(&object[AMBIENT], i, frame, 0) + sample(&own[AMBIENT], i, frame, 0);
    }
    /* A texture track belongs to the material, and the last mesh that has one wins. */
    for (int i = 0; i < model->mesh_count; i++) {
        const Track *track = &model->meshes[i].tracks[TEXTURE];
        if (track->count && model->meshes[i].material == model->meshes[mesh].material)
            look->texture = track->keys[key_before(track, frame)].values[0];
    }
}

static Vec minus(Vec a, Vec b) {
    return (Vec){a.x - b.x, a.y - b.y, a.z - b.z};
}

static float dot(Vec a, Vec b) {
    return times(a.x, b.x) + times(a.y, b.y) + times(a.z, b.z);
}

static Vec cross(Vec a, Vec b) {
    return (Vec){times(a.y, b.z) - times(a.z, b.y), times(a.z, b.x) - times(a.x, b.z),
                 times(a.x, b.y) - times(a.y, b.x)};
}

/* How far along the ray the triangle is, or 0. */
static float distance_to(const Vec corners[3], Vec origin, Vec direction) {
    Vec e = minus(corners[1], corners[0]), g = minus(corners[2], corners[0]), p = cross(direction, g);
    float determinant = dot(e, p);
    if (__builtin_fabsf(determinant) < EPSILON) return 0;
    Vec s = minus(origin, corners[0]), q = cross(s, e);
    float k = 1 / determinant, u = times(k, dot(s, p)), v = times(k, dot(direction, q)),
          t = times(k, dot(g, q));
    return u < 0 || u > 1 || v < 0 || u + v > 1 || t <= EPSILON ? 0 : t;
}

bool cast_ray(const Model *model, const Vec *origin, const Vec *direction, Vec *hit) {
    const Mesh *collision = 0, *end = model->meshes + model->mesh_count;
    for (const Mesh *mesh = model->meshes; mesh < end && !collision; mesh++)
        if (equal(mesh->name, "collision")) collision = mesh;

    float nearest = 0;
    for (const Mesh *mesh = model->meshes; mesh < end; mesh++) {
        if (collision ? mesh != collision : model->engine != SEAL || !mesh->height_detection) continue;
        for (int i = 0; i < mesh->triangle_count; i++) {
            float t = distance_to(model->triangles[mesh->first_triangle + i], *origin, *direction);
            if (t > 0 && (nearest == 0 || t < nearest)) nearest = t;
        }
    }
    if (nearest == 0) return false;
    *hit = (Vec){origin->x + times(nearest, direction->x), origin->y + times(nearest, direction->y),
                 origin->z + times(nearest, direction->z)};
    return true;
}

uint32_t blend_texel(uint32_t base, uint32_t second, int weight) {
    uint32_t texel = 0;
    for (int shift = 0; shift < 32; shift += 8)
        texel |= ((base >> shift & 255) * (255 - weight) + (second >> shift & 255) * weight) / 255 << shift;
    return texel;
}

bool uses_blending(const Model *model, int index, float alpha) {
    const Mesh *mesh = &model->meshes[index];
    if (alpha < 1) return true;
    if (model->engine == REIGN)
        return mesh->has_alpha && !contains(mesh->name, "(sprite)") &&
               !contains(mesh->material_name, "(sprite)");
    return contains(mesh->name, "(alpha)") || (mesh->has_alpha && contains(mesh->material_name, "(alpha)"));
}
