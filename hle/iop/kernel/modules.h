/* Loaded modules, and the libraries that they export. Sony's standard modules are recognised by name and
 * served natively; any other runs as guest code. */
#pragma once

#include "hle/iop/irx.h"
#include "hle/iop/kernel/calls.h"
#include "src/base/state.h"

enum { MODULE_CAPACITY = 96, LIBRARY_CAPACITY = 96, MODULE_ARGUMENTS_SIZE = 256 };

enum module_status { MODULE_LOADED, MODULE_RESIDENT, MODULE_REMOVABLE, MODULE_STOPPED, MODULE_STATUS_COUNT };

struct module {
    u32 id;
    char name[IRX_NAME_SIZE];
    u32 version;
    u32 base, size; /* 0 for a native one */
    u32 entry, gp;
    enum module_status status;
};

struct iop_modules {
    struct module modules[MODULE_CAPACITY];
    u32 count, loaded_count;
    u32 libraries[LIBRARY_CAPACITY]; /* addresses of export tables */
    u32 library_count;
};

/* Who hears of the entry point's result. */
enum requester { REQUESTER_THREAD, REQUESTER_EE, REQUESTER_PROGRAM };

struct module_start {
    enum requester requester;
    u32 result_address; /* for a thread; may be 0 */
    bool stops;         /* call the entry point to stop the module */
    const char *path;
    const u8 *arguments; /* strings, each with its NUL */
    u32 arguments_size;
};

struct module *iop_module_find(struct iop *iop, u32 id);
/* These give the module's id, or a negative error. `path` is not read once the module is placed. */
s32 iop_module_load_file(struct iop *iop, const char *path);
s32 iop_module_load_memory(struct iop *iop, u32 address);
s32 iop_module_unload(struct iop *iop, u32 id);
s32 iop_module_find_by_name(struct iop *iop, const char *name);
s32 iop_module_find_by_address(struct iop *iop, u32 address);
/* Gives 0 if guest code must run first: the requester then hears later. Any other result is final. */
s32 iop_module_start(struct iop *iop, u32 id, const struct module_start *start);
void iop_modules_state(struct iop *iop, struct state *state);

/* Points a loaded module's import stubs at the libraries. */
bool iop_libraries_link(struct iop *iop, const struct irx *irx, u32 base);
void iop_libraries_release_within(struct iop *iop, u32 base, u32 size);
