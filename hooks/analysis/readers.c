/* Walks the paths from a place until a register is read or overwritten. */
#include "hooks/analysis/readers.h"

#include <xxhash.h>

#include "cpu/mips/analysis/marks.h"
#include "hooks/core/abi.h"

enum { NEARBY_INSTRUCTIONS = 2000, FAR_INSTRUCTIONS = 50 * 1000, CALLEE_DEPTH = 4 };

struct references {
    ARRAY(tw_address) sites;
    bool is_searched_for, is_address_taken;
};

struct path {
    tw_address address;
    tw_address owner; /* an address in the function that a `jr ra` would return from; 0 in a callee */
    u8 lanes;
};

struct walk {
    struct readers *readers;
    struct held_value value;
    bool is_far; /* it goes on into callers */
    ARRAY(struct path) paths;
    struct map visited;
    struct reading found;
};

static void forget_calls(struct readers *readers) {
    MAP_EACH(entry, &readers->calls) array_free(&((struct references *)entry->value)->sites);
    map_free_values(&readers->calls);
    map_free_values(&readers->answers);
    map_free_values(&readers->left_alone);
    array_free(&readers->late_readers);
    pointer_calls_free(&readers->pointer_calls);
    readers->has_calls = false;
}

void readers_init(struct readers *readers, tw_cpu *cpu) {
    readers->cpu = cpu;
    for (unsigned reg = 0; reg < REG_COUNT; reg++)
        set_add(&readers->registers, reg, mips_register_lanes(cpu->core->kind, reg));
}

void readers_free(struct readers *readers) {
    forget_calls(readers);
}

void readers_learn(const struct readers *readers, u32 word, struct known_instruction *known) {
    enum core_kind kind = readers->cpu->core->kind;
    *known =
        (struct known_instruction){word, 0, mips_classify(kind, 0, word), mips_register_uses(kind, word)};
    if (!is_ee(readers->cpu) && (known->facts.is_load || known->facts.uses_coprocessor))
        known->late_writes = known->facts.writes;
    for (unsigned i = 0; i < SET_WORDS; i++)
        if (known->uses.reads.words[i] | known->uses.writes.words[i]) known->used_words |= (u16)(1u << i);
}

static struct instruction_facts facts_at(tw_cpu *cpu, tw_address address) {
    return mips_classify(cpu->core->kind, address, cpu_peek32(cpu, address));
}

static bool leaves(const struct code_function *function, const struct instruction_facts *facts) {
    return facts->flow == FLOW_CALL ||
           (facts->flow == FLOW_JUMP && facts->target - function->address >= function->size);
}

static bool reads_sa(u32 word) {
    enum { MFSA = 0x28, QFSRV = 0x700006e8 };
    u32 operation = word & 0xfc0007ff;
    return operation == MFSA || operation == QFSRV;
}

static void list_calls(struct readers *readers) {
    tw_cpu *cpu = readers->cpu;
    function_list functions = {0};
    readers->has_calls = discovery_list(cpu, &functions);
    ARRAY_EACH(function, &functions) {
        u32 size = overlay_is_loaded(cpu, function->overlay) ? MIN(function->size, (u32)LARGEST_FUNCTION) : 0;
        bool reads_late = false;
        pointer_calls_add(&readers->pointer_calls, cpu, function->address, size);
        for (tw_address address = function->address; address - function->address < size; address += 4) {
            u32 word = cpu_peek32(cpu, address);
            struct instruction_facts facts = mips_classify(cpu->core->kind, address, word);
            reads_late |=
                is_cop2_instruction(word) || facts.reads & (1u << REG_K0 | 1u << REG_K1) || reads_sa(word);
            if (!leaves(function, &facts)) continue;
            struct references *to = map_get_or_add(&readers->calls, address_key(facts.target), sizeof *to);
            if (to) (void)array_push(&to->sites, address);
        }
        if (reads_late) (void)array_push(&readers->late_readers, function->address);
    }
    array_free(&functions);
}

static void follow_overlays(struct readers *readers) {
    u64 loaded = 0;
    ARRAY_EACH(overlay, &readers->cpu->symbols->overlays)
        if (overlay_is_loaded(readers->cpu, *overlay))
            loaded = XXH3_64bits_withSeed(overlay, sizeof(void *), loaded);
    if (loaded != readers->loaded_overlays) forget_calls(readers);
    readers->loaded_overlays = loaded;
}

static void update_calls(struct readers *readers) {
    follow_overlays(readers);
    if (!readers->has_calls) list_calls(readers);
}

