/* Tests of what instructions do. Between them they must run every row of both CPUs' tables. */
#pragma once

#include "tests/unit/mips/board.h"

void coverage_register(void (*test)(enum core_kind kind), enum core_kind kind);

#define INSTRUCTION_TEST_ON(name, suffix, which) \
    TEST(name##suffix) { \
        name(which); \
    } \
    __attribute__((constructor)) static void cover_##name##suffix(void) { \
        coverage_register(name, which); \
    }

/* Each is followed by a body, which sees the CPU as `kind`. */
#define R5900_TEST(name) \
    static void name(enum core_kind kind); \
    INSTRUCTION_TEST_ON(name, _r5900, CORE_R5900) static void name(enum core_kind kind)
#define R3000_TEST(name) \
    static void name(enum core_kind kind); \
    INSTRUCTION_TEST_ON(name, _r3000, CORE_R3000) static void name(enum core_kind kind)
#define BOTH_CORES_TEST(name) \
    static void name(enum core_kind kind); \
    INSTRUCTION_TEST_ON(name, _r5900, CORE_R5900) R3000_TEST(name)

/* Ends the code put since BOARD_CODE with a return, runs it, and makes ready to put more there. */
u64 board_run_code(struct board *board);
/* The exception that the last run ended in, which is then cleared; or NO_EXCEPTION. */
enum { NO_EXCEPTION = 32 };
unsigned board_take_exception(struct board *board);
bool cpu_has(enum core_kind kind, const char *name);
