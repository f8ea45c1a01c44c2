#include "cpu/mips/polling.h"

enum { LONGEST_LOOP = 40 * 4 };
enum {
    SPECIAL,
    REGIMM,
    JUMP,
    CALL,
    BEQ,
    LAST_BRANCH = 7,
    LUI = 15,
    FIRST_LOAD = 32,
    FIRST_STORE = 40,
    LAST_STORE = 47
};
enum { BEQL = 20, BGTZL = 23, LW = 35, LD = 55, SD = 63 };
enum { JR = 8, JALR };

struct loop {
    u32 written;  /* registers that it changes */
    u32 constant; /* those of them that hold a fixed value at this point */
    bool polls, works;
};

/* The R5900's likely branches, LD and SD count as the R3000 instructions that they resemble. */
static u32 simplify(u32 word) {
    u32 opcode = word >> 26;
    if (opcode >= BEQL && opcode <= BGTZL) opcode -= BEQL - BEQ;
    if (opcode == LD || opcode == SD) opcode -= LD - LW;
    return opcode << 26 | bits(word, 0, 26);
}

static u32 word_at(struct core *core, u32 address) {
    struct ram_location place = core->ops->locate(core, address & ~3u);
    return place.ram ? simplify(load_u32(ram_read(place.ram, place.offset, 4, ACTOR_TOOL))) : 0;
}

static bool is_branch(u32 word) {
    return word >> 26 == REGIMM || (word >> 26 >= BEQ && word >> 26 <= LAST_BRANCH);
}

static bool is_special(u32 word, unsigned function) {
    return word >> 26 == SPECIAL && bits(word, 0, 6) == function;
}

static bool always_jumps(u32 word) {
    return word >> 26 == JUMP || is_special(word, JR) || word >> 16 == BEQ << 10;
}

/* Or, if the instruction goes nowhere that can be told, the address after it. */
static u32 target_of(u32 word, u32 address) {
    if (word >> 26 == JUMP) return (address & 0xf0000000) | bits(word, 0, 26) * 4;
    return address + 4 + (is_branch(word) ? (u32)(s16)word * 4 : 0);
}

static void examine(struct loop *loop, u32 word) {
    unsigned opcode = word >> 26, base = bits(word, 21, 5);
    if (opcode == CALL || is_special(word, JALR) || (opcode > LUI && opcode < FIRST_LOAD) ||
        opcode > LAST_STORE) {
        loop->works = true;
    } else if (opcode >= FIRST_LOAD && base != REG_SP && base != REG_FP) {
        bool is_poll = opcode < FIRST_STORE && bit(~loop->written | loop->constant, base);
        *(is_poll ? &loop->polls : &loop->works) = true;
    }
    if (opcode >= FIRST_STORE || (opcode != SPECIAL && opcode <= LAST_BRANCH)) return;
    u32 result = 1u << bits(word, opcode == SPECIAL ? 11 : 16, 5) & ~1u;
    bool is_constant = opcode == LUI || (opcode != SPECIAL && bit(loop->constant, base));
    loop->written |= result;
    loop->constant = is_constant ? loop->constant | result : loop->constant & ~result;
}

/* Passes over any part that a branch skips and that ends by leaving: what the loop does on a time-out. */
static void examine_body(struct core *core, struct loop *loop, u32 start, u32 end) {
    loop->constant = 0;
    for (u32 offset = 0; offset <= end - start + 4; offset += 4) {
        u32 address = start + offset, word = word_at(core, address), target = target_of(word, address);
        examine(loop, word);
        if (is_branch(word) && target > address + 8 && target <= end &&
            always_jumps(word_at(core, target - 8))) {
            examine(loop, word_at(core, address + 4));
            offset = target - 4 - start;
        }
    }
}

u32 polling_loop_at(struct core *core) {
    u32 pc = core_get32(core, REG_PC);
    for (u32 end = pc; end - pc < LONGEST_LOOP; end += 4) {
        u32 start = target_of(word_at(core, end), end);
        if (start > pc || end - start > LONGEST_LOOP) continue;
        /* The first pass finds which registers change. */
        struct loop loop = {0};
        examine_body(core, &loop, start, end);
        loop = (struct loop){.written = loop.written};
        examine_body(core, &loop, start, end);
        return (loop.polls || end == start) && !loop.works ? start : 0;
    }
    return 0;
}