bool instruction_reads(const struct register_uses *uses, struct held_value value) {
    bool is_too_narrow =
        uses->narrow_bytes && uses->narrow_register == value.reg && uses->narrow_bytes <= value.skipped_bytes;
    return set_lanes(&uses->reads, value.reg) & value.lanes && !is_too_narrow;
}

static void add_path(struct walk *walk, struct path path) {
    if (path.lanes) (void)array_push(&walk->paths, path);
}

static bool is_first_visit(struct walk *walk, u64 key) {
    return !map_get(&walk->visited, key) && map_put(&walk->visited, key, walk);
}

static bool has_pointer(const struct readers *readers, tw_address function, struct references *to) {
    if (!to->is_searched_for) to->is_address_taken = is_address_taken(readers->cpu, function);
    to->is_searched_for = true;
    return to->is_address_taken;
}

static void return_to_callers(struct walk *walk, tw_address function, u8 lanes) {
    struct readers *readers = walk->readers;
    if (!is_first_visit(walk, (u64)function << 32 | 1u << LANES_PER_REGISTER | lanes)) return;
    if (!readers->has_calls) list_calls(readers);
    struct references *to = map_get_or_add(&readers->calls, address_key(function), sizeof *to);
    if (!to) return;
    unsigned reg = walk->value.reg;
    if (!walk->found.escapes && is_result_register(reg))
        walk->found.escapes = has_pointer(readers, function, to);
    ARRAY_EACH(site, &to->sites) {
        struct code_function holder;
        if (facts_at(readers->cpu, *site).flow == FLOW_CALL)
            add_path(walk, (struct path){*site + 8, *site, lanes});
        else if (discovery_find(readers->cpu, *site, true, &holder))
            return_to_callers(walk, holder.address, lanes);
    }
}

/* A jump through a table may lead to any instruction that follows a jump. */
static void add_cases(struct walk *walk, const struct code_function *function, struct path path) {
    for (u32 offset = 0; offset + 8 < MIN(function->size, 4u * NEARBY_INSTRUCTIONS); offset += 4) {
        enum instruction_flow flow = facts_at(walk->readers->cpu, function->address + offset).flow;
        if (flow == FLOW_JUMP || flow == FLOW_JUMP_REGISTER)
            add_path(walk, (struct path){function->address + offset + 8, path.owner, path.lanes});
    }
}

static void pass_to_unknown_code(struct walk *walk, u8 lanes) {
    walk->found.is_passed |= lanes & LANES_LOW_HALF && abi_is_input(walk->readers->cpu, walk->value.reg);
}

static void jump_to_register(struct walk *walk, const struct instruction_facts *facts, struct path path) {
    struct code_function function;
    tw_cpu *cpu = walk->readers->cpu;
    if (facts->base != REG_RA) {
        pass_to_unknown_code(walk, path.lanes); /* it may be a tail call */
        if (discovery_find(cpu, path.address, true, &function)) add_cases(walk, &function, path);
    } else if (walk->is_far && path.owner && discovery_find(cpu, path.owner, true, &function)) {
        return_to_callers(walk, function.address, path.lanes);
    }
}

typedef bool instruction_test(const struct known_instruction *known, unsigned reg);

/* Whether a function or one that it calls has such an instruction, or runs code that cannot be seen. */
static bool may_run(struct readers *readers, tw_address entry, instruction_test *test, unsigned reg,
                    unsigned depth) {
    struct code_function function;
    if (depth == CALLEE_DEPTH || !discovery_find(readers->cpu, entry, true, &function)) return true;
    bool jumps_to_register = false, returns = false;
    for (u32 offset = 0; offset < MIN(function.size, (u32)LARGEST_FUNCTION); offset += 4) {
        tw_address address = function.address + offset;
        struct instruction_facts facts = facts_at(readers->cpu, address);
        bool enters_kernel = facts.flow == FLOW_EXCEPTION && facts.name && strcmp(facts.name, "break") != 0;
        if (enters_kernel || facts.flow == FLOW_CALL_REGISTER ||
            test(readers_decode(readers, cpu_peek32(readers->cpu, address)), reg) ||
            (leaves(&function, &facts) && facts.target != entry &&
             may_run(readers, facts.target, test, reg, depth + 1)))
            return true;
        jumps_to_register |= facts.flow == FLOW_JUMP_REGISTER;
        returns |= facts.flow == FLOW_JUMP_REGISTER && facts.base == REG_RA;
    }
    return jumps_to_register && !returns; /* as the stubs of the PS1's kernel do */
}

