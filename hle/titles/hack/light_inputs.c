/* Random lights and light groups, built from the documented layouts alone, so that they serve any disc. */
#include "hle/titles/hack/facts.h"
#include "hle/titles/hack/hack.h"

enum { LIGHT_ROOM = 0x200, ENVIRONMENT_ROOM = 0x200, MOST_LIGHTS = 6, WORLD_SIZE = 600 };

static vector draw_vector(tw_inputs *inputs, double low, double high, tw_float w) {
    vector v = {.w = w};
    v.x = tw_draw_float(inputs, low, high);
    v.y = tw_draw_float(inputs, low, high);
    v.z = tw_draw_float(inputs, low, high);
    return v;
}

static matrix draw_matrix(tw_inputs *inputs) {
    matrix m;
    for (int row = 0; row < 3; row++) m.rows[row] = draw_vector(inputs, -1, 1, ZERO);
    m.rows[3] = draw_vector(inputs, -WORLD_SIZE, WORLD_SIZE, ONE);
    return m;
}

static struct reach draw_reach(tw_inputs *inputs) {
    struct reach reach;
    reach.intensity = tw_draw_float(inputs, 0, 2);
    reach.start = tw_draw_float(inputs, 0, WORLD_SIZE);
    reach.end = tw_draw_integer(inputs, 0, 3) ? tw_draw_float(inputs, 0, 3 * WORLD_SIZE) : ZERO;
    return reach;
}

static void draw_beam(tw_cpu *cpu, tw_inputs *inputs, ccLight *light, enum light_type type) {
    ccDirectLight *direct = (ccDirectLight *)light;
    ccSpotLight *spot = (ccSpotLight *)light;
    TW_SET(cpu, *inverse_of(cpu, light, type), draw_matrix(inputs));
    TW_SET(cpu, direct->colour, draw_vector(inputs, 0, 1, ONE));
    TW_SET(cpu, direct->reach, draw_reach(inputs));
    if (type == LIGHT_SPOT) {
        TW_SET(cpu, spot->inner_tangent, tw_draw_float(inputs, 0, 2));
        TW_SET(cpu, spot->outer_tangent, tw_draw_float(inputs, 0, 6));
        return;
    }
    TW_SET(cpu, direct->inner_radius, tw_draw_float(inputs, 0, WORLD_SIZE));
    TW_SET(cpu, direct->outer_radius, tw_draw_float(inputs, 0, 3 * WORLD_SIZE));
    TW_SET(cpu, direct->outer_radius_squared, tw_draw_float(inputs, 0, 9 * WORLD_SIZE * WORLD_SIZE));
}

static ccLight *draw_light(tw_cpu *cpu, tw_inputs *inputs, enum light_type type) {
    ccLight *light = TW_POINTER(ccLight, tw_stack_alloc(cpu, LIGHT_ROOM));
    ccDistantLight *distant = (ccDistantLight *)light;
    ccOmniLight *omni = (ccOmniLight *)light;
    TW_SET(cpu, light->type, type);
    TW_SET(cpu, light->coord.world, draw_matrix(inputs));
    TW_SET(cpu, light->coord.local, draw_matrix(inputs));
    TW_SET(cpu, light->coord.is_dirty,
           is_chosen(cpu, "light_rebuild", "first") && tw_draw_integer(inputs, 0, 1));
    if (type == LIGHT_DISTANT) {
        TW_SET(cpu, distant->intensity, tw_draw_float(inputs, 0, 2));
        TW_SET(cpu, distant->colour, draw_vector(inputs, 0, 1, ONE));
        TW_SET(cpu, distant->direction, draw_vector(inputs, -1, 1, ZERO));
    } else if (type == LIGHT_OMNI) {
        TW_SET(cpu, omni->colour, draw_vector(inputs, 0, 1, ONE));
        TW_SET(cpu, omni->reach, draw_reach(inputs));
        TW_SET(cpu, omni->end_squared, tw_draw_float(inputs, 0, 9 * WORLD_SIZE * WORLD_SIZE));
    } else {
        draw_beam(cpu, inputs, light, type);
    }
    return light;
}

static tw_address draw_point(tw_cpu *cpu, tw_inputs *inputs) {
    vector point = draw_vector(inputs, -WORLD_SIZE, WORLD_SIZE, ONE);
    return tw_stack_copy(cpu, &point, sizeof point);
}

void generate_light_check(tw_cpu *cpu, tw_inputs *inputs, void *user) {
    TW_PASS(inputs, draw_light(cpu, inputs, *(const enum light_type *)user));
    for (unsigned position = 1; position <= RANGE_ARGUMENTS; position++)
        TW_PASS(inputs, position == range_argument_position(cpu, RANGE_POINT)
                            ? draw_point(cpu, inputs)
                            : tw_stack_alloc(cpu, sizeof(vector)));
}

/* In no order of priority, unlike the game's, so that every way of ranking is met. */
static void draw_group(tw_cpu *cpu, tw_inputs *inputs, tw_address group) {
    static const char *const vtables[] = {[LIGHT_DISTANT] = "__vt__14ccDistantLight",
                                          [LIGHT_DIRECT] = "__vt__13ccDirectLight",
                                          [LIGHT_SPOT] = "__vt__11ccSpotLight",
                                          [LIGHT_OMNI] = "__vt__11ccOmniLight"};
    tw_address link = group + fact(cpu, "light_group_head");
    for (int64_t left = tw_draw_integer(inputs, 0, MOST_LIGHTS); left > 0; left--) {
        enum light_type type = tw_draw_integer(inputs, LIGHT_DISTANT, LIGHT_OMNI);
        ccLight *light = draw_light(cpu, inputs, type);
        TW_SET(cpu, light->vtable, tw_address_of(cpu, vtables[type]));
        TW_SET(cpu, light->priority, tw_draw_integer(inputs, -2, 2));
        tw_store32(cpu, link, TW_ADDRESS(light));
        link = TW_ADDRESS(light) + fact(cpu, "light_next");
    }
}

void generate_light_matrix(tw_cpu *cpu, tw_inputs *inputs, void *user) {
    ccDrawEnv *environment = TW_POINTER(ccDrawEnv, tw_stack_alloc(cpu, ENVIRONMENT_ROOM));
    TW_SET(cpu, environment->ambient, draw_vector(inputs, 0, 1, ONE));
    draw_group(cpu, inputs, TW_ADDRESS(&environment->lights));
    if (tw_draw_integer(inputs, 0, 1)) {
        TW_SET(cpu, environment->extra_lights, tw_stack_alloc(cpu, ENVIRONMENT_ROOM));
        draw_group(cpu, inputs, TW_GET(cpu, environment->extra_lights));
    }
    TW_PASS(inputs, environment);
    TW_PASS(inputs, tw_stack_alloc(cpu, sizeof(matrix)));
    TW_PASS(inputs, tw_stack_alloc(cpu, sizeof(matrix)));
    TW_PASS(inputs, draw_point(cpu, inputs));
}
