/* The tools' side of a machine. None of it is guest state but the frame count.
 *
 * A core never calls a user's code. It stops at a breakpoint and returns, and the workbench then runs the
 * hooks or the replacement there and resumes it, so callbacks are free to do anything to the machine. */
#pragma once

#include <stdatomic.h>
#include <twinstep/analysis.h>
#include <twinstep/hooks.h>
#include <twinstep/replace.h>

#include "hle/common/console.h"
#include "src/base/map.h"

struct compared_call;
struct native_call;
struct workbench;

enum { REG_STATUS = REG_COP0 + 12 };
/* Where the EE sees the vector units' memories. */
enum { VU_WINDOW_START = 0x11000000, VU_WINDOW_HALF = 0x8000 };

/* Where hooks found a call. */
struct call_arguments {
    u32 integers[8], floats[8];
    tw_address sp;
};

/* The hooks of this instruction have run, and one of them stopped the machine. */
struct stop_mark {
    bool is_valid;
    tw_address pc;
    u64 instructions;
};

/* How calls and replacements keep compare informed. */
struct dry_run_listener {
    /* A replacement has put these arguments in place for a guest call. */
    void (*calling)(tw_cpu *cpu, const tw_value *arguments, size_t count);
    void (*register_set)(tw_cpu *cpu, unsigned reg);
    void (*native_ended)(tw_cpu *cpu, const struct native_call *native);
    bool (*has_ended)(const tw_cpu *cpu);
};

struct tw_cpu {
    struct workbench *bench;
    struct core *core;
    enum cpu_id id;
    bool is_vector_unit; /* its core has only registers and memory, and `id` means nothing */
    u32 gp;              /* for calls, or 0 to leave it alone */

    struct symbol_table *symbols;
    /* For the hooks and replacements that wait for names. */
    void (*symbols_added)(tw_cpu *cpu), (*symbols_moved)(tw_cpu *cpu);
    struct discovery *discovery; /* functions that have no symbols */
    bool (*describe_code)(tw_cpu *cpu, tw_address address, tw_name *name);
    struct debug_types *types;         /* or NULL */
    struct disassembler *disassembler; /* made at first use */

    /* hooks.c */
    struct map sites;
    ARRAY(tw_hook *) hooks;
    bool watches_syscalls, watches_overlays;
    unsigned dispatch_depth;
    tw_hook *newly_removed; /* the first of those that are still in place */
    size_t removed_count;   /* of `hooks` */
    u64 hook_serial;
    ARRAY(struct pending_return) returns;
    const struct call_arguments *returning; /* inside a return hook */
    struct stop_mark stopped_at;

    /* calls.c, invoke.c and allocation.c */
    ARRAY(struct guest_call *) calls;
    u64 call_budget;
    bool calls_take_interrupts;
    u32 allocated;

    struct native_call *native; /* the one whose own code is running, or NULL */
    tw_error stray_fault;       /* the first since it was cleared, of code that is not a replacement */
    struct comparer *comparer;  /* made at first use */
    /* While compare follows registers, it is told of those that a replacement which is on uses. Or NULL. */
    void (*native_used_register)(tw_cpu *cpu, unsigned reg, size_t size, bool is_write);
    /* One side of a comparison is running: alone, and to be undone. Only then are the next two set. */
    bool is_cut_off;
    struct comparison *comparison;
    struct dry_run_listener dry_run;
    struct object_set *objects;          /* the MIPS objects that are linked to it, or NULL */
    struct object_memory *object_memory; /* that holds their code, or NULL */
    tw_recorder *recorder;
    tw_coverage *coverage; /* the first of a list, or NULL */
};

/* Something that a tool or a hook is about to do to the guest, which a history must know of. */
struct change {
    enum {
        CHANGE_MEMORY,    /* at the address in `place` */
        CHANGE_REGISTER,  /* `data` is a tw_quad */
        CHANGE_PAD,       /* of the port in `place` */
        CHANGE_MODE,      /* `data` is a struct mode_setting */
        CHANGE_FROM_FILE, /* bytes that the guest has read from the host */
        CHANGE_OTHER,
    } kind;
    tw_cpu *cpu;
    u32 place;
    const void *data;
    size_t size;
    tw_function *function;
};

struct mode_setting {
    tw_mode mode;
    u32 cycles;
};

/* Installed by the machine. */
struct workbench_listener {
    void (*frame)(tw_machine *machine);
    /* A mismatch lasts for the call, and for as long as the machine if it is one that is kept. */
    void (*mismatch)(tw_machine *machine, const tw_mismatch *mismatch);
    /* A call has been found to match, or not to. */
    void (*compared)(tw_machine *machine, struct compared_call *call);
};

struct workbench {
    tw_machine *machine;
    struct workbench_listener listener;
    struct host *host;
    struct console *console;
    tw_cpu cpus[CPU_COUNT]; /* `core` is NULL where the console has none */
    tw_cpu *vus[2];         /* NULL on the PS1 */

    u64 frames;
    /* The hash of the executable in memory, if a state has brought another build of it; otherwise 0. */
    u64 other_build;
    bool is_running;     /* inside tw_run or tw_step */
    unsigned wait_depth; /* guest calls that are waiting on the host's own stack */
    unsigned callback_depth;
    bool is_mid_instruction; /* a core is running, so only a listener or a trace can be calling */
    u64 restores;            /* changes when the guest is put in another state */
    atomic_bool stop_requested;
    u64 stops_taken; /* tells a long job that one of its parts was stopped */

