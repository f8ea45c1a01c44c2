/* Dual issue, result latencies and the fixed costs of branches. Everything here is charged at decode time.
 * docs/timing.md gives each figure's source. */
#include "cpu/r5900/cpu.h"

/* What an instruction occupies in its cycle. */
enum issue_kind {
    ALONE = 0,
    INTEGER = 1 << 0,
    MEMORY = 1 << 1,
    BRANCH = 1 << 2,
    WIDE = 1 << 3, /* both integer pipelines */
    COPROCESSOR = 1 << 4,
    SPECIAL = 1 << 5,
    ANY_KIND = (1 << 6) - 1,
};

enum {
    TAKEN_BRANCH_CYCLES = 1,
    REGISTER_JUMP_CYCLES = 2,
    JUMP_AFTER_LOAD_CYCLES = 3,
    ANNULLED_SLOT_CYCLES = 3,
    /* An FPU result reaches other arithmetic this much sooner than it reaches a store. */
    FLOAT_BYPASS_CYCLES = 2,
};

struct timing {
    u8 kind;    /* enum issue_kind */
    u8 latency; /* until its results can be used; for one that issues alone, how long it takes */
    u8 cause;   /* enum stall_cause */
    u8 first_unit, unit_count, unit_busy;
    u8 float_delay; /* how much later than arithmetic it can take an FPU result */
};

static const struct timing timings[COST_CLASS_COUNT] = {
    [COST_INTEGER] = {INTEGER, 1, STALL_RESULT},
    [COST_CONDITIONAL_MOVE] = {INTEGER, 2, STALL_RESULT},
    [COST_BRANCH] = {BRANCH, 1, STALL_RESULT},
    [COST_LOAD] = {MEMORY, 2, STALL_LOAD},
    [COST_STORE] = {MEMORY},
    [COST_MULTIPLY] = {INTEGER, 4, STALL_MULTIPLY, RESOURCE_MULTIPLIER, 1, 2},
    [COST_MULTIPLY_1] = {INTEGER, 4, STALL_MULTIPLY, RESOURCE_MULTIPLIER_1, 1, 2},
    [COST_DIVIDE] = {INTEGER, 37, STALL_DIVIDE, RESOURCE_MULTIPLIER, 1, 37},
    [COST_DIVIDE_1] = {INTEGER, 37, STALL_DIVIDE, RESOURCE_MULTIPLIER_1, 1, 37},
    [COST_FROM_SPECIAL] = {SPECIAL, 1, STALL_RESULT},
    [COST_TO_SPECIAL] = {SPECIAL, 2, STALL_RESULT},
    [COST_SHIFT_AMOUNT] = {SPECIAL, 1, STALL_RESULT},
    [COST_PARALLEL] = {WIDE, 1, STALL_RESULT},
    [COST_PARALLEL_TO_SPECIAL] = {WIDE, 2, STALL_RESULT},
    [COST_PARALLEL_MULTIPLY] = {WIDE, 4, STALL_MULTIPLY, RESOURCE_MULTIPLIER, 2, 2},
    [COST_PARALLEL_DIVIDE] = {WIDE, 37, STALL_DIVIDE, RESOURCE_MULTIPLIER, 2, 37},
    [COST_FLOAT] = {COPROCESSOR, 4, STALL_FLOAT},
    [COST_FLOAT_ACCUMULATE] = {COPROCESSOR, 1, STALL_FLOAT},
    [COST_FLOAT_COMPARE] = {COPROCESSOR, 6, STALL_FLOAT},
    [COST_FLOAT_DIVIDE] = {COPROCESSOR, 7, STALL_FLOAT, RESOURCE_FLOAT_DIVIDER, 1, 7},
    [COST_FLOAT_RSQRT] = {COPROCESSOR, 13, STALL_FLOAT, RESOURCE_FLOAT_DIVIDER, 1, 13},
    [COST_FLOAT_LOAD] = {MEMORY, 3, STALL_LOAD},
    [COST_FLOAT_STORE] = {MEMORY, .float_delay = FLOAT_BYPASS_CYCLES},
    [COST_FLOAT_CONTROL] = {ALONE, 4},
    [COST_FROM_COPROCESSOR] = {COPROCESSOR, 2, STALL_COPROCESSOR, .float_delay = 1},
    [COST_COPROCESSOR] = {COPROCESSOR, 2, STALL_COPROCESSOR},
    [COST_SYSTEM] = {ALONE, 1},
    [COST_PREFETCH] = {ALONE, 2},
    [COST_CACHE] = {ALONE, 3},
    [COST_TLB] = {ALONE, 3},
    [COST_ENABLE_INTERRUPTS] = {ALONE, 2},
    [COST_PIPELINE_SYNC] = {ALONE, 5},
    [COST_EXCEPTION_RETURN] = {ALONE, 6},
};

/* There are two integer pipelines, and one of everything else. */
static u8 partners_of(enum issue_kind kind) {
    switch (kind) {
    case ALONE: return 0;
    case WIDE: return MEMORY | COPROCESSOR;
    case INTEGER: return ANY_KIND & ~WIDE;
    case BRANCH:
    case SPECIAL: return ANY_KIND & ~WIDE & ~kind;
    default: return ANY_KIND & ~kind;
    }
}

