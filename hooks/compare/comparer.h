/* One CPU's open calls, for this folder alone. */
#pragma once

#include "hooks/compare/compare.h"

enum {
    RECORDED_FRAME_LIMIT = 300,
    FOLLOWED_FRAME_LIMIT = 4,
    FOLLOWED_BYTE_LIMIT = 64 * KIB,
    TRACED_INSTRUCTION_LIMIT = 20 * 1000,
};

typedef ARRAY(struct compared_call *) call_list;

/* A line of memory in which some call has differed. Each mask has a bit for each byte. */
struct followed_line {
    u64 followed;
    u64 has_differed, has_been_dead;
    u64 awaited;     /* while looking ahead: neither read nor overwritten yet */
    call_list calls; /* that the followed bytes belong to */
};

/* A breakpoint where calls return to. It stays, since most are soon needed again. */
struct stop {
    bool is_set;
    u32 hits; /* since it was last asked for */
    size_t requests;
};

struct comparer {
    tw_cpu *cpu;
    struct flat_memory memory;
    call_list calls; /* all that were ever needed */
    call_list spare, open, decided;
    /* Those of the open ones that must be told of: */
    call_list running;   /* their return */
    call_list recording; /* all that the CPU does */
    call_list traced;    /* each instruction */
    call_list on_cop2;   /* COP2's instructions */
    struct compared_call *alone, *measured;
    byte_array present; /* the CPU's state, while it visits a call's entry */

    struct map stops; /* from an address to its struct stop */
    bool stops_at_cop2;
    u64 computing_at; /* the instruction count of a hypercall that only computes */
    struct map lines; /* from a line's start to its struct followed_line */
    u64 followed_bytes;
    struct readers readers;
};

static inline void list_drop(call_list *list, const struct compared_call *call) {
    for (size_t i = list->count; i-- > 0;) {
        if (list->items[i] != call) continue;
        array_remove(list, i);
        return;
    }
}

/* Its body may drop the call that it is given. */
#define EACH_CALL(call, list) \
    for (size_t at_ = (list)->count; at_-- > 0;) \
        for (struct compared_call *call = at_ < (list)->count ? (list)->items[at_] : NULL; call; call = NULL)

static inline struct comparer *comparer_of(const struct compared_call *call) {
    return call->comparison.cpu->comparer;
}

/* compare.c */
void call_decide(struct compared_call *call, enum verdict verdict);
void call_skip(struct compared_call *call, tw_skip_reason reason);
/* The original has returned for real. */
void call_returned_for_real(struct compared_call *call);

/* probes.c */
/* Listens to as much of the run as the open calls need. */
void probes_refresh(struct comparer *comparer);
/* Puts a breakpoint at an address, and gives the number of times that it had been asked to before.
 */
size_t probes_stop_at(struct comparer *comparer, tw_address address);
size_t probes_earlier_stops(const struct comparer *comparer, tw_address address);

/* difference.c */
/* Once both sides have run. VERDICT_OPEN leaves the suspects in the call. */
enum verdict find_differences(struct compared_call *call);
struct held_value suspect_value(const struct compared_call *call, unsigned reg);
/* Whether the original left a register otherwise than it found it. */
bool original_changed(const struct comparison *comparison, unsigned reg);
/* A bit for each byte of a line that is in a side's frames or argument slots, or declared as scratch. */
u64 mask_of_own_bytes(const struct comparison *comparison, enum side_id side, flat_address line);
/* These start the message. */
void say_register(struct compared_call *call, unsigned reg);
void say_memory(struct compared_call *call, const struct journal_line *line, unsigned byte);
/* False if no suspect is left but those that are presumed dead. */
bool say_first_suspect_byte(struct compared_call *call);

/* outputs.c */
/* False of a temporary that the original set and used up. */
bool may_be_meant_for_caller(const struct comparison *comparison, unsigned reg);
/* Whether a suspect register counts, judging by the program's code alone. If so, it writes the message. */
bool register_counts(struct compared_call *call, unsigned reg);
/* The verdict on all the suspects that are left. */
enum verdict judge_by_code(struct compared_call *call);

