/* A translated R5900 in lockstep with an interpreted one. tests/unit/mips/exactness.c does the same under
 * interrupts, breakpoints and watchpoints. */
#include <fenv.h>
#include <stdio.h>

#include "cpu/translate/r5900/writer.h"
#include "cpu/vu/macro.h"
#include "cpu/vu/unit.h"
#include "tests/unit/float/awkward.h"
#include "tests/unit/mips/programs.h"
#include "tests/unit/vu/encode.h"

enum { DATA_SIZE = 5 * RAM_PAGE_SIZE, FEW_REGISTERS = 4 };

struct lockstep {
    struct board *boards[2]; /* interpreted and translated */
    u64 seed;
};

#define EACH_BOARD(board, both) \
    for (struct board *const *each = (both)->boards, *board; each < (both)->boards + 2 && (board = *each); \
         each++)

static struct lockstep start_lockstep(struct settings settings, u64 seed) {
    struct settings plain = settings;
    plain.no_translation = settings.translates_all = true;
    return (struct lockstep){{board_create(CORE_R5900, plain), board_create(CORE_R5900, settings)}, seed};
}

static void expect_alike(const struct lockstep *both, const char *what) {
    struct board *plain = both->boards[0], *translated = both->boards[1];
    byte_array first = board_save(plain), second = board_save(translated);
    if (first.count != second.count || memcmp(first.items, second.items, first.count) != 0)
        ck_abort_msg("the state differs after %s", what);
    EXPECT_EQ(translated->device_times, plain->device_times);
    u32 data = BOARD_DATA % plain->ram.size;
    EXPECT(memcmp(plain->ram.bytes + data, translated->ram.bytes + data, DATA_SIZE) == 0);
    array_free(&first);
    array_free(&second);
}

static void finish_lockstep(struct lockstep *both) {
    const struct mips_translator *translator = mips_of(both->boards[1]->core)->translator;
    if (assembler_is_wanted(&(struct settings){0})) {
        EXPECT(translator->blocks > 0);
        EXPECT_EQ(translator->failures, 0);
    }
    EACH_BOARD(board, both) board_destroy(board);
}

static u64 awkward_integer(u64 *seed) {
    static const s64 edges[] = {0,          1,         -1,        INT32_MAX,         INT32_MIN,
                                UINT32_MAX, INT64_MAX, INT64_MIN, 0x7f80807f7fff8000};
    u32 choice = random_below(seed, 3 * COUNT_OF(edges));
    if (choice < COUNT_OF(edges)) return (u64)edges[choice];
    return choice % 2 ? random_next(seed) : (u64)(s32)random_next(seed);
}

static void set_both(struct lockstep *both, unsigned reg, quadword value) {
    EACH_BOARD(board, both) board->core->ops->set(board->core, reg, value);
}

static void randomise_registers(struct lockstep *both, bool point_at_data) {
    static const u8 integers[] = {1, 2, 3, REG_HI, REG_LO, REG_SA, REG_FCR31};
    static const u8 floats[] = {REG_F0, REG_F0 + 1, REG_F0 + 2, REG_F0 + 3, REG_FPU_ACC};
    for (unsigned i = 0; i < COUNT_OF(integers); i++) {
        quadword value = {.u64 = {awkward_integer(&both->seed), awkward_integer(&both->seed)}};
        if (point_at_data) value.s64[0] = (s32)(BOARD_DATA + (random_below(&both->seed, 64) << i % 5));
        set_both(both, integers[i], value);
    }
    u32 last = 0;
    for (unsigned i = 0; i < COUNT_OF(floats) - random_below(&both->seed, 2); i++)
        set_both(both, floats[i], (quadword){.u32 = {last = awkward_float(&both->seed, last)}});
}

/* `word` with random values in whichever fields are its operands. */
static u32 with_operands(u64 *seed, const struct instruction *row, u32 word) {
    static const u32 fields[] = {3u << 21, 3u << 16, 3u << 11, 3u << 6, 0xffff};
    bool has_immediate = strpbrk(row->operands, "iula");
    for (unsigned i = 0; i < COUNT_OF(fields) - !has_immediate; i++) {
        u32 changed =
            word ^ ((u32)random_next(seed) & (i == 4 && strchr(row->operands, 'a') ? 31u << 6 : fields[i]));
        if (mips_decode(r5900_model.instructions, changed).row == row) word = changed;
    }
    return word;
}

