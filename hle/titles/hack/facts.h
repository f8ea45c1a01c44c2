/* What the published facts leave open. Each comes from the profile's [settings] or from the disc's debug
 * information, and a replacement that lacks one refuses to bind. */
#pragma once

#include <twinstep.h>

/* A number, or a member such as "ccLight.next" for its offset. `what` is for the refusal. */
bool need_offset(tw_cpu *cpu, const char *key, const char *what, tw_error *error);
/* The size of a class: the setting of its name, or else from the debug information. */
bool need_size(tw_cpu *cpu, const char *class_name, tw_error *error);
/* A setting that must have this value, which says that the game behaves as the replacement assumes. */
bool need_choice(tw_cpu *cpu, const char *key, const char *value, const char *what, tw_error *error);
/* The list ends with NULL. */
bool need_symbols(tw_cpu *cpu, const char *const *names, tw_error *error);

/* One that was needed, or 0 for a setting that is absent. */
uint32_t fact(tw_cpu *cpu, const char *key);
bool is_chosen(tw_cpu *cpu, const char *key, const char *value);
