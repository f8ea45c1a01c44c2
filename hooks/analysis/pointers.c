/* Reads a function's code in address order, ignoring branches, to see where its calls' targets come from. */
#include "hooks/analysis/pointers.h"

#include "hooks/core/abi.h"
#include "hooks/discovery/constants.h"

bool is_address_taken(tw_cpu *cpu, tw_address address) {
    enum { ADDIU = 9, ORI = 13, LUI = 15, DADDIU = 25, REACH = 16 * 4, KSEG0 = INT32_MIN };
    const struct ram *ram = cpu->core->ops->locate(cpu->core, (u32)KSEG0).ram;
    u32 upper_end = 0;
    for (u32 offset = kernel_size(cpu); offset < ram->size; offset += 4) {
        u32 word = load_u32(ram->bytes + offset), opcode = word >> 26;
        if (word == address) return true;
        if (opcode == LUI && ((u16)word == address >> 16 || (u16)word == (address + 0x8000) >> 16))
            upper_end = offset + REACH;
        if ((opcode == ADDIU || opcode == DADDIU || opcode == ORI) && (u16)word == (u16)address &&
            offset < upper_end)
            return true;
    }
    return false;
}

enum origin {
    PLAIN,      /* loaded, passed in, or a whole constant */
    UPPER_HALF, /* of a constant */
    COMPUTED,
    SUM,             /* computed by adding two registers */
    OFFSET_FUNCTION, /* a sum of a function's address and something */
};

/* What is known of a register or a stack slot. */
struct value {
    enum origin origin;
    route route;
};

enum { SLOT_COUNT = 64 };

struct scan {
    struct pointer_calls *calls;
    tw_cpu *cpu;
    tw_address function;
    struct constants constants;
    bool has_frame_pointer;
    struct value registers[32], slots[SLOT_COUNT];
};

static route route_by_register(tw_address function, unsigned reg) {
    return (route)address_key(function) << 32 | reg;
}

/* Of the variable that a load or store reaches, if its address is known. */
static route route_by_variable(const struct scan *scan, const struct instruction_facts *facts) {
    if (!bit(scan->constants.known, facts->base)) return 0;
    return (route)address_key(scan->constants.values[facts->base] + (u32)facts->immediate) << 32;
}

static void send(struct scan *scan, unsigned reg, route way) {
    if (way && scan->registers[reg].origin >= SUM) (void)map_put(&scan->calls->sums, way, scan->calls);
}

static struct value *slot_of(struct scan *scan, const struct instruction_facts *facts) {
    u32 index = (u32)facts->immediate / 4;
    return (facts->base == REG_SP || (facts->base == REG_FP && scan->has_frame_pointer)) && index < SLOT_COUNT
               ? &scan->slots[index]
               : NULL;
}

static bool reads_function_address(struct scan *scan, u32 reads) {
    struct code_function found;
    for (u32 left = reads & scan->constants.known & ~scan->constants.indexed; left; left &= left - 1) {
        unsigned reg = (unsigned)__builtin_ctz(left);
        u32 value = scan->constants.values[reg];
        if ((u16)value && discovery_find(scan->cpu, value, false, &found) && found.address == value)
            return true;
    }
    return false;
}

/* `after` has the constants as the instruction leaves them. */
static struct value result_of(struct scan *scan, u32 word, const struct instruction_facts *facts,
                              const struct constants *after) {
    if (facts->is_load)
        return slot_of(scan, facts) ? *slot_of(scan, facts)
                                    : (struct value){PLAIN, route_by_variable(scan, facts)};
    if (!facts->reads)
        return (struct value){facts->adds_immediate && !(u16)facts->immediate ? UPPER_HALF : PLAIN};
    if (facts->flow != FLOW_NEXT || facts->uses_coprocessor) return (struct value){PLAIN};
    bool has_immediate = facts->adds_immediate || facts->ors_immediate;
    if (has_immediate && scan->registers[facts->base].origin == UPPER_HALF) return (struct value){PLAIN};
    if (has_immediate && !facts->immediate) return scan->registers[facts->base];
    if (after->indexed & facts->writes && reads_function_address(scan, facts->reads))
        return (struct value){OFFSET_FUNCTION};
    return (struct value){adds_two_registers(word) ? SUM : COMPUTED};
}