static bool is_float_register(unsigned resource) {
    return resource >= RESOURCE_F0 && resource < RESOURCE_HI_LO;
}

static struct pending_result *find_pending(struct pipeline *pipeline, unsigned resource) {
    for (unsigned i = 0; i < pipeline->count; i++)
        if (pipeline->pending[i].resource == resource) return &pipeline->pending[i];
    return NULL;
}

/* Moves on by `cycles`, and forgets results that are then no more than `spent` cycles away. */
static void age(struct pipeline *pipeline, unsigned cycles, unsigned spent) {
    unsigned kept = 0;
    for (unsigned i = 0; i < pipeline->count; i++) {
        struct pending_result result = pipeline->pending[i];
        pipeline->pending[i] = (struct pending_result){0};
        if (result.cycles <= cycles + spent) continue;
        result.cycles -= (u8)cycles;
        pipeline->pending[kept++] = result;
    }
    pipeline->count = (u8)kept;
}

static void add_pending(struct pipeline *pipeline, unsigned resource, unsigned cycles,
                        enum stall_cause cause) {
    struct pending_result *entry = find_pending(pipeline, resource);
    if (!entry && pipeline->count < PENDING_CAPACITY) entry = &pipeline->pending[pipeline->count++];
    if (entry) *entry = (struct pending_result){(u8)resource, (u8)cycles, cause};
}

/* The latest of everything that an instruction needs. */
static struct pending_result find_wait(struct pipeline *pipeline, const struct decoded *decoded) {
    const struct timing *timing = &timings[decoded->row->cost];
    struct pending_result wait = {0};
    for (unsigned i = 0; i < pipeline->count; i++) {
        struct pending_result result = pipeline->pending[i];
        bool is_read = memchr(decoded->reads.items, result.resource, decoded->reads.count);
        bool is_unit = (unsigned)(result.resource - timing->first_unit) < timing->unit_count;
        int cycles = result.cycles;
        if (is_float_register(result.resource)) cycles += timing->float_delay - FLOAT_BYPASS_CYCLES;
        if (decoded->row->branch == BRANCH_REGISTER && result.cause == STALL_LOAD && cycles > 1)
            cycles += JUMP_AFTER_LOAD_CYCLES;
        if ((is_read || is_unit) && cycles > wait.cycles)
            wait = (struct pending_result){0, (u8)cycles, result.cause};
    }
    return wait;
}

/* Two writes to one register never issue together. */
static bool collides(const struct pipeline *pipeline, const struct decoded *decoded) {
    return pipeline->partner_writes &&
           memchr(decoded->writes.items, pipeline->partner_writes, decoded->writes.count);
}

static void add_results(struct pipeline *pipeline, const struct decoded *decoded) {
    const struct timing *timing = &timings[decoded->row->cost];
    for (unsigned i = 0; i < decoded->writes.count; i++) {
        unsigned resource = decoded->writes.items[i];
        unsigned latency = timing->kind == ALONE ? 1 : timing->latency;
        /* A parallel multiply fills HI and LO a cycle before its register. */
        if (decoded->row->cost == COST_PARALLEL_MULTIPLY && resource >= RESOURCE_HI_LO) latency--;
        add_pending(pipeline, resource, latency + (is_float_register(resource) ? FLOAT_BYPASS_CYCLES : 0),
                    timing->cause);
    }
    for (unsigned i = 0; i < timing->unit_count; i++)
        add_pending(pipeline, timing->first_unit + i, timing->unit_busy, timing->cause);
}

struct issue r5900_issue(struct pipeline *pipeline, const struct decoded *decoded) {
    const struct timing *timing = &timings[decoded->row->cost];
    struct pending_result wait = find_wait(pipeline, decoded);
    bool is_paired = pipeline->partners & timing->kind && wait.cycles == 0 && !collides(pipeline, decoded);
    struct issue issue = {.cycles = !is_paired, .redirect = pipeline->redirect};
    if (wait.cycles > 1) issue.interlock = wait.cycles - 1, issue.cause = wait.cause;
    if (timing->kind == ALONE && timing->latency > 1)
        issue.interlock += timing->latency - 1, issue.cause = STALL_SERIAL;

    age(pipeline, issue.cycles + issue.interlock, 0);
    add_results(pipeline, decoded);
    pipeline->partners = is_paired || issue.redirect ? 0 : partners_of(timing->kind);
    pipeline->partner_writes = pipeline->partners ? decoded->writes.items[0] : 0;
    pipeline->redirect = 0;
    /* Once the cycle is full, a result that is one cycle away can delay nothing. */
    age(pipeline, issue.redirect, pipeline->partners ? 0 : 1);
    return issue;
}

u32 r5900_resolve(struct pipeline *pipeline, const struct decoded *branch, bool taken) {
    if (taken)
        pipeline->redirect =
            branch->row->branch == BRANCH_REGISTER ? REGISTER_JUMP_CYCLES : TAKEN_BRANCH_CYCLES;
    if (taken || !(branch->row->flags & LIKELY_BRANCH)) return 0;
    pipeline->partners = pipeline->partner_writes = 0;
    age(pipeline, ANNULLED_SLOT_CYCLES, 1);
    return ANNULLED_SLOT_CYCLES;
}