    ARRAY(tw_function *) functions;
    struct map functions_by_name;           /* from a name's hash to the latest of that name */
    ARRAY(tw_function *) current_functions; /* those that are not superseded; empty until it is asked for */
    ARRAY(tw_mismatch *) mismatches;
    bool is_generating;          /* the calls that a generator makes are neither counted nor compared */
    bool notes_reads;            /* comparisons note what they read and run too, for captures */
    bool is_muted;               /* the whole machine is running something that will be undone */
    struct foresight *foresight; /* while compare is looking ahead; otherwise NULL */
    bool defers_verdicts;        /* the end of a run does not end the following of differences */
    ARRAY(struct native_call *) natives; /* running, sleeping and spare */
    ARRAY(struct watch_event) watch_events;
    bool is_delivering_watches;
    struct history *history; /* for snapshots; made at first use */

    struct timeline *timeline; /* NULL unless the machine keeps its history */
    void (*on_change)(struct workbench *bench, const struct change *change);
    bool is_replaying; /* that history: only hooks with `sees_replay` are called */

    /* A vector unit has stopped, in the middle of an instruction of the EE or of a device's event. */
    bool is_inside_microprogram, is_leaving_microprogram;
    u32 microprogram_pc; /* of an access by ACTOR_VU */
};

/* False when memory runs out. Free it even then. */
bool workbench_init(struct workbench *bench, tw_machine *machine, struct console *console,
                    const struct workbench_listener *listener);
void workbench_free(struct workbench *bench);

/* Runs the console to its next pause, and deals with that. `stepping`, if not NULL, runs one instruction. */
void workbench_advance(struct workbench *bench, tw_cpu *stepping);
/* The same for one CPU, which runs alone if it is isolated. */
void cpu_advance(tw_cpu *cpu);
/* A run or a call from the host is over. */
void workbench_end_run(struct workbench *bench);
/* The guest has been put in another state: what tools were waiting for will never happen. */
void workbench_forget_progress(struct workbench *bench);

/* Runs on from a vector unit's stop to the next point at which the machine is whole. */
void workbench_leave_microprogram(struct workbench *bench);

static inline void workbench_note_change(struct workbench *bench, struct change change) {
    if (bench->on_change) bench->on_change(bench, &change);
}

/* Whether a stop was requested, which the caller must then honour. */
bool workbench_take_stop(struct workbench *bench);

tw_cpu *workbench_cpu_of(struct workbench *bench, const struct core *core);

#define EACH_CPU(cpu, bench) \
    for (tw_cpu *cpu = (bench)->cpus; cpu < (bench)->cpus + CPU_COUNT && cpu->core; cpu++)

/* Whether the caller is inside a run, a guest call or a callback. */
static inline bool workbench_is_busy(const struct workbench *bench) {
    return bench->is_running || bench->wait_depth || bench->callback_depth || bench->is_mid_instruction ||
           bench->host->is_dry_run;
}

/* Whether what runs now is one side of a comparison, and will be undone. */
static inline bool workbench_is_comparing(const struct workbench *bench) {
    return bench->cpus[CPU_MAIN].is_cut_off || bench->cpus[CPU_IOP].is_cut_off;
}

static inline bool is_ee(const tw_cpu *cpu) {
    return cpu->core->kind == CORE_R5900 && !cpu->is_vector_unit;
}

/* A vector unit runs within the EE's instructions, and has no calls or instruction count of its own to go by.
 */
static inline tw_cpu *cpu_that_runs(tw_cpu *cpu) {
    return cpu->is_vector_unit ? &cpu->bench->cpus[CPU_MAIN] : cpu;
}

static inline bool check_is_mips(tw_cpu *cpu, tw_error *error) {
    return !cpu->is_vector_unit ||
           fail(error, "that is not for %s, which is a vector unit", tw_cpu_name(cpu));
}

static inline u32 cpu_get(tw_cpu *cpu, unsigned reg) {
    return core_get32(cpu->core, reg);
}

static inline void cpu_set(tw_cpu *cpu, unsigned reg, u32 value) {
    core_set32(cpu->core, reg, value);
}

static inline u32 cpu_thread(tw_cpu *cpu) {
    return cpu->bench->console->ops->current_thread(cpu->bench->console, cpu->id);
}

/* As the core's `locate`, but a tool also reaches the vector units' memories through the EE. */
struct ram_location cpu_locate(tw_cpu *cpu, tw_address address);
/* Unobserved accesses, all or nothing. */
bool cpu_peek(tw_cpu *cpu, tw_address address, void *buffer, size_t size);
/* 0 where there is no memory. */
u32 cpu_peek32(tw_cpu *cpu, tw_address address);
bool guest_fill(tw_cpu *cpu, tw_address address, u8 value, u32 size, tw_error *error);
/* The bytes at the start of RAM that belong to the kernel. */
u32 kernel_size(const tw_cpu *cpu);
bool is_kernel_memory(tw_cpu *cpu, const struct ram *ram, u32 offset);
/* Has any code in the range decoded afresh. */
void cpu_drop_code(tw_cpu *cpu, tw_address address, u32 size);
void workbench_drop_all_code(struct workbench *bench);
/* The usual address of a byte of RAM. False if this CPU cannot see it. */
bool cpu_address_of(tw_cpu *cpu, const struct ram *ram, u32 offset, tw_address *address);

/* The bytes as a string for `tw_free_text`, which takes them over. */
static inline char *text_take(byte_array *bytes) {
    return bytes->items ? (char *)bytes->items : strdup("");
}
