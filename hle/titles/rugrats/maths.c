/* The two routines whose signatures are known. */
#include "hle/titles/rugrats/rugrats.h"

static void next_random(tw_cpu *cpu, void *user) {
    tw_address state = tw_address_of(cpu, "rand_state");
    uint32_t next = tw_load32(cpu, state) * 214013 + 2531011;
    tw_store32(cpu, state, next);
    tw_return(cpu, next >> 16 & 0xff);
}

static void generate_state(tw_cpu *cpu, tw_inputs *inputs, void *user) {
    tw_store32(cpu, tw_address_of(cpu, "rand_state"), (uint32_t)tw_draw_integer(inputs, 0, UINT32_MAX));
}

/* The table holds a quarter turn, both ends included. */
static void sine(tw_cpu *cpu, void *user) {
    int16_t *table = TW_POINTER(int16_t, tw_address_of(cpu, "sine_table"));
    bool is_backwards = (int32_t)tw_argument(cpu, 0) < 0;
    uint32_t angle = (is_backwards ? -tw_argument(cpu, 0) : tw_argument(cpu, 0)) % FULL_TURN;
    uint32_t in_half = angle > HALF_TURN ? angle - HALF_TURN : angle;
    int32_t magnitude = TW_GET(cpu, table[in_half > QUARTER_TURN ? HALF_TURN - in_half : in_half]);
    tw_return(cpu, (uint32_t)((angle > HALF_TURN) != is_backwards ? -magnitude : magnitude));
}

static void generate_angle(tw_cpu *cpu, tw_inputs *inputs, void *user) {
    TW_PASS(inputs, (int32_t)tw_draw_integer(inputs, -5 * FULL_TURN, 5 * FULL_TURN));
}

const tw_replacement rugrats_rand = {.where = "rand",
                                     .native = next_random,
                                     .returns = TW_RETURNS_INTEGER,
                                     .cycles = 30,
                                     .generator = generate_state};
const tw_replacement rugrats_rsin = {.where = "rsin",
                                     .native = sine,
                                     .returns = TW_RETURNS_INTEGER,
                                     .cycles = 35,
                                     .generator = generate_angle};
