/* ccDrawEnv::SetLightMatrix: the three lights of highest priority that reach a point. */
#include "hle/titles/hack/facts.h"
#include "hle/titles/hack/hack.h"

enum { SLOTS = 3, WORST = SLOTS - 1, AMBIENT_ROW = 3 };

struct selection {
    struct record {
        int priority, row;
    } ranked[SLOTS]; /* best first */
    matrix directions, colours;
    vector *vectors[RANGE_ARGUMENTS]; /* what CheckRange is given */
};

static bool reaches(tw_cpu *cpu, ccLight *light, const struct selection *selection) {
    int type = TW_GET(cpu, light->type);
    if (type < LIGHT_DISTANT || type > LIGHT_OMNI) tw_native_fail(cpu, "a light is of no documented type");
    vector *passed[1 + RANGE_ARGUMENTS];
    for (int role = 0; role < RANGE_ARGUMENTS; role++)
        passed[range_argument_position(cpu, role)] = selection->vectors[role];
    return (uint8_t)TW_CALL(cpu, check_range_names[type], light, passed[1], passed[2], passed[3]);
}

static void consider(tw_cpu *cpu, ccLight *light, struct selection *selection) {
    struct record record = {TW_GET(cpu, light->priority), selection->ranked[WORST].row};
    if (record.priority <= selection->ranked[WORST].priority || !reaches(cpu, light, selection)) return;
    vector *direction = &selection->directions.rows[record.row],
           *colour = &selection->colours.rows[record.row];
    *direction = TW_GET(cpu, *selection->vectors[RANGE_DIRECTION]);
    *colour = TW_GET(cpu, *selection->vectors[RANGE_COLOUR]);
    direction->w = ONE;
    colour->w = ZERO;
    int rank = WORST;
    for (; rank > 0 && record.priority > selection->ranked[rank - 1].priority; rank--)
        selection->ranked[rank] = selection->ranked[rank - 1];
    selection->ranked[rank] = record;
}

static void consider_group(tw_cpu *cpu, tw_address group, struct selection *selection) {
    uint32_t next = fact(cpu, "light_next");
    for (tw_address light = tw_load32(cpu, group + fact(cpu, "light_group_head")); light;
         light = tw_load32(cpu, light + next))
        consider(cpu, TW_POINTER(ccLight, light), selection);
}

static void choose_lights(tw_cpu *cpu, void *user) {
    ccDrawEnv *self = ARGUMENT(cpu, ccDrawEnv, 0);
    vector *outputs = TW_POINTER(vector, tw_stack_alloc(cpu, 2 * sizeof(vector)));
    struct selection selection = {
        .ranked = {{INT8_MIN, 0}, {INT8_MIN, 1}, {INT8_MIN, 2}},
        .directions = unit_matrix(),
        .colours.rows[AMBIENT_ROW] = TW_GET(cpu, self->ambient),
        .vectors = {[RANGE_POINT] = ARGUMENT(cpu, vector, 3),
                    [RANGE_DIRECTION] = &outputs[0],
                    [RANGE_COLOUR] = &outputs[1]},
    };
    tw_address extra_lights = TW_GET(cpu, self->extra_lights);
    if (extra_lights) consider_group(cpu, extra_lights, &selection);
    consider_group(cpu, TW_ADDRESS(&self->lights), &selection);
    TW_SET(cpu, *ARGUMENT(cpu, matrix, 1), normal_light_matrix(cpu, selection.directions));
    TW_SET(cpu, *ARGUMENT(cpu, matrix, 2), selection.colours);
}

static bool can_choose_lights(tw_cpu *cpu, void *user, tw_error *error) {
    return need_range_arguments(cpu, error) &&
           need_offset(cpu, "light_group_head", "the offset of a light group's head", error) &&
           need_offset(cpu, "light_next", "the offset of a light's link", error);
}

const tw_replacement set_light_matrix = {
    .name = "SetLightMatrix",
    .where = "ccDrawEnv::SetLightMatrix",
    .native = choose_lights,
    .returns = TW_RETURNS_NOTHING,
    .callees = (const char *const[]){"ccDistantLight::CheckRange/i", "ccDirectLight::CheckRange/i",
                                     "ccSpotLight::CheckRange/i", "ccOmniLight::CheckRange/i", NULL},
    .cycles = 300,
    .check = can_choose_lights,
    .generator = generate_light_matrix,
};
