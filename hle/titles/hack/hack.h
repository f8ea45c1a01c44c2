/* The replacements for .hack, and the generators of their random inputs. */
#pragma once

#include "hle/titles/hack/engine.h"

/* Ends with NULL. */
extern const tw_replacement *const hack_replacements[];

extern const tw_replacement distant_check_range, direct_check_range, spot_check_range, omni_check_range;
extern const tw_replacement set_light_matrix, library_sqrt;
extern const tw_replacement set_room, set_water, set_light, set_object, set_door, set_anm_object, fieldrand;
extern const tw_replacement entry_gimmick, check_scene_replace, room_is_clear, field_is_clear;

/* CheckRange's three vectors. The order that it takes them in is not documented. */
enum range_argument { RANGE_POINT, RANGE_DIRECTION, RANGE_COLOUR, RANGE_ARGUMENTS };

/* "ccDirectLight::CheckRange" and so on, by enum light_type. */
extern const char *const check_range_names[LIGHT_OMNI + 1];

/* Of a direct light or a spot light. */
matrix *inverse_of(tw_cpu *cpu, ccLight *light, enum light_type type);

bool need_range_arguments(tw_cpu *cpu, tw_error *error);
/* Counting `this` as 0. */
unsigned range_argument_position(tw_cpu *cpu, enum range_argument argument);

/* For CheckRange, `user` points to the enum light_type. */
tw_generator generate_light_check, generate_light_matrix, generate_room, generate_fieldrand;
tw_generator generate_world, generate_scene_change, generate_entries;
