/* Two paired vector units with no board. */
#pragma once

#include "cpu/vu/macro.h"
#include "tests/unit/unit.h"
#include "tests/unit/vu/encode.h"

/* Control registers, as CFC2 numbers them. */
enum { STATUS = 16, MAC, CLIPPING, R = 20, I, Q, P, TPC = 26, CMSAR0, FBRST, VPU_STAT, CMSAR1 = 31 };

struct units {
    struct host host;
    struct vu *vu0, *vu1;
};

/* vf1 is (1.5, -2, 3, 4) and vf2 is (10, 20, 30, 40) in both. Freed when the test ends. */
struct units *units_create(struct settings settings);

#define LOAD(vu, ...) \
    do { \
        const u64 program_[] = {__VA_ARGS__}; \
        memcpy(vu_code(vu), program_, sizeof program_); \
    } while (0)

/* Runs the program at 0 to its end, and returns its cycles. */
u64 unit_run(struct vu *vu);
#define RUN(unit, ...) \
    ({ \
        struct vu *unit_ = unit; \
        LOAD(unit_, __VA_ARGS__, END); \
        unit_run(unit_) - 2; \
    })

#define EXPECT_LANE(vu, index, lane, value) EXPECT_EQ(vu_peek_vector(vu, index).u32[lane], bits_of(value))
#define EXPECT_CONTROL(vu, index, value) EXPECT_EQ(vu_peek_control(vu, index), value)

/* The caller frees it. */
byte_array unit_save(struct vu *vu);
