/* Translated vector units in lockstep with interpreted ones, on seeded random microprograms. */
#include <xmmintrin.h>

#include "cpu/translate/translate.h"
#include "cpu/translate/x86/assembler.h"
#include "cpu/vu/unit.h"
#include "tests/unit/float/awkward.h"
#include "tests/unit/vu/rig.h"

enum { LENGTH = 96, FEW_REGISTERS = 0x1f << 21 | 7 << 16 | 7 << 11 | 7 << 6 | 0x3f };

#define LAST_BUT_ONE UPPER(UPPER_NOP | E_BIT)

struct lockstep {
    struct vu *plain, *translated;
    u64 seed;
};

static struct lockstep start_lockstep(u64 seed, unsigned index, enum float_mode floats) {
    struct units *plain = units_create((struct settings){.floats = floats, .no_vectors = true});
    struct units *translated = units_create((struct settings){.floats = floats, .translates_all = true});
    struct lockstep both = {index ? plain->vu1 : plain->vu0, index ? translated->vu1 : translated->vu0, seed};
    translate_vu(both.translated);
    if (seed % 8 < 4) both.translated->divider.uses = DIVIDER_USES_BEFORE_TABLES - 1;
    return both;
}

static bool can_translate(void) {
    return assembler_is_wanted(&(struct settings){0});
}

static u32 random_instruction(u64 *seed, enum vu_slot slot, unsigned unwanted_traits) {
    for (;;) {
        const struct vu_instruction *row = &vu_instructions[random_below(seed, vu_instruction_count)];
        if (!(row->slots & slot) || row->traits & unwanted_traits) continue;
        u32 word = row->match | ((u32)random_next(seed) & FEW_REGISTERS & ~row->mask);
        if (!(row->traits & JUMPS)) return word;
        return (word & ~0x7ffu) | ((random_below(seed, 24) - 16) & 0x7ff);
    }
}

static u64 random_pair(u64 *seed) {
    unsigned rare =
        (random_below(seed, 3) ? JUMPS | USES_MAC | KICKS : 0) | (random_below(seed, 8) ? WAITS_FOR_P : 0);
    u32 upper = random_instruction(seed, SLOT_UPPER, 0);
    if (random_below(seed, 16) == 0) return PAIR(upper | I_BIT, awkward_float(seed, 0));
    return PAIR(upper | (random_below(seed, 200) ? 0 : E_BIT), random_instruction(seed, SLOT_LOWER, rare));
}

static void put_pair(struct lockstep *both, u32 address, u64 pair) {
    store_u64(vu_code(both->plain) + address * sizeof pair, pair);
    store_u64(vu_code(both->translated) + address * sizeof pair, pair);
}

/* Awkward numbers mostly reach the interpreter's handlers, and tame ones mostly stay in translated code. */
static void put_numbers(struct lockstep *both, bool are_tame, unsigned quadwords) {
    quadword *data = vu_data(both->plain);
    u32 last = 0;
    for (unsigned i = 0; i < 4 * quadwords; i++) {
        do last = awkward_float(&both->seed, last);
        while (are_tame && last << 1 && float_exponent(last) - 100 > 50);
        data[i / 4].u32[i % 4] = last;
    }
    memcpy(vu_data(both->translated), data, quadwords * sizeof *data);
    for (unsigned i = 1; i < 8; i++) {
        vu_poke_vector(both->plain, i, data[i]);
        vu_poke_vector(both->translated, i, data[i]);
    }
}

static void run_both(struct lockstep *both, u32 start, u64 cycles) {
    u64 until = vu_time(both->plain) + cycles;
    struct vu *units[] = {both->plain, both->translated};
    for (unsigned i = 0; i < COUNT_OF(units); i++) {
        if (vu_activity(units[i]) == VU_IDLE) vu_start(units[i], start, 0);
        while (vu_run(units[i], until) == VU_KICKING) vu_kick_taken(units[i], 0);
    }
    /* All of a unit's guest state lies in front of `host`, but for its memories and a sink. */
    both->translated->vf[VF_SINK] = both->plain->vf[VF_SINK];
    const u8 *plain = (const u8 *)both->plain, *translated = (const u8 *)both->translated;
    for (size_t i = 0; i < offsetof(struct vu, host); i++)
        if (plain[i] != translated[i])
            ck_abort_msg("byte %zu of the unit is 0x%02x, expected 0x%02x", i, translated[i], plain[i]);
    EXPECT(memcmp(vu_data(both->plain), vu_data(both->translated), vu_memory_size(both->plain)) == 0);
}

static void expect_translation(const struct lockstep *both) {
    if (!can_translate()) return;
    EXPECT(both->translated->translator->blocks > 0);
    EXPECT_EQ(both->translated->translator->failures, 0);
}

TEST_LOOP(random_microprograms_run_alike, 4) {
    for (u64 seed = 0; seed < 25; seed++) {
        struct lockstep both = start_lockstep(100 * seed + (u64)_i, _i % 2, _i / 2);
        for (u32 address = 0; address < LENGTH; address++) put_pair(&both, address, random_pair(&both.seed));
        put_pair(&both, LENGTH, LAST_BUT_ONE);
        for (unsigned round = 0; round < 24; round++) {
            if (round % 2 == 0) put_numbers(&both, seed % 3, 64);
            if (round % 8 == 7) put_pair(&both, random_below(&both.seed, LENGTH), random_pair(&both.seed));
            run_both(&both, 8 * random_below(&both.seed, LENGTH / 8), random_below(&both.seed, 200));
            for (unsigned i = 0; i < 4; i++) run_both(&both, 0, random_below(&both.seed, 12));
            both.plain->running = both.translated->running &= round % 2 == 0;
        }
        expect_translation(&both);
    }
}