static bool run_row(void *context, const struct instruction *row, u32 word) {
    struct lockstep *both = context;
    if (row->flags & RAISES || row->branch || is_cop0(word) || row->cost == COST_CACHE ||
        row->needs == MODE_COP2)
        return false;
    unsigned rounds = row->needs == MODE_COP1 ? 60 : 12;
    for (unsigned form = 0; form < 4; form++) {
        u32 instruction = with_operands(&both->seed, row, word);
        EACH_BOARD(board, both) {
            board->here = BOARD_CODE;
            board_put(board, instruction);
            board_put_return(board);
        }
        for (unsigned round = 0; round < rounds; round++) {
            randomise_registers(both, row->size);
            EACH_BOARD(board, both) {
                board_set(board, REG_COP0 + R5900_STATUS, R5900_STATUS_AT_START);
                board_run(board, BOARD_CODE);
            }
            struct core_context plain, translated;
            both->boards[0]->core->ops->save_context(both->boards[0]->core, &plain);
            both->boards[1]->core->ops->save_context(both->boards[1]->core, &translated);
            if (memcmp(&plain, &translated, sizeof plain) != 0)
                ck_abort_msg("%s (%08x) differs", row->name, instruction);
        }
    }
    expect_alike(both, row->name);
    return false;
}

/* Translated code leaves the host's rounding as a program that uses the library has set it. */
TEST_LOOP(every_instruction_gives_the_same_bits, 3) {
    struct lockstep both = start_lockstep((struct settings){0}, (u64)_i);
    fesetround((int[]){FE_TONEAREST, FE_DOWNWARD, FE_UPWARD}[_i]);
    board_each_row(CORE_R5900, run_row, &both);
    fesetround(FE_TONEAREST);
    finish_lockstep(&both);
}

TEST_LOOP(random_programs_run_alike, 2) {
    for (u64 seed = 0; seed < 30; seed++) {
        struct lockstep both = start_lockstep((struct settings){.timing = _i, .floats = seed % 4 == 0}, seed);
        randomise_registers(&both, false);
        EACH_BOARD(board, &both) board_run(board, put_random_program(board, 5000 + seed));
        expect_alike(&both, "a program");
        finish_lockstep(&both);
    }
}

/* Only blocks that have been interpreted first are grouped, and laid out by what they did. */
TEST_LOOP(programs_that_grow_hot_run_alike, 2) {
    for (u64 seed = 0; seed < 6; seed++) {
        struct lockstep both = start_lockstep((struct settings){.timing = _i}, seed);
        u32 start = 0;
        both.boards[1]->host.settings.translates_all = false;
        EACH_BOARD(board, &both) start = put_random_program(board, 6000 + seed);
        for (unsigned turn = 0; turn < 240; turn++) {
            if (turn == 0 || turn > 210) randomise_registers(&both, false);
            EACH_BOARD(board, &both) board_run(board, start);
        }
        expect_alike(&both, "a hot program");
        finish_lockstep(&both);
    }
}

/* Two blocks jump straight to each other by the time that one of them is rewritten. */
TEST(a_block_is_dropped_from_its_group) {
    enum { TURNS = 500 };
    struct lockstep both = start_lockstep((struct settings){0}, 0);
    both.boards[1]->host.settings.translates_all = false;
    EACH_BOARD(board, &both) {
        board_set(board, REG_A1, BOARD_CODE);
        PUT(board, "sh", REG_A2, 4 * 6, REG_A1);
        PUT(board, "beq", REG_ZERO, REG_ZERO, 1);
        board_put(board, NOP);
        PUT(board, "addiu", REG_A0, REG_A0, -1);
        PUT(board, "beq", REG_ZERO, REG_ZERO, 1);
        board_put(board, NOP);
        PUT(board, "addiu", REG_V0, REG_V0, 0);
        PUT(board, "bne", REG_A0, REG_ZERO, -5);
        board_put(board, NOP);
        board_put_return(board);
        for (unsigned step = 1; step <= 3; step++) {
            board_set(board, REG_A0, TURNS);
            board_set(board, REG_A2, step);
            board_run(board, BOARD_CODE);
        }
        EXPECT_EQ(board_get(board, REG_V0), TURNS * (1 + 2 + 3));
    }
    expect_alike(&both, "the loop");
    finish_lockstep(&both);
}

/* One outcome of a branch leaves a word in v0, and the other a doubleword. Their code is shared from there.
 */
