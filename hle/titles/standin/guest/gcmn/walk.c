/* Moving the figure, and steering it when nobody else does. */
#include "draw/draw.h"
#include "draw/figure.h"
#include "gcmn/play.h"

enum { SPEED = 15, GIRTH = 35, LAMP_RADIUS = 25, BOX_RADIUS = 50, DOOR_HALF_WIDTH = 72 };

static bool is_open_doorway(float x, float y) {
    for (int side = 0; side < SIDES; side++) {
        Vector seen = turned(AT(x, y, 0), -side);
        if (seen.y < 0 && __builtin_fabsf(seen.x) < DOOR_HALF_WIDTH && room_exits() >> side & 1)
            return play.dungeon->doorsOpen;
    }
    return false;
}

static bool has_room(const Vector *position) {
    for (int side = 0; side < SIDES; side++) {
        Vector edge = towards_side(side, GIRTH);
        float x = position->x + edge.x - play.centre.x, y = position->y + edge.y - play.centre.y;
        char mark = stage_mark_at(x, y);
        if (mark ? mark == MARK_WATER || mark == MARK_SPRING || mark == MARK_PILLAR : !is_open_doorway(x, y))
            return false;
    }
    return true;
}

static void keep_away(Vector *position, const Vector *from, float radius) {
    float x = position->x - from->x, y = position->y - from->y, distance = fpu_sqrt(sum_of_squares(x, y));
    if (radius == 0 || distance >= radius + GIRTH || distance < 1) return;
    position->x = from->x + x * (radius + GIRTH) / distance;
    position->y = from->y + y * (radius + GIRTH) / distance;
}

static void try_step(float x, float y) {
    Vector to = AT(figure.position.x + x, figure.position.y + y, 0);
    for (const ccModelHit *hit = ccModelHitTop; hit; hit = hit->next)
        keep_away(&to, &hit->matrix.row[3], hit->radius);
    for (int i = 0; i < COUNT(play.dungeon->lights) && play.dungeon->lights[i]; i++)
        keep_away(&to, &play.dungeon->lights[i]->light->local.row[3], LAMP_RADIUS);
    EACH_ENTRY_HERE(entry) {
        if (entry->kind == ENTRY_ITEM_BOX || entry->kind == ENTRY_IDOL)
            keep_away(&to, &entry->position, BOX_RADIUS);
    }
    if (has_room(&to)) figure.position = to;
}

void figure_walk(float east, float north) {
    float pace = fpu_sqrt(sum_of_squares(east, north));
    figure.pace += (pace - figure.pace) * 0.3f;
    figure.stride = wrap_angle(figure.stride + 0.33f * pace);
    /* An axis at a time, so that it slides along a wall. */
    try_step(east * SPEED, 0);
    try_step(0, north * SPEED);

    float c = cosine(figure.heading), s = sine(figure.heading);
    float to_left = -east * c - north * s, ahead = north * c - east * s;
    figure.heading = wrap_angle(figure.heading + 0.35f * (ahead >= 0 ? to_left : to_left < 0 ? -1 : 1));
}

/* Whatever keeps the doors shut, else the way to the warp. From the room's centre. */
static Vector autopilot_goal(void) {
    EACH_ENTRY_HERE(entry) {
        if (entry->flags & ENTRY_ON)
            return AT(entry->position.x - play.centre.x, entry->position.y - play.centre.y, 0);
    }
    if (game->room == WARP_ROOM) return AT(0, 0, 0);
    return towards_side(game->room + ROOMS_ACROSS == WARP_ROOM ? NORTH : EAST, 2 * ROOM_REACH);
}

/* Every goal lies on a room's middle row or column, so the way between two of them is through the centre. */
Vector autopilot_direction(void) {
    Vector goal = autopilot_goal();
    float x = figure.position.x - play.centre.x, y = figure.position.y - play.centre.y;
    bool along_x = goal.x * goal.x > goal.y * goal.y;
    if (__builtin_fabsf(along_x ? y : x) > GIRTH) goal = AT(0, 0, 0);
    return AT((goal.x - x) / SPEED, (goal.y - y) / SPEED, 0);
}
