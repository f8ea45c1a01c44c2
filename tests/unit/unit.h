/* Check tests that register themselves. A test's suite is its folder and its case is its file, so
 * `CK_RUN_SUITE=gs CK_RUN_CASE=blend build/unit-tests` runs tests/unit/gs/blend.c alone. */
#pragma once

#include <check.h>

#include "src/base/types.h"

void unit_register(const char *file, const TTest *test, int runs);

/* Runs its body `runs` times, with `_i` counting from 0. */
#define TEST_LOOP(name, runs) \
    static void name(int _i); \
    __attribute__((constructor)) static void register_##name(void) { \
        static const TTest test = {#name, name, __FILE__, __LINE__}; \
        unit_register(__FILE__, &test, (int)(runs)); \
    } \
    static void name(int _i __attribute__((unused)))

#define TEST(name) TEST_LOOP(name, 1)

/* Unlike Check's own assertions these cost nothing when they hold, so property tests can use them. */
#define EXPECT(condition) \
    do { \
        if (!(condition)) ck_abort_msg("expected %s", #condition); \
    } while (0)

#define EXPECT_EQ(actual, expected) \
    do { \
        unsigned long long actual_ = (u64)(actual), expected_ = (u64)(expected); \
        if (actual_ != expected_) \
            ck_abort_msg("%s is 0x%llx (%lld), expected 0x%llx (%lld)", #actual, actual_, \
                         (long long)actual_, expected_, (long long)expected_); \
    } while (0)

#define EXPECT_CONTAINS(text, part) \
    do { \
        const char *text_ = (text), *part_ = (part); \
        if (!strstr(text_, part_)) ck_abort_msg("'%.900s' lacks '%s'", text_, part_); \
    } while (0)

/* A path inside a folder that is removed when the run ends. Valid until the test ends. */
const char *unit_temporary_path(const char *name);
