/* The 3D part of a frame. Nothing is clipped: the camera keeps its distance, and far things are left out. */
#include "draw/draw.h"

#include "draw/packets.h"
#include "engine/draw_env.h"
#include "standin-strips.h"

enum { FOCAL_X = 690, FOCAL_Y = 740, FARTHEST_FROM_TARGET = 1600, GLOW_LIFT = 70, LIT_HEIGHT = 90 };
#define DEPTH_SCALE 0x1p30f

/* What strips.vsm reads. */
typedef struct {
    Matrix to_screen;
    Vector light_directions[3], light_colors[3], ambient;
    Vector scroll, limits;
    u64 gif_tag[2];
} Parameters;
HAS_SIZE(Parameters, STRIPS_PARAMETERS * 16);

ccDirectLight light;
u32 frame_count;

static ccLightGrp shared_lights;
static ccLight *spot_light;
static Mesh card;
static Matrix to_screen;
static Vector camera_target, camera_up, camera_forward;
static int selected_material;

static u32 unshaded(const Vector *position, const Vector *normal, u32 rgb) {
    return rgb;
}

static void make_shared_lights(void) {
    static const ccLightChunk shaft = {.type = LIGHT_DIRECT, 0xc8e8ff, 0.7f, 1500, 6000, 500, 1400};
    static const ccLightChunk spot = {.type = LIGHT_SPOT, 0xffe0d0, 0.35f, 1000, 2500, 0.1f, 0.35f};
    static const ccLightChunk sky = {.type = LIGHT_DISTANT, 0xff9870, 0.45f};
    beam_construct(&light, &shaft);
    spot_light = ccCreateLight(&spot);
    ccLight *sky_light = ccCreateLight(&sky);
    ccCoord_SetMatrix_PosRotZYX(sky_light, &AT(0, 0, 0), &(Vector){-0.3f, 1.1f});
    ccLightGrp_AddGrp(&shared_lights, &light);
    ccLightGrp_AddGrp(&shared_lights, spot_light);
    ccLightGrp_AddGrp(&shared_lights, sky_light);
    cc3d->sharedLights = &shared_lights;
}

void draw_start(void) {
    display_start();
    chain_reserve(0, vif_code(VIF_BASE, 0, STRIPS_PARAMETERS), vif_code(VIF_OFFSET, 0, STRIPS_BUFFER_SIZE));
    chain_refer(strips_code, sizeof strips_code / 16, vif_code(VIF_STCYCL, 0, 4 | 4 << 8),
                vif_code(VIF_MPG, COUNT(strips_code), 0));
    gs_write(GS_CLAMP, 0);
    textures_upload();
    models_build();
    mesh_begin(&card, TEXTURE_GLOW, 4, unshaded);
    mesh_card();
    mesh_end();
    make_shared_lights();
}

void aim_shared_lights(const Vector *centre, const Vector *figure) {
    float sway = 0.04f * sine(frame_count * 0.03f);
    ccCoord_SetMatrix_PosRotZYX(&light, &AT(centre->x - 700, centre->y - 900, 1800),
                                &(Vector){0.46f, sway - 0.37f});
    ccCoord_SetMatrix_PosRotZYX(spot_light, &AT(figure->x, figure->y - 900, 600), &(Vector){1.05f});
}

void select_material(enum Texture texture, enum Blend blend, bool depth_tested) {
    enum { MIX = 0x44, ADD = 0x48, DEPTH_ALWAYS = 0x30000, DEPTH_NOT_FARTHER = 0x50000 };
    int material = texture | blend << 8 | depth_tested << 16;
    if (material == selected_material) return;
    selected_material = material;
    texture_select(texture);
    gs_write(GS_ALPHA, blend == BLEND_ADD ? ADD : MIX);
    gs_write(GS_ZBUF, DEPTH_PAGE | (u64)(blend != BLEND_NONE) << 32);
    gs_write(GS_TEST, depth_tested ? DEPTH_NOT_FARTHER : DEPTH_ALWAYS);
}

static void place_camera(const Vector *target, float pitch, float distance) {
    static const Matrix projection = {{{FOCAL_X, 0, 0, 0},
                                       {0, -FOCAL_Y, 0, 0},
                                       {-SCREEN_CENTRE, -SCREEN_CENTRE, 0, -1},
                                       {0, 0, DEPTH_SCALE, 0}}};
    float c = cosine(pitch), s = sine(pitch);
    camera_target = *target;
    camera_up = (Vector){0, s, c, 0};
    camera_forward = (Vector){0, c, -s, 0};
    Matrix camera = {{{1, 0, 0, 0},
                      camera_up,
                      {0, -c, s, 0},
                      {target->x, target->y - c * distance, target->z + s * distance, 1}}};
    sceVu0InversMatrix(&camera, &camera);
    sceVu0MulMatrix(&to_screen, &projection, &camera);
}

