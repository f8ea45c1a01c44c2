/* Seeded random programs. No shortcut may show: not vectors, dropped flags, slices, or a save and load. */
#include "cpu/vu/instructions.h"
#include "tests/unit/decoders/rig.h"
#include "tests/unit/float/awkward.h"
#include "tests/unit/vu/rig.h"

enum {
    PROGRAMS = 60,
    LENGTH = 200,
    CYCLES = 1500,
    FEW_REGISTERS = 0x1f << 21 | 7 << 16 | 7 << 11 | 7 << 6 | 0x3f
};

static u32 random_instruction(u64 *seed, enum vu_slot slot, unsigned unwanted_traits) {
    for (;;) {
        const struct vu_instruction *row = &vu_instructions[random_below(seed, vu_instruction_count)];
        if (!(row->slots & slot) || row->traits & unwanted_traits || row->operands[0] == OUT_P) continue;
        u32 fields = (u32)random_next(seed) & FEW_REGISTERS & ~row->mask;
        return row->match | (row->traits & JUMPS ? fields & ~0x7f0u : fields);
    }
}

static void fill(struct vu *vu, u64 seed, unsigned unwanted_traits) {
    u64 *code = (u64 *)vu_code(vu);
    for (unsigned i = 0; i < LENGTH; i++) {
        unsigned rare = random_below(&seed, 4) ? JUMPS | USES_MAC : 0;
        u32 upper = random_instruction(&seed, SLOT_UPPER, 0);
        code[i] = PAIR(upper, random_instruction(&seed, SLOT_LOWER, KICKS | rare | unwanted_traits));
    }
    code[LENGTH] = LOWER(B(-LENGTH - 1));
    u32 last = 0;
    for (unsigned i = 0; i < VU0_MEMORY_SIZE / 4; i++)
        vu_data(vu)[i / 4].u32[i % 4] = last = awkward_float(&seed, last);
    for (unsigned i = 1; i < 8; i++) vu_poke_vector(vu, i, vu_data(vu)[i]);
    vu_start(vu, 0, 0);
}

static void expect_same_state(struct vu *a, struct vu *b) {
    byte_array first = unit_save(a), second = unit_save(b);
    EXPECT(first.count == second.count && !memcmp(first.items, second.items, first.count));
    array_free(&first);
    array_free(&second);
}

TEST_LOOP(vectors_and_slices_change_nothing, 2) {
    for (u64 seed = 0; seed < PROGRAMS; seed++) {
        struct vu *whole = units_create((struct settings){.floats = _i})->vu1;
        struct vu *sliced = units_create((struct settings){.floats = _i, .no_vectors = true})->vu1;
        fill(whole, seed, 0);
        fill(sliced, seed, 0);
        vu_run(whole, CYCLES);
        for (u64 time = 0; time <= CYCLES; time++) vu_run(sliced, time);
        expect_same_state(whole, sliced);
    }
}

TEST(a_loaded_unit_goes_on_alike) {
    for (u64 seed = 0; seed < PROGRAMS; seed++) {
        struct vu *original = units_create((struct settings){0})->vu1,
                  *copy = units_create((struct settings){0})->vu1;
        fill(original, seed, 0);
        vu_run(original, 100 + seed);
        COPY_STATE(vu_state, original, copy);
        vu_run(original, CYCLES);
        vu_run(copy, CYCLES);
        expect_same_state(original, copy);
    }
}

/* VU0 keeps every flag. Its data memory is smaller, so these programs leave memory alone. */
TEST(dropping_unread_flags_changes_nothing) {
    for (u64 seed = 0; seed < PROGRAMS; seed++) {
        struct units *units = units_create((struct settings){0});
        vu_pair(units->vu0, NULL);
        fill(units->vu0, seed, HAS_LANES | JUMPS);
        fill(units->vu1, seed, HAS_LANES | JUMPS);
        for (u64 time = 0; time < CYCLES; time += 3) {
            vu_run(units->vu0, time);
            vu_run(units->vu1, time);
            for (unsigned i = 0; i < 8; i++) EXPECT_CONTROL(units->vu1, i, vu_peek_control(units->vu0, i));
        }
    }
}

TEST(any_bits_run_safely) {
    struct units *units = units_create((struct settings){0});
    u64 seed = 1;
    for (unsigned round = 0; round < 40; round++) {
        struct vu *vu = round % 2 ? units->vu1 : units->vu0;
        for (u32 i = 0; i < vu_memory_size(vu); i += 8)
            store_u64(vu_code(vu) + i, random_next(&seed) & ~PAIR(E_BIT, 0));
        u64 until = vu_time(vu) + CYCLES;
        vu_start(vu, (u32)random_next(&seed), 0);
        while (vu_run(vu, until) == VU_KICKING) vu_kick_taken(vu, 0);
        EXPECT(vu_time(vu) >= until || vu_activity(vu) == VU_IDLE);
        EXPECT_EQ(vu_peek_vector(vu, 0).u64[1], (u64)bits_of(1) << 32);
        EXPECT_CONTROL(vu, 0, 0);
    }
}

TEST(a_damaged_state_is_refused_or_safe) {
    struct vu *vu = units_create((struct settings){0})->vu1;
    fill(vu, 1, 0);
    vu_run(vu, 100);
    WITH_DAMAGED_STATES(vu_state, vu, 1000u, vu_run(vu, vu_time(vu) + 200));
}
