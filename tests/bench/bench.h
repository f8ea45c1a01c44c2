/* Benchmarks that register themselves. Each row times twinstep beside a peer in the same run, turn and turn
 * about, and reports the ratio of their speeds. `make bench BENCH_FLAGS=cpu` runs the rows that start so. */
#pragma once

#include "src/base/types.h"

struct bench;

struct contender {
    const char *name;
    void *context;
    /* One timed turn, of some tens of milliseconds. Returns how much work it did, in the row's unit. */
    double (*run)(void *context);
    /* May be NULL. A digest of the last turn's result: where both sides have one, they must agree. */
    u64 (*result)(void *context);
    /* May be NULL. Untimed, before each turn. */
    void (*prepare)(void *context);
    /* In place of `run`, for a peer that is a known speed, such as a console's clock: work a second. */
    double fixed_rate;
};

struct row {
    const char *name; /* its key in the JSON */
    const char *unit; /* of work a second, such as "MIPS" */
    double goal;      /* for the ratio; 0 when it is only reported */
    struct contender ours, peer;
};

/* Whether the command line asks for a row: a benchmark need not set up those that it does not. */
bool bench_wants(const struct bench *bench, const char *row_name);
/* Times a row, if it is wanted, and prints it. */
void bench_measure(struct bench *bench, const struct row *row);
/* The ELF built from BENCH_WORKLOAD. */
const char *bench_workload(const struct bench *bench);
/* Ends the program. */
_Noreturn void bench_fail(const char *format, ...) PRINTF_LIKE(1, 2);

void bench_register(void (*benchmark)(struct bench *bench));

#define BENCHMARK(name) \
    static void name(struct bench *bench); \
    __attribute__((constructor)) static void register_##name(void) { \
        bench_register(name); \
    } \
    static void name(struct bench *bench)