void draw_begin(const Vector *target, float pitch, float distance) {
    place_camera(target, pitch, distance);
    selected_material = -1;
    select_material(TEXTURE_PLAIN, BLEND_NONE, false);
    gs_write(GS_FOGCOL, cc3d->fogColor);
    draw_sprite(0, 0, 0, SCREEN_WIDTH, SCREEN_HEIGHT, cc3d->fogColor, -1);
}

void light_at(Lighting *out, const Vector *position) {
    ccDrawEnv_SetLightMatrix(cc3d, &out->directions, &out->colors,
                             &AT(position->x, position->y, position->z + LIT_HEIGHT));
}

void stand_at(Matrix *out, const Vector *position, float angle, float scale) {
    float c = cosine(angle) * scale, s = sine(angle) * scale;
    *out =
        (Matrix){{{c, s, 0, 0}, {-s, c, 0, 0}, {0, 0, scale, 0}, {position->x, position->y, position->z, 1}}};
}

/* Adds a mesh to the chain. The caller fills in the lights of the result, unless that is null. */
static Parameters *send_mesh(const Mesh *mesh, const Matrix *world, enum Blend blend) {
    enum { ST_RGBAQ_XYZF2 = 0x412 };
    float away = sum_of_squares(world->row[3].x - camera_target.x, world->row[3].y - camera_target.y);
    if (away > FARTHEST_FROM_TARGET * FARTHEST_FROM_TARGET) return NULL;

    select_material(mesh->texture, blend, true);
    Parameters *sent = chain_reserve(STRIPS_PARAMETERS, 0, vif_code(VIF_UNPACK_V4_32, STRIPS_PARAMETERS, 0));
    chain_refer(mesh->stream, mesh->quadwords, 0, 0);
    sceVu0MulMatrix(&sent->to_screen, &to_screen, world);
    float fog_slope = (cc3d->fogNearPercent - cc3d->fogFarPercent) * 2.55f / (cc3d->fogFar - cc3d->fogNear);
    sent->scroll = (Vector){0, 0, 1, fog_slope};
    sent->limits = (Vector){255, 0, 0, 255 - cc3d->fogNearPercent * 2.55f - fog_slope * cc3d->fogNear};
    u64 prim = PRIM_STRIP | PRIM_SMOOTH | PRIM_TEXTURED | (blend == BLEND_NONE ? PRIM_FOGGED : PRIM_BLENDED);
    sent->gif_tag[0] = 1ull << 46 | prim << 47 | 3ull << 60;
    sent->gif_tag[1] = ST_RGBAQ_XYZF2;
    return sent;
}

void draw_model(enum Model model, const Matrix *world, const Lighting *lighting) {
    Parameters *sent = send_mesh(&models[model], world, BLEND_NONE);
    if (!sent) return;
    for (int i = 0; i < 3; i++) {
        sceVu0ApplyMatrix(&sent->light_directions[i], &lighting->directions, &world->row[i]);
        sent->light_colors[i] = lighting->colors.row[i];
    }
    sent->ambient = lighting->colors.row[3];
}

void draw_tinted(const Mesh *mesh, const Matrix *world, enum Blend blend, const Vector *tint, float scroll_u,
                 float scroll_v) {
    Parameters *sent = send_mesh(mesh, world, blend);
    if (!sent) return;
    sent->ambient = *tint;
    sent->scroll.x = scroll_u;
    sent->scroll.y = scroll_v;
}

static void draw_card(enum Texture texture, const Matrix *world, u32 rgb, float alpha) {
    Vector tint;
    ccSetColor(&tint, rgb, clamp(alpha, 0, 1.99f));
    card.texture = texture;
    draw_tinted(&card, world, rgb ? BLEND_ADD : BLEND_MIX, &tint, 0, 0);
}

void draw_glow(const Vector *position, float radius, u32 rgb, float alpha) {
    /* Nearer than what it comes from, so that that does not cut into it. */
    Matrix world = {{{radius, 0, 0, 0}}};
    sceVu0ScaleVector(&world.row[1], &camera_up, radius);
    world.row[3] = AT(position->x, position->y - camera_forward.y * GLOW_LIFT,
                      position->z - camera_forward.z * GLOW_LIFT);
    draw_card(TEXTURE_GLOW, &world, rgb, alpha);
}

void draw_on_floor(enum Texture texture, const Vector *position, float radius, float angle, u32 rgb,
                   float alpha) {
    Matrix world;
    stand_at(&world, &AT(position->x, position->y, 2), angle, radius);
    draw_card(texture, &world, rgb, alpha);
}

void draw_shadow(const Vector *position, float radius) {
    draw_on_floor(TEXTURE_GLOW, position, 1.5f * radius, 0, 0, 1.5f);
}
