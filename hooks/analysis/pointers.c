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

/* What is known of a register or a stack slot. */
enum origin {
    PLAIN,      /* loaded, passed in, or a whole constant */
    UPPER_HALF, /* of a constant */
    COMPUTED,
    OFFSET_FUNCTION, /* computed, as a function's address plus something */
};

enum { SLOT_COUNT = 64 };

struct scan {
    tw_cpu *cpu;
    struct constants constants;
    bool has_frame_pointer;
    u8 registers[32], slots[SLOT_COUNT]; /* enum origin */
};

static u8 *slot_of(struct scan *scan, const struct instruction_facts *facts) {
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
static enum origin origin_of_result(struct scan *scan, const struct instruction_facts *facts,
                                    const struct constants *after) {
    if (facts->is_load) return slot_of(scan, facts) ? *slot_of(scan, facts) : PLAIN;
    if (!facts->reads) return facts->adds_immediate && !(u16)facts->immediate ? UPPER_HALF : PLAIN;
    if (facts->flow != FLOW_NEXT || facts->uses_coprocessor) return PLAIN;
    bool has_immediate = facts->adds_immediate || facts->ors_immediate;
    if (has_immediate && scan->registers[facts->base] == UPPER_HALF) return PLAIN;
    if (has_immediate && !facts->immediate) return scan->registers[facts->base];
    return after->indexed & facts->writes && reads_function_address(scan, facts->reads) ? OFFSET_FUNCTION
                                                                                        : COMPUTED;
}

/* What follows a jump is reached from elsewhere. Unoptimised code still has each variable in its own slot. */
static void forget(struct scan *scan, bool is_call) {
    if (!is_call && !scan->has_frame_pointer) memset(scan->slots, PLAIN, sizeof scan->slots);
    for (unsigned reg = REG_AT; reg <= REG_RA; reg++) {
        if (is_call && abi_preserves(scan->cpu, reg)) continue;
        scan->registers[reg] = PLAIN;
        constants_forget(&scan->constants, 1u << reg);
    }
}

void pointer_calls_add(struct pointer_calls *calls, tw_cpu *cpu, tw_address function, u32 size) {
    struct scan scan = {cpu};
    struct instruction_facts before = {0};
    forget(&scan, false);
    for (tw_address address = function; address - function < size; address += 4) {
        u32 word = cpu_peek32(cpu, address);
        struct instruction_facts facts = mips_classify(cpu->core->kind, address, word);
        if (facts.flow == FLOW_CALL_REGISTER) {
            (void)array_push(&calls->all, address);
            if (scan.registers[facts.base] >= COMPUTED) (void)array_push(&calls->computed, address);
        }
        if (facts.is_store && facts.data_register <= REG_RA) {
            u8 *slot = slot_of(&scan, &facts), stored = scan.registers[facts.data_register];
            if (slot) *slot = stored;
            else calls->stores_computed |= stored == OFFSET_FUNCTION;
        }
        scan.has_frame_pointer |=
            facts.writes == 1u << REG_FP && facts.reads == 1u << REG_SP && !facts.immediate;
        /* The delay slot of a likely branch belongs to the other path. */
        if (facts.writes && !before.is_likely) {
            struct constants after = scan.constants;
            constants_follow(&after, word, &facts);
            scan.registers[__builtin_ctz(facts.writes)] = (u8)origin_of_result(&scan, &facts, &after);
            scan.constants = after;
        }
        if (before.has_delay_slot && before.flow != FLOW_BRANCH)
            forget(&scan, before.flow == FLOW_CALL || before.flow == FLOW_CALL_REGISTER);
        before = facts;
    }
}

void pointer_calls_free(struct pointer_calls *calls) {
    array_free(&calls->all);
    array_free(&calls->computed);
    calls->stores_computed = false;
}