static bool may_overwrite(const struct known_instruction *known, unsigned reg) {
    bool is_hypercall = known->word && !known->facts.name;
    return is_hypercall || set_lanes(&known->uses.writes, reg) ||
           (reg <= REG_RA && bit(known->facts.writes, reg));
}

static bool stores_outside_stack(const struct known_instruction *known, unsigned reg) {
    return known->facts.is_store && known->facts.base != REG_SP && known->facts.base != REG_FP;
}

/* A compiler that knows a callee keeps values in the temporary registers that it leaves alone. */
static bool is_left_alone(struct readers *readers, tw_address callee, unsigned reg) {
    if (abi_preserves(readers->cpu, reg) || outlasts_calls(reg)) return false;
    u64 key = (u64)callee << 32 | reg;
    const bool *known = map_get(&readers->left_alone, key);
    if (known) return *known;
    bool is_alone = !may_run(readers, callee, may_overwrite, reg, 0);
    bool *kept = map_get_or_add(&readers->left_alone, key, sizeof *kept);
    if (kept) *kept = is_alone;
    return is_alone;
}

static void pass_call(struct walk *walk, const struct instruction_facts *facts, struct path path) {
    bool is_shared = is_cop2_register(walk->value.reg);
    if (facts->flow == FLOW_CALL_REGISTER) pass_to_unknown_code(walk, path.lanes);
    if (facts->flow == FLOW_CALL && (!walk->is_far || is_shared))
        add_path(walk, (struct path){facts->target, 0, path.lanes});
    if (!walk->is_far || (facts->flow == FLOW_CALL && path.lanes &&
                          is_left_alone(walk->readers, facts->target, walk->value.reg)))
        add_path(walk, (struct path){path.address + 8, path.owner, path.lanes});
}

/* LWL and its kin replace a register only together with the other of their pair, which a compiler may put a
 * little further on. */
static bool leaves_part(struct readers *readers, tw_address address, struct held_value value) {
    enum { PAIR_REACH = 16 };
    tw_cpu *cpu = readers->cpu;
    u32 word = cpu_peek32(cpu, address);
    if (!mips_loads_part(cpu->core->kind, word)) return false;
    bool is_last = facts_at(cpu, address - 4).has_delay_slot;
    for (tw_address next = address + 4; !is_last && next - address <= 4 * PAIR_REACH; next += 4) {
        const struct known_instruction *known = readers_decode(readers, cpu_peek32(cpu, next));
        if (mips_loads_other_part(cpu->core->kind, word, known->word)) return false;
        if (instruction_reads(&known->uses, value) || known->facts.is_likely) break;
        is_last = facts_at(cpu, next - 4).has_delay_slot;
    }
    return true;
}

/* Returns the lanes that are left after the instruction. */
static u8 pass_instruction(struct walk *walk, tw_address address, u8 lanes) {
    tw_cpu *cpu = walk->readers->cpu;
    u32 word = cpu_peek32(cpu, address);
    const struct known_instruction *known = readers_decode(walk->readers, word);
    const struct register_uses *uses = &known->uses;
    struct held_value value = {walk->value.reg, lanes, walk->value.skipped_bytes};
    if (instruction_reads(uses, value)) walk->found.reader = address;
    if (value.reg <= REG_RA && bit(known->facts.writes, value.reg) &&
        mips_moves_either_way(cpu->core->kind, word, cpu_peek32(cpu, address + 4)) &&
        !facts_at(cpu, address - 4).has_delay_slot)
        lanes &= LANES_HIGH_HALF;
    u8 written = (u8)set_lanes(&uses->writes, value.reg);
    return written && !leaves_part(walk->readers, address, value) ? lanes & (u8)~written : lanes;
}

static void take_step(struct walk *walk, struct path path) {
    u32 word;
    if (!cpu_peek(walk->readers->cpu, path.address, &word, sizeof word) ||
        !is_first_visit(walk,
                        (u64)path.address << 32 | (path.owner ? 0 : 2u << LANES_PER_REGISTER) | path.lanes))
        return;
    struct instruction_facts facts = facts_at(walk->readers->cpu, path.address);
    u8 lanes = path.lanes;
    u8 before_slot = path.lanes = pass_instruction(walk, path.address, path.lanes);
    if (facts.has_delay_slot) path.lanes = pass_instruction(walk, path.address + 4, path.lanes);
    else if (path.lanes != lanes && readers_decode(walk->readers, word)->late_writes)
        pass_instruction(walk, path.address + 4, lanes);
    switch (facts.flow) {
    case FLOW_NEXT: return add_path(walk, (struct path){path.address + 4, path.owner, path.lanes});
    case FLOW_BRANCH:
        add_path(walk,
                 (struct path){path.address + 8, path.owner, facts.is_likely ? before_slot : path.lanes});
        return add_path(walk, (struct path){facts.target, path.owner, path.lanes});
    case FLOW_JUMP: return add_path(walk, (struct path){facts.target, path.owner, path.lanes});
    case FLOW_CALL:
    case FLOW_CALL_REGISTER: return pass_call(walk, &facts, path);
    case FLOW_JUMP_REGISTER: return jump_to_register(walk, &facts, path);
    case FLOW_EXCEPTION: return pass_to_unknown_code(walk, path.lanes);
    }
}