/* dangling.c */
/* If the call leaves a pointer into its frames, adds those to the suspects. */
void dangling_find(struct compared_call *call);
/* Of some suspect bytes that another function overwrites, those that must still be followed. */
u64 dangling_overwrite(const struct compared_call *call, struct journal_line *line, u64 mask);
/* Of some suspect bytes that are read, those that count. */
u64 dangling_read(struct compared_call *call, const struct journal_line *line, u64 mask, bool is_by_sp);
void say_behind_pointer(struct compared_call *call, const struct journal_line *line, unsigned byte);

/* copies.c. Those that give a copy give one that counts, or NULL. */
/* After an instruction that has read a suspect or a copy. False if what it did with it cannot be followed. */
bool copies_make(struct compared_call *call, tw_address address, const struct known_instruction *known,
                 struct copy *made);
/* After an instruction that has overwritten all but the `kept` bits of a register's low half. */
void copies_keep(struct compared_call *call, tw_address address, unsigned reg, u64 kept, struct copy *made);
/* False if there are too many. */
bool copies_add(struct compared_call *call, const struct copy *copy);
const struct copy *copies_read_by(struct compared_call *call, const struct register_uses *uses);
void copies_overwrite(struct compared_call *call, const struct register_set *written);
/* Drops those in the frames of functions that have returned. */
void copies_drop_abandoned(struct compared_call *call, tw_address pc, const struct instruction_facts *facts);
/* Before an access. `is_traced` is true of one by an instruction that the call will be told of. */
const struct copy *copies_access(struct compared_call *call, struct flat_range range, bool is_write,
                                 bool is_traced);
const struct copy *copies_given_to_kernel(struct compared_call *call);
/* Drops those that no code from `pc` on can read. */
void copies_drop_unread(struct compared_call *call, tw_address pc);
/* By the code from `pc` on. It drops the dead ones, and keeps those that are only saved. */
const struct copy *copies_judge(struct compared_call *call, tw_address pc);

/* follow.c */
void follow_begin(struct compared_call *call);
/* Stops following, and judges what is left. */
void follow_end(struct compared_call *call);
void follow_release(struct compared_call *call);
/* Decides a call that has no suspect left, or leaves the lists that it has no more need of. */
void follow_take_stock(struct compared_call *call);

/* follow_memory.c */
void follow_memory_begin(struct compared_call *call);
void follow_memory_release(struct compared_call *call);
/* Whether all that is left is memory that has been dead before. */
bool follow_expects_death(const struct compared_call *call);
/* Whether to run the instruction at an address would be to read a byte that is followed. */
bool follow_is_on_code(const struct comparer *comparer, tw_address address);
void follow_access(struct comparer *comparer, const struct ram_access *access);

/* follow_registers.c */
/* Before the return: forgives those that the code there cannot read, once the run has borne that out. */
void follow_forgive_unread(struct compared_call *call);
/* Stops following the traced registers, and judges what is left of them. */
void follow_end_trace(struct compared_call *call);
/* Whether a copy is left that may yet be used. If so, it writes the message. */
bool follow_has_live_copy(struct compared_call *call);
void follow_instruction(struct compared_call *call, tw_address address, u32 word);
void follow_cop2_instruction(struct compared_call *call, tw_address address, u32 word);
void follow_kernel_call(struct compared_call *call, const struct kernel_call *kernel_call);
/* A routine of the kernel that only computes is about to run. */
void follow_kernel_routine(struct compared_call *call, const struct kernel_call *routine);
/* A replacement that is on uses the first `size` bytes of a register. */
void follow_native_use(struct compared_call *call, unsigned reg, size_t size, bool is_write);
void follow_frame_access(struct comparer *comparer, const struct ram_access *access);

/* foresight.c */
/* In place of `function_enter`, while looking ahead. */
void foresight_enter(tw_function *function);
