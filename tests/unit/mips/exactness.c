/* The block interpreter against the plain timing models, and against itself under every kind of tool,
 * with translation and without. */
#include "src/base/random.h"
#include "tests/unit/mips/programs.h"
#include "tests/unit/mips/reference.h"

enum { PROGRAMS_PER_TEST = 40, TICK_CYCLES = 211, DATA_SIZE = 5 * RAM_PAGE_SIZE };

typedef ARRAY(struct executed) trace_array;

/* What a program does, found by stepping it with timing off. */
static trace_array trace_program(enum core_kind kind, u64 seed) {
    struct board *board = board_create(kind, (struct settings){.timing = TIMING_FAST});
    const struct mips *cpu = mips_of(board->core);
    trace_array trace = {0};
    board_set(board, REG_PC, put_random_program(board, seed));
    for (u32 pc; (pc = (u32)board_get(board, REG_PC)) != MIPS_HOST_RETURN;) {
        struct executed step = {
            pc, mips_decode(cpu->model->instructions, load_u32(board->ram.bytes + pc % board->ram.size))};
        u8 rs = step.decoded.rs, delayed = cpu->code.pipelines[cpu->position.pipeline].delayed_load;
        step.first_operand = (u32)cpu->gpr[rs && rs == delayed ? SLOT_OLD : rs];
        step.data_address = step.first_operand + (u32)step.decoded.immediate;
        EXPECT_EQ(board->core->ops->step(board->core), CORE_YIELD);
        step.is_taken = cpu->position.slot == IN_TAKEN_SLOT;
        EXPECT(pc >= BOARD_CODE && array_push(&trace, step));
    }
    EXPECT_EQ(board->clock.now, trace.count);
    board_destroy(board);
    return trace;
}

TEST_LOOP(blocks_take_as_long_as_the_plain_model_says, 2) {
    enum core_kind kind = _i;
    for (u64 seed = 0; seed < 3 * PROGRAMS_PER_TEST; seed++) {
        trace_array trace = trace_program(kind, seed);
        struct board *board = board_create(kind, (struct settings){0});
        u64 cycles = board_run(board, put_random_program(board, seed));
        EXPECT_EQ(board->core->instructions, trace.count);
        EXPECT_EQ(cycles, (kind == CORE_R5900 ? reference_r5900_cycles
                                              : reference_r3000_cycles)(trace.items, trace.count));
        array_free(&trace);
        board_destroy(board);
    }
}

enum tool {
    TOOL_NONE,
    TOOL_BREAKPOINTS,
    TOOL_WATCHPOINTS,
    TOOL_STEPPING,
    TOOL_TRACING,
    TOOL_RELOADING,
    TOOL_COUNT
};

/* A random program that is interrupted every so often. */
struct session {
    struct board *board;
    event_id tick;
    u32 tick_cycles;
    u64 history; /* a hash of when events fired and where interrupts were taken */
    u64 seed, traced_cycles;
    unsigned pauses;
};

static void tick(void *context, u64 due) {
    struct session *session = context;
    session->history = session->history * 31 + session->board->clock.now;
    board_set_interrupt(session->board, true);
    schedule_at(&session->board->clock, session->tick, due + session->tick_cycles);
}

static bool serve_interrupt(void *context, u32 number) {
    struct session *session = context;
    struct board *board = session->board;
    u32 epc = (u32)board_get(board, REG_COP0 + R3000_EPC);
    session->history = session->history * 31 + epc + board->clock.now;
    board_set_interrupt(board, false);
    if (board->r5900) r5900_return_from_exception(board->r5900);
    else r3000_return_from_exception(board->r3000, epc + 4 * r3000_runs_gte_command_at(board->r3000, epc));
    return true;
}

static bool is_breakpoint(void *context, u32 address, u32 word) {
    u64 seed = address;
    return random_below(&seed, 5) == 0;
}

static void yield_on_access(void *context, const struct ram_access *access) {
    ((struct session *)context)->board->core->yield = true;
}

static void add_cycles(void *context, const struct retired_instruction *instruction) {
    for (unsigned i = 0; i < CYCLE_CAUSE_COUNT; i++)
        ((struct session *)context)->traced_cycles += instruction->cycles[i];
}

static void start_session(struct session *session, enum core_kind kind, struct settings settings,
                          u32 (*put_program)(struct board *board, u64 seed), u64 seed) {
    struct board *board = board_create(kind, settings);
    *session = (struct session){board, .tick_cycles = TICK_CYCLES, .seed = seed};
    board->here = kind == CORE_R5900 ? R5900_VECTOR_INTERRUPT : R3000_VECTOR_COMMON;
    board_put(board, MIPS_HYPERCALL(1));
    board->core->bus.hypercall = serve_interrupt;
    board->core->bus.hypercall_context = board->core->probe.context = session;
    session->tick = scheduler_declare(&board->clock, "tick", tick, session);
    if (kind == CORE_R3000 && seed % 2) scheduler_make_punctual(&board->clock, session->tick);
    schedule_after(&board->clock, session->tick, TICK_CYCLES);
    board_set(board, REG_PC, put_program(board, seed));
}