/* Most lost carries are from a first factor with few bits, which translated code settles by itself. */
TEST(products_of_round_numbers_give_the_same_bits) {
    struct lockstep both = start_lockstep(2, 1, FLOATS_CONSOLE);
    put_pair(&both, 0, UPPER(TO_ACC(MUL_BC + BY_X, XYZW, 1, 2)));
    put_pair(&both, 1, UPPER(DST(MADD_BC + BY_Y, XYZW, 3, 1, 2)));
    put_pair(&both, 2, LAST_BUT_ONE);
    for (u32 low = 0; low <= UINT16_MAX; low += 3) {
        quadword round, other;
        for (unsigned lane = 0; lane < LANE_COUNT; lane++) {
            round.u32[lane] = (u32)random_next(&both.seed) & UINT32_MAX << (16 + 2 * lane + low % 2);
            other.u32[lane] = (awkward_float(&both.seed, 0) & ~(u32)UINT16_MAX) | low;
        }
        struct vu *units[] = {both.plain, both.translated};
        for (unsigned i = 0; i < COUNT_OF(units); i++) {
            vu_poke_vector(units[i], 1, round);
            vu_poke_vector(units[i], 2, other);
        }
        run_both(&both, 0, 100);
    }
    expect_translation(&both);
}

/* Every upper instruction alone, so that one result cannot hide another, and with every sticky flag. */
TEST_LOOP(upper_instructions_give_the_same_bits_and_flags, 2) {
    unsigned host_mode = _mm_getcsr();
    struct lockstep both = start_lockstep(1, 1, _i);
    put_pair(&both, 1, LOWER(LOWER_NOP));
    put_pair(&both, 2, LAST_BUT_ONE);
    for (const struct vu_instruction *row = vu_instructions; row < vu_instructions + vu_instruction_count;
         row++) {
        for (unsigned round = 0; row->slots & SLOT_UPPER && round < 400; round++) {
            u32 fields = (u32)random_next(&both.seed) & FEW_REGISTERS & ~row->mask;
            if (round % 100 == 0) put_pair(&both, 0, UPPER(row->match | fields | (round ? 0 : XYZW << 21)));
            put_numbers(&both, round % 2, 8);
            u32 sticky =
                random_below(&both.seed, 2) ? 0xc0 : random_below(&both.seed, 4) << STATUS_STICKY_SHIFT;
            struct vu *units[] = {both.plain, both.translated};
            for (unsigned i = 0; i < COUNT_OF(units); i++) {
                if (round % 4) vu_poke_vector(units[i], VU_ACC, vu_data(units[i])[0]);
                vu_poke_control(units[i], STATUS, sticky);
            }
            run_both(&both, 0, 100);
        }
    }
    expect_translation(&both);
    EXPECT_EQ(_mm_getcsr() & ~(unsigned)_MM_EXCEPT_MASK, host_mode & ~(unsigned)_MM_EXCEPT_MASK);
}

TEST_LOOP(quotients_are_the_same, 2) {
    struct lockstep both = start_lockstep(1, 1, _i);
    put_pair(&both, 0, LOWER(DIV(1, BY_X, 1, BY_Y)));
    put_pair(&both, 1, LOWER(LOWER_NOP));
    put_pair(&both, 2, LOWER(WAITQ));
    put_pair(&both, 3, LAST_BUT_ONE);
    for (unsigned round = 0; round < 3000; round++) {
        u32 dividend = awkward_float(&both.seed, 0), divisor = awkward_float(&both.seed, 0);
        /* Mostly powers of two, over few enough fractions that the table soon has them. */
        quadword operands = {.u32 = {round % 4 ? dividend & 0xff800000 : dividend, divisor & 0xfff001ff}};
        vu_poke_vector(both.plain, 1, operands);
        vu_poke_vector(both.translated, 1, operands);
        if (round % 3 == 0) run_both(&both, 0, 1); /* with the quotient in flight */
        run_both(&both, 0, 100);
    }
    expect_translation(&both);
}

TEST(a_microprogram_is_translated_once_whatever_else_is_uploaded) {
    if (!can_translate()) return;
    struct lockstep both = start_lockstep(1, 1, FLOATS_CONSOLE);
    u64 blocks = 0;
    for (u32 round = 0; round < 12; round++) {
        put_pair(&both, 0, LOWER(IADDIU(1, 1, 1 + round % 2)));
        put_pair(&both, 1, LAST_BUT_ONE);
        put_pair(&both, 100 + round, random_pair(&both.seed));
        run_both(&both, 0, 100);
        if (round == 1) blocks = both.translated->translator->blocks;
    }
    EXPECT_CONTROL(both.translated, 1, 18);
    EXPECT(blocks > 0);
    EXPECT_EQ(both.translated->translator->blocks, blocks);
}

/* Reserved words among them, and round the end of memory. */
TEST(any_bits_run_alike) {
    for (u64 seed = 0; seed < 8; seed++) {
        struct lockstep both = start_lockstep(seed, seed % 2, FLOATS_CONSOLE);
        u32 pairs = vu_memory_size(both.plain) / sizeof(u64);
        for (u32 address = 0; address < pairs; address++)
            put_pair(&both, address,
                     random_pair(&both.seed) ^ (random_next(&both.seed) & PAIR(0x01ffffc0, 0x01ffffc0)));
        for (unsigned round = 0; round < 10; round++) run_both(&both, pairs - 3 * round, 200);
        expect_translation(&both);
    }
}
