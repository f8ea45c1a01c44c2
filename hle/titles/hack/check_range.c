/* CheckRange: whether a light reaches a point, and with what direction and colour. */
#include "hle/titles/hack/facts.h"
#include "hle/titles/hack/hack.h"

/* 1/128: a light no brighter than this counts as a miss. */
static const tw_float dim = {0x3c000000};
static const vector forward = {.z = {0xbf800000}};

/* What reaches the point. A miss is left dark. */
struct ray {
    tw_float intensity;
    vector direction, colour;
};

const char *const check_range_names[] = {
    [LIGHT_DISTANT] = "ccDistantLight::CheckRange",
    [LIGHT_DIRECT] = "ccDirectLight::CheckRange",
    [LIGHT_SPOT] = "ccSpotLight::CheckRange",
    [LIGHT_OMNI] = "ccOmniLight::CheckRange",
};

static tw_float square_root(tw_cpu *cpu, tw_float a) {
    return is_chosen(cpu, "light_sqrt", "sqrt.s") ? tw_fsqrt(cpu, a) : software_sqrt(a);
}

/* Unchanged up to `start`, and falling to nothing at `end`. */
static tw_float fade(tw_cpu *cpu, tw_float intensity, tw_float distance, tw_float start, tw_float end) {
    if (!is_above(distance, start)) return intensity;
    return tw_fdiv(cpu, tw_fmul(cpu, intensity, tw_fsub(cpu, end, distance)), tw_fsub(cpu, end, start));
}

static tw_float intensity_at(tw_cpu *cpu, struct reach reach, tw_float distance) {
    return is_zero(reach.end) ? reach.intensity
                              : fade(cpu, reach.intensity, distance, reach.start, reach.end);
}

static bool is_within_beam(struct reach reach, tw_float depth) {
    return !is_above(ZERO, depth) && (is_zero(reach.end) || !is_above(depth, reach.end));
}

static vector beam_direction(tw_cpu *cpu, ccLight *light) {
    return apply_matrix(cpu, TW_GET(cpu, light->coord.world), forward);
}

matrix *inverse_of(tw_cpu *cpu, ccLight *light, enum light_type type) {
    if (type == LIGHT_DIRECT) return &((ccDirectLight *)light)->inverse;
    return TW_POINTER(matrix, TW_ADDRESS(light) + fact(cpu, "spot_light_inverse"));
}

static struct ray distant_ray(tw_cpu *cpu, ccDistantLight *self) {
    return (struct ray){TW_GET(cpu, self->intensity), TW_GET(cpu, self->direction),
                        TW_GET(cpu, self->colour)};
}

static struct ray direct_ray(tw_cpu *cpu, ccDirectLight *self, vector point) {
    struct reach reach = TW_GET(cpu, self->reach);
    vector local = apply_matrix(cpu, TW_GET(cpu, self->inverse), point);
    tw_float depth = tw_fneg(local.z), square = sum_of_squares(cpu, local.x, local.y);
    /* The stored square counts, even where it is not the radius's: Init leaves it unwritten. */
    if (!is_above(reach.intensity, dim) || !is_within_beam(reach, depth) ||
        is_above(square, TW_GET(cpu, self->outer_radius_squared)))
        return (struct ray){0};
    tw_float intensity = fade(cpu, intensity_at(cpu, reach, depth), square_root(cpu, square),
                              TW_GET(cpu, self->inner_radius), TW_GET(cpu, self->outer_radius));
    return (struct ray){intensity, beam_direction(cpu, &self->light), TW_GET(cpu, self->colour)};
}

static struct ray spot_ray(tw_cpu *cpu, ccSpotLight *self, vector point) {
    struct reach reach = TW_GET(cpu, self->reach);
    vector local = apply_matrix(cpu, TW_GET(cpu, *inverse_of(cpu, &self->light, LIGHT_SPOT)), point);
    tw_float depth = tw_fneg(local.z), radius = square_root(cpu, sum_of_squares(cpu, local.x, local.y));
    tw_float inner = tw_fmul(cpu, TW_GET(cpu, self->inner_tangent), depth);
    tw_float outer = tw_fmul(cpu, TW_GET(cpu, self->outer_tangent), depth);
    if (!is_above(reach.intensity, dim) || !is_within_beam(reach, depth) || is_above(radius, outer))
        return (struct ray){0};
    return (struct ray){fade(cpu, intensity_at(cpu, reach, depth), radius, inner, outer),
                        beam_direction(cpu, &self->light), TW_GET(cpu, self->colour)};
}