static void attach(struct session *session, enum tool tool) {
    struct board *board = session->board;
    if (tool == TOOL_BREAKPOINTS || tool == TOOL_RELOADING) board->core->probe.is_breakpoint = is_breakpoint;
    if (tool == TOOL_TRACING) board->core->probe.retired = add_cycles;
    if (tool != TOOL_WATCHPOINTS) return;
    board->ram.observer = (struct ram_observer){session, yield_on_access};
    ram_guard(&board->ram, BOARD_DATA % board->ram.size / RAM_PAGE_SIZE,
              GUARD_WATCH_READ | GUARD_WATCH_WRITE);
}

/* Saves, runs ahead with what that writes put back, and loads. */
static void run_and_undo(struct session *session) {
    struct board *board = session->board, outside = *board;
    u8 data[DATA_SIZE], scratchpad[256];
    u32 start = BOARD_DATA - RAM_PAGE_SIZE;
    u64 history = session->history;
    byte_array saved = board_save(board);
    memcpy(data, board_memory(board, start, DATA_SIZE), DATA_SIZE);
    memcpy(scratchpad, board->scratchpad.bytes, sizeof scratchpad);
    for (int i = 0; i < 8; i++) {
        board->core->pass_breakpoint = true;
        board->core->ops->run(board->core);
    }
    EXPECT(board_load(board, &saved));
    memcpy(board_memory(board, start, DATA_SIZE), data, DATA_SIZE);
    memcpy(board->scratchpad.bytes, scratchpad, sizeof scratchpad);
    memcpy(board->device, outside.device, sizeof board->device);
    board->device_times = outside.device_times;
    session->history = history;
    array_free(&saved);
}

static void finish_session(struct session *session, enum tool tool) {
    struct board *board = session->board;
    struct core *core = board->core;
    for (;;) {
        enum core_exit exit = (tool == TOOL_STEPPING ? core->ops->step : core->ops->run)(core);
        if (exit == CORE_BREAKPOINT && (u32)board_get(board, REG_PC) == MIPS_HOST_RETURN) return;
        if (exit == CORE_DEADLINE) scheduler_dispatch(&board->clock);
        else session->pauses++;
        if (tool == TOOL_RELOADING && random_below(&session->seed, 16) == 0) run_and_undo(session);
        if (tool == TOOL_BREAKPOINTS && random_below(&session->seed, 64) == 0)
            ram_drop_code(&board->ram, 0, board->ram.size);
        core->pass_breakpoint = exit == CORE_BREAKPOINT;
    }
}

static void expect_same_outcome(const struct session *a, const struct session *b) {
    byte_array first = board_save(a->board), second = board_save(b->board);
    EXPECT_EQ(b->board->clock.now, a->board->clock.now);
    EXPECT_EQ(b->history, a->history);
    EXPECT_EQ(b->board->device_times, a->board->device_times);
    EXPECT(first.count == second.count && memcmp(first.items, second.items, first.count) == 0);
    EXPECT(memcmp(board_memory(a->board, BOARD_DATA, DATA_SIZE),
                  board_memory(b->board, BOARD_DATA, DATA_SIZE), DATA_SIZE) == 0);
    array_free(&first);
    array_free(&second);
}

TEST_LOOP(no_tool_changes_a_cycle_or_a_register, 2 * (TOOL_COUNT - 1)) {
    enum core_kind kind = _i % 2;
    enum tool tool = 1 + _i / 2;
    for (u64 seed = 0; seed < PROGRAMS_PER_TEST / 2; seed++) {
        struct session plain, watched;
        struct settings settings = {.timing = seed % 4 ? TIMING_FAITHFUL : TIMING_FAST};
        settings.no_translation = true;
        start_session(&plain, kind, settings, put_random_program, seed + 1000 * tool);
        settings.no_translation = seed % 3 == 0;
        settings.translates_all = true;
        start_session(&watched, kind, settings, put_random_program, seed + 1000 * tool);
        attach(&watched, tool);
        finish_session(&plain, TOOL_NONE);
        finish_session(&watched, tool);
        expect_same_outcome(&plain, &watched);
        if (tool == TOOL_TRACING) EXPECT_EQ(watched.traced_cycles, watched.board->clock.now);
        else EXPECT(watched.pauses > 10);
        board_destroy(plain.board);
        board_destroy(watched.board);
    }
}

/* Blocks that grow hot by themselves are translated a page at a time, and share their code. The tool comes
 * before that or after. */
