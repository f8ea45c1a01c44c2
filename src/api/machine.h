/* A machine: a console, the workbench around it, and the files that it was made from. */
#pragma once

#include <twinstep.h>

#include "hooks/workbench.h"
#include "src/media/iso9660.h"

/* What was booted. */
struct program {
    char *path; /* of the file that was opened */
    struct disc *disc;
    struct system_cnf cnf; /* zeroed without a disc */
    byte_array executable;
    u64 hash; /* of the executable */
    tw_address entry;
    bool is_irx;
};

/* A part of the library that follows the machine: the graphics tools, patches, a pad script. */
struct attachment {
    void *context;
    void (*frame)(void *context); /* after the frame is shown and before frame hooks; may be NULL */
    void (*free)(void *context);  /* before the console is destroyed */
};

struct missing_entry {
    tw_missing shown;
    char name[160];
    tw_name symbol;
};

struct listeners {
    tw_output_callback *output;
    tw_sound_callback *sound;
    tw_missing_callback *missing;
    tw_mismatch_callback *mismatch;
    void *output_user, *sound_user, *missing_user, *mismatch_user;
};

/* Finds a text in output that arrives in pieces. */
struct output_search {
    char *wanted;
    byte_array recent;
    bool found;
};

struct setting {
    char *key, *value;
};

struct tw_machine {
    struct host host;
    struct console *console;
    struct workbench bench;
    struct program program;
    struct card *cards[CARD_SLOTS];
    char *host_folder;
    byte_array bios;

    tw_stop stop; /* of the last run */
    struct picture frame;
    ARRAY(u64) frame_hashes;
    ARRAY(struct missing_entry *) missing;
    struct listeners listeners;
    struct output_search search;
    ARRAY(struct attachment) attachments;

    ARRAY(const tw_title *) titles;
    ARRAY(void *) plugins;
    ARRAY(struct setting) settings;
    ARRAY(struct rpc_stub) rpc_stubs;

    struct capturing *capturing; /* or NULL */
    struct capture *capture;     /* that it was opened from, or NULL */
};

/* On failure the attachment is freed. */
bool machine_attach(tw_machine *machine, struct attachment attachment, tw_error *error);
/* The context of the attachment with that `free`, or NULL. */
void *machine_attachment(tw_machine *machine, void (*free_function)(void *context));

/* Between the parts of src/api: */

/* Builds the console around `machine->program`. */
bool machine_start(tw_machine *machine, const tw_options *options, tw_error *error);
/* Connects the host's and the workbench's listeners. */
void machine_listen_to_host(tw_machine *machine);
void machine_show_frame(tw_machine *machine);
void machine_tell_mismatch(tw_machine *machine, const tw_mismatch *mismatch);
/* `name` is as in tw_options. */
bool machine_choose_title(tw_machine *machine, const char *name, tw_error *error);
void machine_free_titles(tw_machine *machine);