enum question { NEARBY, AFTER, BY_CALLERS };

/* Paths are taken in turn, so that a long one cannot use up the budget before a short one is seen. */
static struct reading walk_from(struct readers *readers, enum question question, tw_address address,
                                struct held_value value) {
    struct walk walk = {readers, value, question != NEARBY};
    if (question == BY_CALLERS) return_to_callers(&walk, address, value.lanes);
    else add_path(&walk, (struct path){address, address, value.lanes});
    size_t budget = walk.is_far ? FAR_INSTRUCTIONS : NEARBY_INSTRUCTIONS;
    for (size_t i = 0; i < MIN(walk.paths.count, budget) && !walk.found.reader; i++)
        take_step(&walk, walk.paths.items[i]);
    if (walk.paths.count > budget) pass_to_unknown_code(&walk, value.lanes);
    array_free(&walk.paths);
    map_free(&walk.visited);
    return walk.found;
}

static struct reading ask(struct readers *readers, enum question question, tw_address address,
                          struct held_value value) {
    if (question != NEARBY) follow_overlays(readers);
    /* The code is part of the key, since other code may come to the same address. */
    u32 asked[] = {question, address, value.reg, value.lanes, value.skipped_bytes, 0, 0};
    cpu_peek(readers->cpu, address, &asked[5], 2 * sizeof *asked);
    u64 key = XXH3_64bits(asked, sizeof asked);
    struct reading *kept = map_get(&readers->answers, key);
    if (kept) return *kept;
    struct reading found = walk_from(readers, question, address, value);
    if ((kept = map_get_or_add(&readers->answers, key, sizeof *kept))) *kept = found;
    return found;
}

bool is_read_nearby(struct readers *readers, tw_address address, struct held_value value) {
    return ask(readers, NEARBY, address, value).reader;
}

bool is_surely_unread(struct readers *readers, tw_address address, struct held_value value) {
    struct reading reading = ask(readers, NEARBY, address, value);
    return !reading.reader && !reading.is_passed;
}

struct reading reading_after(struct readers *readers, tw_address return_address, struct held_value value) {
    return ask(readers, AFTER, return_address, value);
}

struct reading reading_by_callers(struct readers *readers, tw_address function, struct held_value value) {
    return ask(readers, BY_CALLERS, function, value);
}

const tw_address *calls_of(struct readers *readers, tw_address function, size_t *count) {
    update_calls(readers);
    struct references *to = map_get(&readers->calls, address_key(function));
    *count = to && !has_pointer(readers, function, to) ? to->sites.count : 0;
    return *count ? to->sites.items : NULL;
}

bool may_reach_unseen_caller(struct readers *readers, tw_address function, struct held_value value) {
    update_calls(readers);
    const struct references *to = map_get(&readers->calls, address_key(function));
    if (to && to->sites.count) return false;
    ARRAY_EACH(call, &readers->pointer_calls.all)
        if (reading_after(readers, call->site + 8, value).reader) return true;
    return false;
}

bool may_reach_computed_call(struct readers *readers, struct held_value value) {
    update_calls(readers);
    ARRAY_EACH(call, &readers->pointer_calls.all)
        if (pointer_call_may_be_computed(&readers->pointer_calls, call) &&
            reading_after(readers, call->site + 8, value).reader)
            return true;
    return false;
}

bool is_input_of_any_function(struct readers *readers, unsigned reg, bool counts_microprograms) {
    update_calls(readers);
    ARRAY_EACH(function, &readers->late_readers) {
        tw_address reader = ask(readers, NEARBY, *function, (struct held_value){(u8)reg, LANES_ALL}).reader;
        if (reader && (counts_microprograms ||
                       !starts_microprogram(readers->cpu->core->kind, cpu_peek32(readers->cpu, reader))))
            return true;
    }
    return false;
}

bool function_has_effects(struct readers *readers, tw_address function) {
    return may_run(readers, function, stores_outside_stack, REG_ZERO, 0);
}