TEST_LOOP(a_doubleword_survives_joining_code_that_had_a_word, 2) {
    enum { TURNS = 1000 };
    const u64 doubleword = 1ull << 40;
    struct lockstep both = start_lockstep((struct settings){.timing = _i}, 0);
    both.boards[1]->host.settings.translates_all = false;
    EACH_BOARD(board, &both) {
        board_set(board, REG_A0, TURNS);
        board_set(board, REG_A1, doubleword);
        PUT(board, "andi", REG_A2, REG_A0, 7);
        PUT(board, "beq", REG_A2, REG_ZERO, 2);
        PUT(board, "or", REG_V0, REG_A1, REG_ZERO);
        PUT(board, "subu", REG_V0, REG_A0, REG_A0);
        for (unsigned i = 0; i < 4; i++) PUT(board, "addiu", REG_A0, REG_A0, i ? 0 : -1);
        PUT(board, "daddu", REG_V1, REG_V1, REG_V0);
        PUT(board, "bgtz", REG_A0, (s32)(BOARD_CODE - board->here - 4) / 4);
        board_put(board, NOP);
        board_put_return(board);
        board_run(board, BOARD_CODE);
        EXPECT_EQ(board_get(board, REG_V1), TURNS / 8 * doubleword);
    }
    expect_alike(&both, "the loop");
    finish_lockstep(&both);
}

/* A move, an access through a cached or an uncached pointer, a macro instruction, or a call of a
 * microprogram. */
static u32 random_cop2(u64 *seed) {
    static const char *const moves[] = {"qmfc2", "qmfc2.i", "qmtc2", "qmtc2.i"};
    s32 first = (s32)random_below(seed, FEW_REGISTERS), second = (s32)random_below(seed, FEW_REGISTERS);
    s32 offset = (s32)(random_below(seed, 4) * RAM_PAGE_SIZE + random_below(seed, 64));
    switch (random_below(seed, 8)) {
    case 0: return ENCODE(CORE_R5900, moves[random_below(seed, COUNT_OF(moves))], first, second);
    case 1: return ENCODE(CORE_R5900, "lqc2", first, offset, REG_A0 + second % 2);
    case 2: return ENCODE(CORE_R5900, "sqc2", first, offset, REG_A0 + second % 2);
    case 3: return random_below(seed, 8) ? NOP : CALLMS(0);
    case 4: return COP2(DST(MADD_BC + BY_Y, XYZW, first, second, 1));
    case 5: return COP2(DIV(first, BY_X, second, BY_W));
    default: return ENCODE(CORE_R5900, "addu", first, first, second);
    }
}

TEST_LOOP(cop2_runs_alike, 2) {
    static const u64 microprogram[] = {UPPER(DST(ADD, XYZW, 1, 1, 2)), UPPER(DST(ADD, XYZW, 2, 1, 3)), END};
    const u32 uncached_data = KSEG1 | BOARD_DATA;
    for (u64 seed = 0; seed < 10; seed++) {
        struct lockstep both = start_lockstep((struct settings){.timing = _i}, seed);
        randomise_registers(&both, false);
        EACH_BOARD(board, &both) {
            u64 same_seed = seed;
            memcpy(vu_code(board->vu0), microprogram, sizeof microprogram);
            board_set(board, REG_A0, (u64)(s32)BOARD_DATA);
            board_set(board, REG_A1, (u64)(s32)uncached_data);
            for (unsigned i = 0; i < 400; i++) board_put(board, random_cop2(&same_seed));
            board_put_return(board);
            for (unsigned turn = 0; turn < 2; turn++) board_run(board, BOARD_CODE);
        }
        expect_alike(&both, "COP2 code");
        finish_lockstep(&both);
    }
}

static u32 random_macro(u64 *seed) {
    enum { FEW_OPERANDS = 15 << 21 | 3 << 16 | 3 << 11 | 3 << 6 };
    for (;;) {
        const struct vu_instruction *row = &vu_instructions[random_below(seed, vu_instruction_count)];
        u32 word = COP2(row->match | ((u32)random_next(seed) & FEW_OPERANDS & ~row->mask));
        unsigned opcode = vu_macro_decode(word);
        if (opcode != VU_MACRO_RESERVED && !vu_macro_starts_program(opcode)) return word;
    }
}

