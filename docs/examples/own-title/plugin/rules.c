/* Native keyframes, ray cast and blending rules, in the guest's arithmetic and its order of operations. */
#include "plugin.h"

#include <string.h>

#define ADD(a, b) tw_fadd(cpu, a, b)
#define SUB(a, b) tw_fsub(cpu, a, b)
#define MUL(a, b) tw_fmul(cpu, a, b)

static const tw_float zero = {0}, one = {0x3f800000}, epsilon = {0x358637bd};

static bool less(tw_float a, tw_float b) {
    return tw_fcompare(a, b) < 0;
}

/* The last key at or before the frame, or else the first. */
static const Key *current_key(const Track *track, tw_float frame) {
    const Key *key = &track->keys[track->count - 1];
    while (key > track->keys && less(frame, tw_float_from_int(key->frame))) key--;
    return key;
}

static tw_float sample(tw_cpu *cpu, const Track *track, int component, tw_float frame,
                       tw_float with_no_keys) {
    if (track->count == 0) return with_no_keys;
    const Key *key = current_key(track, frame), *next = key + 1;
    tw_float start = tw_float_from_int(key->frame), value = key->values[component];
    if (next == &track->keys[track->count] || !less(start, frame)) return value;
    tw_float t = tw_fdiv(cpu, SUB(frame, start), tw_float_from_int(next->frame - key->frame));
    return ADD(value, MUL(t, SUB(next->values[component], value)));
}

static void apply_mpr(tw_cpu *cpu, const Model *model, const Mesh *mesh, tw_float frame, Look *look) {
    const Track *object = model->tracks, *own = mesh->tracks;
    look->alpha = MUL(MUL(look->alpha, sample(cpu, &object[ALPHA], 0, frame, one)),
                      sample(cpu, &own[ALPHA], 0, frame, one));
    for (int i = 0; i < 3; i++) {
        look->diffuse[i] =
            MUL(sample(cpu, &object[DIFFUSE], i, frame, one), sample(cpu, &own[DIFFUSE], i, frame, one));
        look->ambient[i] = ADD(look->ambient[i], sample(cpu, &object[AMBIENT], i, frame, zero));
        look->ambient[i] = ADD(look->ambient[i], sample(cpu, &own[AMBIENT], i, frame, zero));
    }
    for (const Mesh *other = model->meshes; other < model->meshes + model->mesh_count; other++)
        if (other->material == mesh->material && other->tracks[TEXTURE].count)
            look->texture = tw_float_to_int(current_key(&other->tracks[TEXTURE], frame)->values[0]);
}

void mesh_look(tw_cpu *cpu, void *user) {
    Model model = TW_GET(cpu, *POINTER(Model, 0));
    Look look = TW_GET(cpu, *POINTER(Look, 2));
    tw_float frame = tw_float_argument(cpu, 0);
    uint32_t whole_frame = (uint32_t)tw_float_to_int(frame);
    if (model.has_mpr) apply_mpr(cpu, &model, &model.meshes[tw_argument(cpu, 1)], frame, &look);
    else look.texture = whole_frame < (uint32_t)model.txa_count ? (int32_t)model.txa[whole_frame] : 0;
    TW_SET(cpu, *POINTER(Look, 2), look);
}

static Vec minus(tw_cpu *cpu, Vec a, Vec b) {
    return (Vec){SUB(a.x, b.x), SUB(a.y, b.y), SUB(a.z, b.z)};
}

static tw_float dot(tw_cpu *cpu, Vec a, Vec b) {
    return ADD(ADD(MUL(a.x, b.x), MUL(a.y, b.y)), MUL(a.z, b.z));
}

static Vec cross(tw_cpu *cpu, Vec a, Vec b) {
    return (Vec){SUB(MUL(a.y, b.z), MUL(a.z, b.y)), SUB(MUL(a.z, b.x), MUL(a.x, b.z)),
                 SUB(MUL(a.x, b.y), MUL(a.y, b.x))};
}

/* Moller and Trumbore's test, from both sides. */
static bool hits_triangle(tw_cpu *cpu, const Vec corners[3], Vec origin, Vec direction, tw_float *t) {
    Vec e = minus(cpu, corners[1], corners[0]), g = minus(cpu, corners[2], corners[0]);
    Vec p = cross(cpu, direction, g), s = minus(cpu, origin, corners[0]), q = cross(cpu, s, e);
    tw_float determinant = dot(cpu, e, p);
    if (less(tw_fabs(determinant), epsilon)) return false;
    tw_float k = tw_fdiv(cpu, one, determinant), u = MUL(k, dot(cpu, s, p)),
             v = MUL(k, dot(cpu, direction, q));
    *t = MUL(k, dot(cpu, g, q));
    return !less(u, zero) && !less(one, u) && !less(v, zero) && !less(one, ADD(u, v)) && less(epsilon, *t);
}

/* A bit for each mesh that a ray can hit. */
static unsigned solid_meshes(const Model *model) {
    unsigned flagged = 0;
    for (int i = 0; i < model->mesh_count; i++) {
        if (strcmp(model->meshes[i].name, "collision") == 0) return 1u << i;
        if (model->engine == SEAL && model->meshes[i].height_detection) flagged |= 1u << i;
    }
    return flagged;
}

void cast_ray(tw_cpu *cpu, void *user) {
    Model model = TW_GET(cpu, *POINTER(Model, 0));
    Vec origin = TW_GET(cpu, *POINTER(Vec, 1)), direction = TW_GET(cpu, *POINTER(Vec, 2));
    unsigned solid = solid_meshes(&model);
    bool found = false;
    tw_float nearest = zero, t;
    for (int index = 0; index < model.mesh_count; index++) {
        const Mesh *mesh = &model.meshes[index];
        for (int i = 0; solid >> index & 1 && i < mesh->triangle_count; i++) {
            if (!hits_triangle(cpu, model.triangles[mesh->first_triangle + i], origin, direction, &t))
                continue;
            if (!found || less(t, nearest)) nearest = t;
            found = true;
        }
    }
    if (found)
        TW_SET(cpu, *POINTER(Vec, 3),
               {ADD(origin.x, MUL(nearest, direction.x)), ADD(origin.y, MUL(nearest, direction.y)),
                ADD(origin.z, MUL(nearest, direction.z))});
    tw_return(cpu, found);
}

void blend_texel(tw_cpu *cpu, void *user) {
    tw_quad base = {.u32 = {tw_argument(cpu, 0)}}, second = {.u32 = {tw_argument(cpu, 1)}};
    uint32_t weight = tw_argument(cpu, 2);
    for (int i = 0; i < 4; i++)
        base.u8[i] = (uint8_t)((base.u8[i] * (255 - weight) + second.u8[i] * weight) / 255);
    tw_return(cpu, base.u32[0]);
}

void uses_blending(tw_cpu *cpu, void *user) {
    Model *model = POINTER(Model, 0);
    Mesh mesh = TW_GET(cpu, model->meshes[tw_argument(cpu, 1)]);
    bool by_tags =
        TW_GET(cpu, model->engine) == REIGN
            ? mesh.has_alpha && !strstr(mesh.name, "(sprite)") && !strstr(mesh.material_name, "(sprite)")
            : strstr(mesh.name, "(alpha)") || (mesh.has_alpha && strstr(mesh.material_name, "(alpha)"));
    tw_return(cpu, by_tags || less(tw_float_argument(cpu, 0), one));
}
