/* The stand-in title's disc, and the .hack replacements bound to it. */
#include "hle/titles/embed.h"
#include "hle/titles/hack/hack.h"
#include "hle/titles/titles.h"

EMBED(standin_disc, "standin.iso");
EMBED(standin_profile, TITLES_FOLDER "/standin/profile.ini");

static bool make_world(tw_machine *machine, tw_error *error) {
    tw_cpu *cpu = tw_main_cpu(machine);
    return tw_load_overlay_of(cpu, "DUNGEON::SetRoom", error) &&
           tw_call_named(cpu, "SetUpForCalls", (tw_value[]){TW_VALUE(1)}, 1, NULL, error);
}

const tw_title standin_title = TW_TITLE(.name = "standin", .profile = standin_profile,
                                        .replacements = hack_replacements, .prepare = make_world);

tw_machine *tw_open_demo(const tw_options *options, tw_error *error) {
    return tw_open_memory("the stand-in title", standin_disc, (size_t)(standin_disc_end - standin_disc),
                          options, error);
}