static void store(struct scan *scan, const struct instruction_facts *facts) {
    struct value *slot = slot_of(scan, facts), stored = scan->registers[facts->data_register];
    if (slot) *slot = stored;
    else scan->calls->stores_computed |= stored.origin == OFFSET_FUNCTION;
    send(scan, facts->data_register, route_by_variable(scan, facts));
}

/* What follows a jump is reached from elsewhere. Unoptimised code still has each variable in its own slot. */
static void forget(struct scan *scan, bool is_call) {
    if (!is_call && !scan->has_frame_pointer) memset(scan->slots, 0, sizeof scan->slots);
    for (unsigned reg = REG_AT; reg <= REG_RA; reg++) {
        if (is_call && abi_preserves(scan->cpu, reg)) continue;
        scan->registers[reg] = (struct value){PLAIN};
        constants_forget(&scan->constants, 1u << reg);
    }
}

/* Once its delay slot has run. */
static void take_jump(struct scan *scan, const struct instruction_facts *jump) {
    if (jump->flow == FLOW_CALL || jump->flow == FLOW_JUMP)
        for (unsigned reg = REG_A0; reg <= REG_A3; reg++)
            send(scan, reg, route_by_register(jump->target, reg));
    if (jump->flow == FLOW_JUMP_REGISTER) send(scan, REG_V0, route_by_register(scan->function, REG_V0));
    forget(scan, jump->flow == FLOW_CALL || jump->flow == FLOW_CALL_REGISTER);
    if (jump->flow == FLOW_CALL) scan->registers[REG_V0].route = route_by_register(jump->target, REG_V0);
}

void pointer_calls_add(struct pointer_calls *calls, tw_cpu *cpu, tw_address function, u32 size) {
    struct scan scan = {calls, cpu, function};
    struct instruction_facts before = {0};
    forget(&scan, false);
    for (unsigned reg = REG_A0; reg <= REG_A3; reg++)
        scan.registers[reg].route = route_by_register(function, reg);
    for (tw_address address = function; address - function < size; address += 4) {
        u32 word = cpu_peek32(cpu, address);
        struct instruction_facts facts = mips_classify(cpu->core->kind, address, word);
        if (facts.flow == FLOW_CALL_REGISTER) {
            struct value target = scan.registers[facts.base];
            struct pointer_call call = {address, target.origin >= COMPUTED, target.route};
            (void)array_push(&calls->all, call);
        }
        if (facts.is_store && facts.data_register <= REG_RA) store(&scan, &facts);
        scan.has_frame_pointer |=
            facts.writes == 1u << REG_FP && facts.reads == 1u << REG_SP && !facts.immediate;
        /* The delay slot of a likely branch belongs to the other path. */
        if (facts.writes && !before.is_likely) {
            struct constants after = scan.constants;
            constants_follow(&after, word, &facts);
            scan.registers[__builtin_ctz(facts.writes)] = result_of(&scan, word, &facts, &after);
            scan.constants = after;
        }
        if (before.has_delay_slot && before.flow != FLOW_BRANCH) take_jump(&scan, &before);
        before = facts;
    }
}

bool pointer_call_may_be_computed(const struct pointer_calls *calls, const struct pointer_call *call) {
    return call->is_computed || calls->stores_computed || (call->route && map_get(&calls->sums, call->route));
}

void pointer_calls_free(struct pointer_calls *calls) {
    array_free(&calls->all);
    map_free(&calls->sums);
    calls->stores_computed = false;
}
