/* The order of CheckRange's arguments: the setting "check_range_arguments = point direction colour", or
 * else the names of its parameters in the debug information. */
#include <stdio.h>
#include <string.h>

#include "hle/titles/hack/hack.h"

static const char key[] = "check_range_arguments";

static const struct {
    const char *word;     /* in the setting */
    const char *hints[2]; /* in a parameter's name */
} roles[RANGE_ARGUMENTS] = {
    [RANGE_POINT] = {"point", {"pos", "point"}},
    [RANGE_DIRECTION] = {"direction", {"dir", "vec"}},
    [RANGE_COLOUR] = {"colour", {"col", "rgb"}},
};

static const char *word_for_parameter(tw_cpu *cpu, unsigned position) {
    const char *name = tw_parameter_name(cpu, check_range_names[LIGHT_DIRECT], position);
    for (int role = 0; name && role < RANGE_ARGUMENTS; role++)
        if (strcasestr(name, roles[role].hints[0]) || strcasestr(name, roles[role].hints[1]))
            return roles[role].word;
    return "unknown";
}

static bool names_every_role(const char *order) {
    for (int role = 0; role < RANGE_ARGUMENTS; role++)
        if (!strcasestr(order, roles[role].word)) return false;
    return true;
}

bool need_range_arguments(tw_cpu *cpu, tw_error *error) {
    tw_machine *machine = tw_cpu_machine(cpu);
    char order[64];
    if (tw_setting(machine, key)) snprintf(order, sizeof order, "%s", tw_setting(machine, key));
    else
        snprintf(order, sizeof order, "%s %s %s", word_for_parameter(cpu, 1), word_for_parameter(cpu, 2),
                 word_for_parameter(cpu, 3));
    if (names_every_role(order)) return tw_set_setting(machine, key, order, error);
    return tw_fail(
        error,
        "the order of CheckRange's arguments is not documented, and no debug information gives it: "
        "put it in a profile's [settings], as in '%s = point direction colour'",
        key);
}

unsigned range_argument_position(tw_cpu *cpu, enum range_argument argument) {
    const char *order = tw_setting(tw_cpu_machine(cpu), key), *own = strcasestr(order, roles[argument].word);
    unsigned position = 1;
    for (int role = 0; role < RANGE_ARGUMENTS; role++) position += strcasestr(order, roles[role].word) < own;
    return position;
}
