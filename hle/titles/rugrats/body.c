/* Three of the player's functions. What they compute is documented, but not how they are called, so they
 * can only be compared. Each assumption about that is marked. */
#include <stdlib.h>

#include "hle/titles/rugrats/rugrats.h"

enum { RUN_SHARE = 3933, STICK_HELD = 71, HIGHEST_TOUCH = -4095, LOWEST_TOUCH = 511 };

/* Assumed: what `rests_on(a, b)` returns. */
enum stacking { APART, FIRST_ON_TOP, FIRST_UNDERNEATH };

/* Assumed: the body is the first argument. */
static body *body_asked(tw_cpu *cpu) {
    return TW_POINTER(body, tw_argument(cpu, 0));
}

/* Assumed: the factors and the character are 16 bits or fit them, held means moving, and true is 1. */
static void is_running(tw_cpu *cpu, void *user) {
    body *self = body_asked(cpu);
    /* Their limits are in a table whose address is not documented. */
    if (TW_GET(cpu, self->object.flags) & OBJECT_HAS_AI) {
        tw_defer(cpu);
        return;
    }
    uint16_t character = tw_load16(cpu, tw_address_of(cpu, "character"));
    const char *factor = character == 6   ? "run_factor_of_character_6"
                         : character == 9 ? "run_factor_of_character_9"
                                          : "run_factor";
    int32_t threshold = tw_load16(cpu, tw_address_of(cpu, factor)) * RUN_SHARE >> ONE_SHIFT;
    tw_return(cpu, TW_GET(cpu, self->stick) >= STICK_HELD && TW_GET(cpu, self->speed) > threshold);
}

static int32_t distance_along(tw_cpu *cpu, object *from, object *to, enum axis axis) {
    return (int32_t)((uint32_t)TW_GET(cpu, to->position[axis]) - (uint32_t)TW_GET(cpu, from->position[axis]));
}

/* How far `other` is along one of the object's own axes. */
static int32_t local_offset(tw_cpu *cpu, object *self, object *other, enum axis axis) {
    int64_t sum = 0;
    for (enum axis row = X; row < AXES; row++)
        sum += (int64_t)TW_GET(cpu, self->rotation[row][axis]) * distance_along(cpu, self, other, row);
    return (int32_t)sum >> ONE_SHIFT;
}

/* The carried object's boxes are shifted, but never rotated. */
static box bounds_of(tw_cpu *cpu, body *self) {
    box bounds = TW_GET(cpu, TW_FOLLOW(cpu, hierarchy, self->hierarchy)->box);
    object *carried = TW_FOLLOW(cpu, object, self->carried);
    if (!carried) return bounds;
    model shape = TW_GET(cpu, *TW_FOLLOW(cpu, model, carried->model));
    for (enum axis axis = X; axis < AXES; axis++) {
        int32_t offset = local_offset(cpu, &self->object, carried, axis);
        for (int i = 0; i < shape.box_count; i++) {
            box part = TW_GET(cpu, TW_POINTER(box, shape.boxes)[i]);
            int16_t low = (int16_t)(part.low[axis] + offset), high = (int16_t)(part.high[axis] + offset);
            if (low < bounds.low[axis]) bounds.low[axis] = low;
            if (high > bounds.high[axis]) bounds.high[axis] = high;
        }
    }
    return bounds;
}

/* Assumed: the result goes where it was observed, laid out as a model's box. */
static void store_bounds(tw_cpu *cpu, void *user) {
    box bounds = bounds_of(cpu, body_asked(cpu)),
        *result = TW_POINTER(box, tw_address_of(cpu, "observed_body_box"));
    tw_store(cpu, TW_ADDRESS(result->low), bounds.low, sizeof bounds.low);
    tw_store(cpu, TW_ADDRESS(result->high), bounds.high, sizeof bounds.high);
}

static bool is_ahead(tw_cpu *cpu, body *self, int32_t dx, int32_t dz) {
    int32_t away[] = {dx, 0, dz, 0}, *normal = TW_POINTER(int32_t, tw_stack_alloc(cpu, sizeof away));
    TW_CALL(cpu, "VectorNormal", tw_stack_copy(cpu, away, sizeof away), normal);
    int32_t angle = (int16_t)TW_CALL(cpu, "ratan2", TW_GET(cpu, normal[X]), TW_GET(cpu, normal[Z])) -
                    TW_GET(cpu, self->object.heading);
    while (angle > HALF_TURN) angle -= FULL_TURN;
    while (angle < -HALF_TURN) angle += FULL_TURN;
    return abs(angle) < tw_load16(cpu, tw_address_of(cpu, "touch_angle"));
}

struct touch {
    object *best;
    int32_t distance, reach;
};

static void consider(tw_cpu *cpu, body *self, object *entry, struct touch *touch) {
    if (TW_ADDRESS(entry) == TW_GET(cpu, self->stood_on) || TW_GET(cpu, entry->resting_on_it)) return;
    enum stacking stacking = touch->best ? TW_CALL(cpu, "rests_on", entry, touch->best) : APART;
    if (stacking == FIRST_UNDERNEATH) return;
    bool displaces = stacking == FIRST_ON_TOP && TW_GET(cpu, touch->best->is_character) != 1 &&
                     !TW_GET(cpu, touch->best->use);
    if (displaces) touch->best = NULL;
    int32_t dx = distance_along(cpu, &self->object, entry, X),
            dy = distance_along(cpu, &self->object, entry, Y);
    int32_t dz = distance_along(cpu, &self->object, entry, Z);
    if (dy < HIGHEST_TOUCH || dy > LOWEST_TOUCH) return;
    int16_t distance =
        (int16_t)TW_CALL(cpu, "isqrt", (uint32_t)dx * (uint32_t)dx + (uint32_t)dz * (uint32_t)dz);
    if (distance > touch->reach || !is_ahead(cpu, self, dx, dz) ||
        (!displaces && distance >= touch->distance))
        return;
    touch->best = entry;
    touch->distance = distance;
}

/* Assumed: `nearby` is the first node, the last one's link is null, and `rests_on` tests the stacking. */
static void find_touched(tw_cpu *cpu, void *user) {
    body *self = body_asked(cpu);
    box bounds = bounds_of(cpu, self);
    int32_t behind = abs(bounds.low[Z]), ahead = abs(bounds.high[Z]);
    struct touch touch = {NULL, INT32_MAX,
                          (behind > ahead ? behind : ahead) +
                              tw_load16(cpu, tw_address_of(cpu, "touch_reach"))};
    tw_scratch(cpu, tw_address_of(cpu, "observed_body_box"), sizeof(box));
    for (list_node *node = TW_FOLLOW(cpu, list_node, self->nearby); node;
         node = TW_FOLLOW(cpu, list_node, node->next))
        consider(cpu, self, TW_FOLLOW(cpu, object, node->item), &touch);
    TW_SET(cpu, self->touched, TW_ADDRESS(touch.best));
}

const tw_replacement rugrats_is_running = {
    .where = "is_running", .native = is_running, .returns = TW_RETURNS_BYTE, .compare_only = true};
const tw_replacement rugrats_body_box = {
    .where = "body_box", .native = store_bounds, .returns = TW_RETURNS_NOTHING, .compare_only = true};
const tw_replacement rugrats_find_touched = {
    .where = "find_touched", .native = find_touched, .returns = TW_RETURNS_NOTHING, .compare_only = true};