/* Sequences of any length, which meet the pipeline, the divider and the sticky flags in many states. */
TEST(cop2_sequences_run_alike) {
    for (u64 seed = 0; seed < 12; seed++) {
        struct lockstep both = start_lockstep((struct settings){.floats = seed % 4 == 0}, seed);
        EACH_BOARD(board, &both) {
            u64 same_seed = seed;
            for (unsigned i = 0; i < 150; i++) {
                u32 roll = random_below(&same_seed, 12);
                board_put(board, roll == 0   ? NOP
                                 : roll == 1 ? ENCODE(CORE_R5900, "qmfc2", 1, (s32)i % FEW_REGISTERS)
                                             : random_macro(&same_seed));
            }
            board_put_return(board);
        }
        for (unsigned round = 0; round < 12; round++) {
            u32 last = 0;
            for (unsigned i = 1; i < FEW_REGISTERS; i++) {
                quadword value;
                for (unsigned lane = 0; lane < 4; lane++)
                    value.u32[lane] = last = awkward_float(&both.seed, last);
                set_both(&both, REG_COP2_DATA + i, value);
            }
            if (round % 3 == 0) set_both(&both, REG_COP2_CONTROL + CONTROL_STATUS, (quadword){0});
            EACH_BOARD(board, &both) board_run(board, BOARD_CODE);
            expect_alike(&both, "COP2 sequences");
        }
        finish_lockstep(&both);
    }
}

/* As the SDK's SyncDCache does, with clean lines, dirty ones and a store still on its way. */
TEST(a_walk_over_the_data_tags_runs_alike) {
    enum { SETS = 64, LINE = 64, LOAD_TAG = 0x10 };
    struct lockstep both = start_lockstep((struct settings){0}, 0);
    EACH_BOARD(board, &both) {
        board_set(board, REG_A0, SETS * LINE);
        board_set(board, REG_A1, BOARD_DATA % board->ram.size);
        board_set(board, REG_A2, (u64)(s32)(KSEG1 | BOARD_DATA));
        for (s32 line = 0; line < 2 * SETS; line += 3)
            PUT(board, line % 2 ? "lw" : "sw", REG_V1, line * LINE, REG_A1);
        u32 top = board->here;
        PUT(board, "sw", REG_V0, 0, REG_A2);
        for (s32 way = 0; way < 2; way++) {
            PUT(board, "sync", 0);
            PUT(board, "cache", LOAD_TAG, way - LINE, REG_A0);
            PUT(board, "mfc0", REG_V1, R5900_TAG_LO);
            PUT(board, "addu", REG_V0, REG_V0, REG_V0);
            PUT(board, "xor", REG_V0, REG_V0, REG_V1);
            PUT(board, "addu", REG_A3, REG_A3, REG_V0);
        }
        PUT(board, "addiu", REG_A0, REG_A0, -LINE);
        PUT(board, "bgtz", REG_A0, (s32)(top - board->here - 4) / 4);
        board_put(board, NOP);
        board_put_return(board);
        board_run(board, BOARD_CODE);
        EXPECT(board_get(board, REG_A3) != 0);
    }
    expect_alike(&both, "the walk");
    finish_lockstep(&both);
}

/* The first line of RAM has the address that an empty way's tag has. */
TEST(a_store_to_address_zero_dirties_its_own_way) {
    enum { CACHED_AND_WRITABLE = 0x1f, INVALIDATE_INDEX = 0x16 };
    struct lockstep both = start_lockstep((struct settings){0}, 0);
    EACH_BOARD(board, &both) {
        r5900_write_tlb(board->r5900, R5900_TLB_ENTRIES - 1,
                        (struct r5900_tlb_entry){.entry_lo = {CACHED_AND_WRITABLE, CACHED_AND_WRITABLE}});
        for (s32 line = 8; line < 10; line++) PUT(board, "lw", REG_V0, line * LINE_SIZE, REG_ZERO);
        PUT(board, "lw", REG_V0, RAM_PAGE_SIZE, REG_A0);
        PUT(board, "lw", REG_V0, 0, REG_ZERO);
        PUT(board, "cache", INVALIDATE_INDEX, 0, REG_ZERO);
        PUT(board, "sw", REG_V0, 0, REG_ZERO);
        board_put_return(board);
        board_set(board, REG_A0, (u64)(s32)BOARD_DATA);
        board_run(board, BOARD_CODE);
    }
    expect_alike(&both, "the store");
    finish_lockstep(&both);
}

/* Translated code stores to a line as data, runs it, and stores to it again. */
TEST_LOOP(a_line_that_becomes_code_is_closed_to_stores, 2) {
    struct lockstep both = start_lockstep((struct settings){.timing = _i}, 0);
    EACH_BOARD(board, &both) {
        u32 callee = BOARD_DATA % board->ram.size;
        board_set(board, REG_A1, callee);
        board_set(board, REG_A2, ENCODE(CORE_R5900, "jr", REG_RA));
        PUT(board, "sw", REG_A2, 0, REG_A1);
        PUT(board, "sw", REG_A0, 4, REG_A1);
        PUT(board, "jalr", REG_RA, REG_A1);
        board_put(board, NOP);
        board_put_return(board);
        for (s32 step = 1; step <= 3; step++) {
            board_set(board, REG_A0, ENCODE(CORE_R5900, "addiu", REG_V0, REG_V0, step));
            board_run(board, BOARD_CODE);
        }
        EXPECT_EQ(board_get(board, REG_V0), 1 + 2 + 3);
    }
    expect_alike(&both, "the calls");
    finish_lockstep(&both);
}

