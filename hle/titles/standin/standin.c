/* The stand-in title's disc, and the .hack replacements bound to it. */
#include "hle/titles/embed.h"
#include "hle/titles/titles.h"

EMBED(standin_disc, "standin.iso");
EMBED(standin_profile, TITLES_FOLDER "/standin/profile.ini");

const tw_title standin_title = TW_TITLE(.name = "standin", .profile = standin_profile);

tw_machine *tw_open_demo(const tw_options *options, tw_error *error) {
    return tw_open_memory("the stand-in title", standin_disc, (size_t)(standin_disc_end - standin_disc),
                          options, error);
}
