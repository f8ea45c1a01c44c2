/* Constants in registers, followed through straight code. */
#include "hooks/discovery/constants.h"

enum { ADDU = 0x21, DADDU = 0x2d };

static void learn(struct constants *constants, unsigned reg, u32 value, bool is_indexed) {
    if (reg == REG_ZERO || reg >= 32) return;
    constants->known |= 1u << reg;
    constants->indexed = (constants->indexed & ~(1u << reg)) | (u32)is_indexed << reg;
    constants->values[reg] = value;
}

void constants_forget(struct constants *constants, u32 registers) {
    constants->known = (constants->known & ~registers) | 1u << REG_ZERO;
    constants->indexed &= ~registers;
    if (constants->gp && bit(registers, REG_GP)) learn(constants, REG_GP, constants->gp, false);
}

bool adds_two_registers(u32 word) {
    u32 function = bits(word, 0, 6);
    return bits(word, 26, 6) == 0 && (function == ADDU || function == DADDU) && bits(word, 21, 5) &&
           bits(word, 16, 5);
}

void constants_follow(struct constants *constants, u32 word, const struct instruction_facts *facts) {
    unsigned rs = bits(word, 21, 5), rt = bits(word, 16, 5);
    u32 known = constants->known;
    if ((facts->adds_immediate || facts->ors_immediate) && bit(known, facts->base)) {
        u32 base = constants->values[facts->base], immediate = (u32)facts->immediate;
        learn(constants, facts->data_register, facts->ors_immediate ? base | immediate : base + immediate,
              bit(constants->indexed, facts->base));
    } else if (adds_two_registers(word) && (bit(known, rs) || bit(known, rt))) {
        u32 sum = (bit(known, rs) ? constants->values[rs] : 0) + (bit(known, rt) ? constants->values[rt] : 0);
        u32 exact = known & ~constants->indexed;
        learn(constants, bits(word, 11, 5), sum, !bit(exact, rs) || !bit(exact, rt));
    } else {
        constants_forget(constants, facts->writes);
    }
}