static void count_access(void *context, const struct ram_access *access) {
    ++*(unsigned *)context;
}

TEST(a_watchpoint_closes_the_scratchpad_to_translated_code) {
    struct lockstep both = start_lockstep((struct settings){0}, 0);
    EACH_BOARD(board, &both) {
        unsigned accesses = 0;
        board_set(board, REG_A0, R5900_SCRATCHPAD + RAM_PAGE_SIZE);
        PUT(board, "lw", REG_V0, 8, REG_A0);
        PUT(board, "addiu", REG_V0, REG_V0, 1);
        PUT(board, "sw", REG_V0, 8, REG_A0);
        board_put_return(board);
        for (unsigned turn = 0; turn < 3; turn++) board_run(board, BOARD_CODE);
        board->scratchpad.observer = (struct ram_observer){&accesses, count_access};
        ram_guard(&board->scratchpad, 1, GUARD_WATCH_READ | GUARD_WATCH_WRITE);
        board_run(board, BOARD_CODE);
        EXPECT_EQ(accesses, 2);
        EXPECT_EQ(load_u32(board->scratchpad.bytes + RAM_PAGE_SIZE + 8), 4);
    }
    finish_lockstep(&both);
}

/* Each turn of the loop rewrites the constant that an instruction further on in it adds. */
TEST(overwritten_code_is_dropped_at_once) {
    enum { TURNS = 10 };
    struct lockstep both = start_lockstep((struct settings){0}, 0);
    EACH_BOARD(board, &both) {
        board_set(board, REG_A0, TURNS);
        board_set(board, REG_A1, BOARD_CODE);
        PUT(board, "sh", REG_A0, 8, REG_A1);
        PUT(board, "addiu", REG_A0, REG_A0, -1);
        PUT(board, "addiu", REG_V0, REG_V0, 0);
        PUT(board, "bne", REG_A0, REG_ZERO, -4);
        board_put(board, NOP);
        board_put_return(board);
        board_run(board, BOARD_CODE);
        EXPECT_EQ(board_get(board, REG_V0), TURNS * (TURNS + 1) / 2);
    }
    expect_alike(&both, "the loop");
    finish_lockstep(&both);
}

TEST(translation_starts_again_when_its_memory_is_full) {
    if (!assembler_is_wanted(&(struct settings){0})) return;
    struct lockstep both = start_lockstep((struct settings){0}, 0);
    EACH_BOARD(board, &both) board_run(board, put_random_program(board, 1));
    struct mips_writer *writer = mips_writer_of(mips_of(both.boards[1]->core));
    while (assembler_has_room(writer->as)) assembler_allocate(writer->as, KIB);
    u64 blocks = writer->installed.blocks;
    EACH_BOARD(board, &both) board_run(board, put_random_program(board, 2));
    EXPECT(assembler_has_room(writer->as) && writer->installed.blocks > blocks);
    expect_alike(&both, "the flush");
    finish_lockstep(&both);
}

TEST(no_memory_is_writable_and_executable) {
    struct lockstep both = start_lockstep((struct settings){0}, 0);
    board_run(both.boards[1], put_random_program(both.boards[1], 1));
    FILE *maps = fopen("/proc/self/maps", "r");
    EXPECT(maps);
    for (char line[4096]; fgets(line, sizeof line, maps);) EXPECT(!strstr(line, " rwx"));
    fclose(maps);
    finish_lockstep(&both);
}

TEST(the_assembler_refuses_what_does_not_exist_or_fit) {
    struct assembler *as = assembler_create(64 * KIB, 4 * KIB);
    X86(MOV, memory(4, RAX, 0), memory(4, RCX, 0));
    EXPECT(!assembler_finish(as));
    for (unsigned i = 0; i < 8 * KIB; i++) X86(PUSH, r64(RAX));
    EXPECT(!assembler_finish(as));

    X86(LEA, r32(RAX), indexed(memory(8, RDI, 2), RDI, 4));
    X86(RET, {OPERAND_NONE});
    int (*function)(int) = (int (*)(int))assembler_finish(as);
    EXPECT_EQ(function(8), 42);
    assembler_destroy(as);
}