static struct ray omni_ray(tw_cpu *cpu, ccOmniLight *self, vector point) {
    struct reach reach = TW_GET(cpu, self->reach);
    vector away = subtract_vectors(cpu, point, TW_GET(cpu, self->light.coord.world.rows[3]));
    tw_float square = tw_fadd(cpu, tw_fmul(cpu, away.z, away.z), sum_of_squares(cpu, away.x, away.y));
    if (!is_above(reach.intensity, dim) ||
        (!is_zero(reach.end) && is_above(square, TW_GET(cpu, self->end_squared))))
        return (struct ray){0};
    return (struct ray){intensity_at(cpu, reach, square_root(cpu, square)), normalize(cpu, away),
                        TW_GET(cpu, self->colour)};
}

static void rebuild(tw_cpu *cpu, ccLight *light, enum light_type type) {
    TW_CALL(cpu, "ccCoord::_SetLWMatrix", light);
    if (type == LIGHT_DISTANT) TW_SET(cpu, ((ccDistantLight *)light)->direction, beam_direction(cpu, light));
    else if (type != LIGHT_OMNI)
        TW_SET(cpu, *inverse_of(cpu, light, type), invert_matrix(cpu, TW_GET(cpu, light->coord.world)));
}

static vector *range_vector(tw_cpu *cpu, enum range_argument argument) {
    return ARGUMENT(cpu, vector, range_argument_position(cpu, argument));
}

static void check_range(tw_cpu *cpu, void *user) {
    enum light_type type = *(const enum light_type *)user;
    ccLight *light = ARGUMENT(cpu, ccLight, 0);
    if (TW_GET(cpu, light->coord.is_dirty)) {
        /* Whether a dim light is rebuilt is not documented: the profile says, or the original decides. */
        if (!is_chosen(cpu, "light_rebuild", "first")) {
            tw_defer(cpu);
            return;
        }
        rebuild(cpu, light, type);
    }
    vector point = TW_GET(cpu, *range_vector(cpu, RANGE_POINT));
    struct ray ray = type == LIGHT_DISTANT  ? distant_ray(cpu, (ccDistantLight *)light)
                     : type == LIGHT_DIRECT ? direct_ray(cpu, (ccDirectLight *)light, point)
                     : type == LIGHT_SPOT   ? spot_ray(cpu, (ccSpotLight *)light, point)
                                            : omni_ray(cpu, (ccOmniLight *)light, point);
    bool is_hit = is_above(ray.intensity, dim);
    if (is_hit) {
        TW_SET(cpu, *range_vector(cpu, RANGE_DIRECTION), ray.direction);
        TW_SET(cpu, *range_vector(cpu, RANGE_COLOUR), scale_vector(cpu, ray.colour, ray.intensity));
    }
    tw_return(cpu, is_hit);
}

static bool can_check_range(tw_cpu *cpu, void *user, tw_error *error) {
    return need_range_arguments(cpu, error) &&
           need_symbols(cpu, (const char *[]){"ccCoord::_SetLWMatrix", NULL}, error) &&
           (*(const enum light_type *)user != LIGHT_SPOT ||
            need_offset(cpu, "spot_light_inverse", "the offset of a spot light's inverse matrix", error));
}

/* Only the low byte of the result is compared, since its type is not documented. */
#define CHECK_RANGE(shown_name, class_name, type) \
    { \
        .name = shown_name, .where = class_name "::CheckRange", .native = check_range, \
        .user = (void *)&(const enum light_type){type}, .returns = TW_RETURNS_BYTE, .cycles = 150, \
        .check = can_check_range, .generator = generate_light_check, \
    }

const tw_replacement direct_check_range = CHECK_RANGE("CheckRange", "ccDirectLight", LIGHT_DIRECT);
const tw_replacement distant_check_range = CHECK_RANGE(NULL, "ccDistantLight", LIGHT_DISTANT);
const tw_replacement spot_check_range = CHECK_RANGE(NULL, "ccSpotLight", LIGHT_SPOT);
const tw_replacement omni_check_range = CHECK_RANGE(NULL, "ccOmniLight", LIGHT_OMNI);