TEST_LOOP(no_tool_changes_a_program_that_has_grown_hot, 3) {
    enum { RUNS = 60, HOT_RUNS = 50 };
    const enum tool tool = (enum tool[]){TOOL_NONE, TOOL_WATCHPOINTS, TOOL_RELOADING}[_i];
    for (u64 seed = 0; seed < 4; seed++) {
        struct session plain, watched;
        struct settings settings = {.timing = seed ? TIMING_FAITHFUL : TIMING_FAST};
        start_session(&watched, CORE_R5900, settings, put_random_program, seed + 7000 * tool);
        settings.no_translation = true;
        start_session(&plain, CORE_R5900, settings, put_random_program, seed + 7000 * tool);
        u64 start = board_get(plain.board, REG_PC);
        for (unsigned run = 0; run < RUNS; run++) {
            if (run == (tool == TOOL_WATCHPOINTS ? HOT_RUNS : 0)) attach(&watched, tool);
            board_set(plain.board, REG_PC, start);
            board_set(watched.board, REG_PC, start);
            unsigned pauses = watched.pauses;
            finish_session(&plain, TOOL_NONE);
            finish_session(&watched, run < HOT_RUNS ? TOOL_NONE : tool);
            if (tool != TOOL_NONE && run >= HOT_RUNS) EXPECT(watched.pauses > pauses);
        }
        expect_same_outcome(&plain, &watched);
        board_destroy(plain.board);
        board_destroy(watched.board);
    }
}

/* Both are paused at the same places, though one of them is interpreted. */
TEST(hot_code_misses_no_breakpoint_or_watchpoint) {
    for (u64 seed = 0; seed < 4; seed++) {
        unsigned pauses[2];
        for (unsigned is_plain = 0; is_plain < 2; is_plain++) {
            struct session session;
            start_session(&session, CORE_R5900, (struct settings){.no_translation = is_plain},
                          put_random_program, seed);
            u64 start = board_get(session.board, REG_PC);
            attach(&session, TOOL_BREAKPOINTS);
            for (unsigned run = 0; run < 50; run++) {
                if (run == 45) attach(&session, TOOL_WATCHPOINTS);
                board_set(session.board, REG_PC, start);
                finish_session(&session, TOOL_NONE);
            }
            pauses[is_plain] = session.pauses;
            board_destroy(session.board);
        }
        EXPECT_EQ(pauses[0], pauses[1]);
    }
}

static void run_loop(struct session *session, enum core_kind kind, struct settings settings, u64 seed) {
    start_session(session, kind, settings, put_random_loop, seed);
    struct core *core = session->board->core;
    session->tick_cycles = 100 * TICK_CYCLES;
    core->instruction_limit = 60000;
    while (core->ops->run(core) == CORE_DEADLINE) {
        scheduler_dispatch(core->clock);
        session->board->device[0] += seed % 2;
    }
}

TEST_LOOP(skipping_idle_loops_changes_nothing, 2) {
    unsigned skipped = 0;
    for (u64 seed = 0; seed < 3 * PROGRAMS_PER_TEST; seed++) {
        struct session skipping, thorough;
        enum timing_mode timing = seed % 5 ? TIMING_FAITHFUL : TIMING_FAST;
        run_loop(&skipping, _i, (struct settings){timing, .translates_all = seed % 2}, seed);
        run_loop(&thorough, _i, (struct settings){timing, .no_idle_skipping = true}, seed);
        expect_same_outcome(&thorough, &skipping);
        skipped += skipping.board->device_accesses < thorough.board->device_accesses;
        board_destroy(skipping.board);
        board_destroy(thorough.board);
    }
    EXPECT(skipped > PROGRAMS_PER_TEST / 2);
}

/* Not a program at all: nothing that it does may harm the host or keep the run from ending. */
TEST_LOOP(random_words_stop_at_the_instruction_limit, 2) {
    struct board *board = board_create(_i, (struct settings){.translates_all = true});
    byte_array fresh = board_save(board);
    for (u64 seed = 0; seed < 300; seed++) {
        u64 state = seed;
        EXPECT(board_load(board, &fresh));
        board->here = 0x80000000;
        while (board->here < 0x80000400)
            board_put(board, (u32)random_next(&state) & (u32)(random_next(&state) | 0xfc00ffff));
        for (unsigned reg = 1; reg < 32; reg++)
            board_set(board, reg, 0x80000000 + random_below(&state, 0x100) * 4);
        board_set(board, REG_PC, 0x80000000 + random_below(&state, 0x100) * 4);
        board->core->instruction_limit = board->core->instructions + 300;
        while (board->core->ops->run(board->core) == CORE_DEADLINE) scheduler_dispatch(&board->clock);
        EXPECT(board->core->instructions >= board->core->instruction_limit);
    }
    array_free(&fresh);
    board_destroy(board);
}
