/* The steps that SetRoom and its five set-ups share. They decide natively, and leave the work to the
 * engine: the game's allocator never clears a block, so allocations must be its own and in its order. */
#pragma once

#include "hle/titles/hack/dungeon.h"
#include "hle/titles/hack/facts.h"
#include "hle/titles/hack/hack.h"

/* Each of the six functions is called as (dungeon, floor, room). */
struct room {
    tw_cpu *cpu;
    DUNGEON *dungeon;
    int32_t floor, index;
    int32_t type;
    ccSubstSearchResult *found; /* between `begin_searches` and `end_searches` */
};

struct room room_asked(tw_cpu *cpu);
bool is_lake(const struct room *room);
/* Below DUNGEON_STYLES. */
int room_style(const struct room *room);
/* The digit in the names of its water's and its doors' animations. */
int style_digit(const struct room *room);
ccAnm *room_animation(const struct room *room);
/* As a position, with z 0. */
vector room_centre(const struct room *room);
vector room_rotation(const struct room *room);
/* The group that a room's lights join. */
tw_address scene_lights(tw_cpu *cpu);

tw_address stack_vector(tw_cpu *cpu, vector value);
/* An entry of one of the game's tables of names, by dungeon type. */
tw_address name_from_table(const struct room *room, const char *table);
uint32_t draw_below(tw_cpu *cpu, uint32_t limit);

/* Calls `new` for a class whose size is one of the facts. */
tw_address allocate(tw_cpu *cpu, const char *class_name);
/* These free what a slot holds, if anything, and clear it. */
void delete_slot(tw_cpu *cpu, tw_address *slot);
void destroy_slots(tw_cpu *cpu, tw_address *slots, int count, const char *destructor);
#define ANIMATION_DESTRUCTOR "ccAnm::~ccAnm"

tw_address find_chunk(tw_cpu *cpu, tw_address file, tw_address name);
ccAnm *new_animation(tw_cpu *cpu);
void start_animation(tw_cpu *cpu, ccAnm *animation, tw_address file, tw_address name);
/* A new animation from the dungeon's scene file, kept in `slot`. */
ccAnm *make_animation(const struct room *room, tw_address *slot, tw_address name);
void step_animation(tw_cpu *cpu, ccAnm *animation);
void enable_hits(tw_cpu *cpu, ccAnm *animation);

/* Sets a local matrix to `from`, moved to the room's centre. */
void move_to_room(const struct room *room, ccCoord *target, matrix *from);
/* Sets it to a dummy's local matrix, turned by the room's angle and then moved. */
void place_at_dummy(const struct room *room, ccCoord *target, ccCoord *dummy);
/* Rebuilds the dummy's world matrix first. */
vector dummy_position(tw_cpu *cpu, ccCoord *dummy);

void begin_searches(struct room *room);
/* Finds an animation's dummies, and says how many there are. A trailing `*` matches any ending. */
int search_in(const struct room *room, ccAnm *animation, tw_address pattern);
int search(const struct room *room, const char *pattern);
ccCoord *dummy_found(const struct room *room, int index);
void end_searches(const struct room *room);

/* The `check` and the `callees` of all six. */
bool can_set_up_rooms(tw_cpu *cpu, void *user, tw_error *error);
extern const char *const room_callees[];

#define ROOM_REPLACEMENT(short_name, function) \
    { \
        .name = short_name, .where = "DUNGEON::" short_name, .native = function, \
        .returns = TW_RETURNS_NOTHING, .callees = room_callees, .cycles = 500, .check = can_set_up_rooms, \
        .generator = generate_room, \
    }
